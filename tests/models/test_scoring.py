import json
import re
from math import log
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep import InputError
from minesweep.boards.questions import PROMPT_VERSION
from minesweep.scoring.intervals import clustered_mean, clustered_rate

SOURCE = Path(__file__).parents[1] / "data/dataset_1"


@pytest.fixture(scope="module")
def positions():
    return minesweep.load(SOURCE, "positions")


def predict(positions, **column):
    return pd.DataFrame({"position_id": positions["position_id"].tolist(), **column})


def overall(positions, predictions):
    return minesweep.score(positions, predictions).iloc[0]


def safest_cells(positions):
    return [list(divmod(int(np.nanargmin(row.probability)), row.cols)) for row in positions.itertuples()]


def test_scores_are_those_of_a_plain_loop(positions):
    wide = positions.iloc[:1].assign(
        position_id="p0", board="3x1/1", rows=1, cols=3, view="1HH", probability=[np.array([np.nan, 1, 0])]
    )
    positions, rng = pd.concat([positions, wide]).sample(frac=1, random_state=0), np.random.default_rng(0)
    said = [rng.integers(1, 5, len(truth)) / 5 for truth in positions["probability"]]  # with many ties
    marks = []
    for row, guesses in zip(positions.itertuples(), said, strict=True):
        pairs = [(p, q) for p, q in zip(row.probability, guesses, strict=True) if p == p]
        excess = min(pairs, key=lambda pair: pair[1])[0] - min(p for p, _ in pairs)
        divergence = [sum(a * log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a) for p, q in pairs]
        mae = np.mean([abs(p - q) for p, q in pairs])
        marks.append((row.board, row.logic_needed, excess <= 1e-9, excess, mae, np.mean(divergence)))

    scores = minesweep.score(positions, predict(positions, probability=said)[::-1])
    groups = {(board, level) for mark in marks for board in (mark[0], "all") for level in (mark[1], "all")}
    assert sorted(zip(scores["board"], scores["logic_needed"], strict=True)) == sorted(groups)
    for row in scores.itertuples():
        own = [m[2:] for m in marks if row.board in (m[0], "all") and row.logic_needed in (m[1], "all")]
        assert row.positions == row.answered == len(own)
        found = row.safest_rate, row.excess_risk, row.mae, row.excess_log_loss
        assert found == pytest.approx(np.mean(own, axis=0))


def test_the_truth_scores_perfectly_in_every_form(positions):
    cells = safest_cells(positions)
    answers = [f"Not r0c0. So **R{row}C{col}**." for row, col in cells]
    for column in ({"cell": cells}, {"answer": answers}, {"probability": positions["probability"].tolist()}):
        row = overall(positions, predict(positions, **column))
        assert (row.answered, row.safest_rate, row.excess_risk) == (len(positions), 1, 0)
        assert row.prompt_version == (PROMPT_VERSION if "answer" in column else None)
        assert [row.mae, row.excess_log_loss] == pytest.approx(
            [0 if "probability" in column else np.nan] * 2, nan_ok=True
        )


@pytest.mark.parametrize(
    ("form", "bad"),
    [("cell", value) for value in (None, [0, 0], [-1, 0], [0, 99], [np.nan, np.nan], [1e30, 1])]
    + [("answer", value) for value in (None, "", "no idea", "r99c0", "r0c0", 7)],
)
def test_a_missing_or_illegal_move_counts_against_the_model(positions, form, bad):
    positions = positions[positions["view"].str[0] != "H"]
    good = [cell if form == "cell" else "r{}c{}".format(*cell) for cell in safest_cells(positions)]
    row, count = overall(positions, predict(positions, **{form: [bad, *good[1:]]})[:-1]), len(positions)
    assert (row.positions, row.answered, row.safest_rate) == (count, count - 2, (count - 2) / count)


@pytest.mark.parametrize("bad", [None, np.nan, -0.1, 1.5])
def test_no_grid_is_worse_than_silence_or_an_illegal_one(positions, bad):
    one = positions.iloc[:1]
    truth = one["probability"].iloc[0]
    silent = overall(one, predict(one, probability=[bad and np.full(len(truth), bad)]))
    assert (silent.answered, silent.safest_rate) == (0, 0)
    for grid in (np.zeros(len(truth)), np.ones(len(truth)), 1 - truth):
        wrong = overall(one, predict(one, probability=[grid]))
        assert wrong.mae <= silent.mae
        assert wrong.excess_log_loss <= silent.excess_log_loss < np.inf


def test_intervals_cover_the_truth_when_a_games_positions_are_alike():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        games = np.repeat(np.arange(100), rng.integers(1, 9, 100))
        values = rng.random(100)[games]  # intervals for independent positions would cover 60% of the time
        rate, mean = clustered_rate(values < 0.3, games), clustered_mean(values, games)
        covered.append((rate.low < 0.3 < rate.high, mean.low < 0.5 < mean.high))
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.025)


def test_copies_of_a_position_from_one_game_do_not_narrow_an_interval(positions):
    once = positions.drop_duplicates("layout_id")
    twice = pd.concat([once, once.assign(position_id=once["position_id"] + "0")])
    said = [np.full(len(truth), 0.2) for truth in once["probability"]]
    one, two = (
        overall(once, predict(once, probability=said)),
        overall(twice, predict(twice, probability=said * 2)),
    )
    figures = slice("safest_rate", "excess_log_loss_high")
    assert two[figures].tolist() == pytest.approx(one[figures].tolist(), rel=0.02)


WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "csv": lambda frame, path: frame.to_csv(path),
    "excel.CSV": lambda frame, path: frame.to_csv(path, sep=";", encoding="utf-8-sig", lineterminator="\r\n"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("form", ["flat", "array", "nested", "cell", "numpy cell", "answer", "message"])
def test_the_command_reads_every_form_in_every_format(cli, positions, tmp_path, writer, form):
    cells, grids = safest_cells(positions), [truth.round(3) for truth in positions["probability"]]
    column = {
        "flat": {"probability": [grid.tolist() for grid in grids]},
        "array": {"probability": grids},
        "nested": {
            "probability": [g.reshape(n, -1).tolist() for g, n in zip(grids, positions["rows"], strict=True)]
        },
        "cell": {"cell": cells},
        "numpy cell": {"cell": [tuple(np.array(cell)) for cell in cells]},
        "answer": {"answer": ['Hm, "1";\nr{}c{}'.format(*cell) for cell in cells]},
        "message": {
            "answer": [
                [{"role": "assistant", "content": "r{}c{}".format(*cell), "reasoning": "Answer: r0c0"}]
                for cell in cells
            ]
        },
    }[form]
    predictions, is_test = predict(positions, **column), (positions["split"] == "test").to_numpy()
    named = ["--column", "Model output"] if writer in ("csv", "jsonl") else []
    renamed = predictions.set_axis(["position_id", "Model output"], axis=1) if named else predictions
    WRITERS[writer](renamed, file := tmp_path / f"file.{writer}")
    status, out, err = cli("score", SOURCE, file, "--json", *named)
    assert (status, "for other splits" in err) == (0, True)
    expected = minesweep.score(positions[is_test], predictions[is_test])
    assert expected["answered"][0] == is_test.sum()
    assert expected["safest_rate"][0] == 1 or "probability" in column
    pd.testing.assert_frame_equal(
        pd.DataFrame(json.loads(out)).fillna(-1.0), expected.fillna(-1.0), check_dtype=False
    )


@pytest.mark.parametrize(
    ("third", "message"),
    [
        ({"position_id": "p123"}, "row 3 .* no position has the position_id 'p123'"),
        ({"position_id": None}, "row 3 .* no position"),
        ({"position_id": "first"}, "row 3 .* repeats .* of row 1"),
        ({"probability": [0.5] * 7}, "row 3 .* but probability has 7"),
        ({"probability": "safe"}, "row 3 .*safe"),
        ({"cell": [0, 1]}, "only one"),
    ],
)
def test_bad_predictions_get_status_2_and_the_row(cli, positions, tmp_path, third, message):
    records = predict(positions, probability=[p.tolist() for p in positions["probability"]]).to_dict(
        "records"
    )
    records[2] |= {key: records[0][key] if value == "first" else value for key, value in third.items()}
    (tmp_path / "file.jsonl").write_text("\n".join(map(json.dumps, records)))
    status, out, err = cli("score", SOURCE, tmp_path / "file.jsonl", "--split", "all")
    assert (status, out) == (2, "")
    assert re.search(message, err)


@pytest.mark.parametrize("as_chat", [False, True])
def test_the_reward_is_1_for_the_safest_cells_alone(positions, as_chat):
    for row in positions.groupby("logic_needed").head(2).to_dict("records"):
        cells = list(np.ndindex(row["rows"] + 1, row["cols"] + 1))
        replies = [f"<think>r0c0</think><answer>r{r}c{c}</answer>" for r, c in cells] + ["I give up."]
        completions = [[{"role": "assistant", "content": text}] for text in replies] if as_chat else replies
        risk = row["probability"].reshape(row["rows"], -1)
        safest = {tuple(cell) for cell in np.argwhere(np.isclose(risk, np.nanmin(risk), rtol=0, atol=1e-9))}
        if as_chat:  # as `datasets` gives it
            row["probability"] = [None if np.isnan(p) else p for p in row["probability"]]
        columns = {name: [value] * len(replies) for name, value in row.items()}
        paid = minesweep.reward(prompts=replies, completions=completions, trainer_state=None, **columns)
        assert paid == [float(cell in safest) for cell in [*cells, None]]


@pytest.mark.parametrize("columns", [{"view": ["1HH"]}, {"view": ["1HH"], "probability": []}])
def test_the_reward_names_a_missing_column(columns):
    with pytest.raises(InputError, match="column probability"):
        minesweep.reward(["r0c2"], **columns)


def test_arrays_hold_the_views_and_labels(positions):
    chosen = positions[positions["board"] == positions["board"][0]]
    view, probability, mines = minesweep.arrays(chosen)
    assert (view.dtype, mines.tolist()) == (np.int8, chosen["mines"].tolist())
    for at, row in enumerate(chosen.itertuples()):
        assert view[at].tolist() == [[-1 if c == "H" else int(c) for c in line] for line in row.view.split()]
        np.testing.assert_array_equal(probability[at].ravel(), row.probability)
    with pytest.raises(InputError, match="one size at a time"):
        minesweep.arrays(pd.concat([chosen, chosen.assign(rows=1)]))


def test_a_prompt_shows_the_board_and_no_label(positions):
    assert "   c0 c1 c2\nr0  1  H  H\nr1  1  2  H\n" in minesweep.prompt({"view": "1HH\n12H", "mines": 2})
    row = positions.iloc[0]
    prompts = map(minesweep.prompt, (row, next(positions.itertuples()), row[["view", "mines"]].to_dict()))
    assert len(set(prompts)) == 1
