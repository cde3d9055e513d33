"""Kinds of mistake, the tables that hold them, and the reviews that the last release stored."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep.analysis.mistakes import LESSONS
from minesweep.cli.main import main
from minesweep.kinds.review.figures import plot_costliest
from minesweep.present.results import Results
from minesweep.present.style import house_style
from minesweep.runs.store import Store

DATA = Path(__file__).parents[1] / "data"
TABLES = ("mistakes", "regret", "guess_costs", "costliest_guesses")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("mistakes") / "run"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("minesweep.runs.runner._write_report", lambda folder: None)
        minesweep.run(
            experiment="games", board="7x6/9", solver="naive", logic="single", trials=60, workers=0, out=out
        )
        assert main(["review", str(out), "workers=0", "--rollouts=16", "--against=safest"]) == 0
        assert main(["review", str(out), "workers=0", "--rollouts=8", "--against=fast@1", "--games=20"]) == 0
    return out


def check_mistakes(guesses):
    """Name each guess's mistake again from its view, with the analyser's proofs."""
    for row in guesses.itertuples():
        analysis = minesweep.analyze(row.view, row.mines) if row.cell is not None else None
        if analysis is None:
            expected = "error"
        elif analysis.safe:
            logics = {str(proof.logic) for proof in analysis.proofs if proof.safe}
            expected = "missed_" + next(at for at in ("single", "subset", "exact") if at in logics)
        else:
            extra = analysis.probability[*row.cell] - analysis.probability[*row.reference_cell]
            expected = "riskier" if extra > 1e-9 else "less_useful"
        assert row.mistake == expected


def check_tables(source):
    """Check that each table joins with the games, and that the mistakes add up to the regret."""
    games = minesweep.load(source, "game_results")
    tables = {name: minesweep.load(source, name) for name in TABLES}
    for name, rows in tables.items():
        keys = ["point_id", "solver", "solver_params", "board"]
        assert len(rows.merge(games[keys].drop_duplicates())) == len(rows) > 0, name
    total = (
        tables["regret"].query("stage == 'all'").set_index("review_id")[["guesses", "regret"]].sort_index()
    )
    assert np.allclose(tables["mistakes"].groupby("review_id")[["guesses", "regret"]].sum(), total)
    assert tables["guess_costs"][["mistake", "view"]].notna().all(axis=None)
    return tables


def test_each_guess_has_the_mistake_that_its_view_shows(run):
    guesses = check_tables(run)["guess_costs"]
    assert set(guesses["mistake"]) == {"missed_subset", "missed_exact", "riskier", "less_useful"}
    check_mistakes(guesses)


def test_a_missed_single_clue_is_told_from_the_rest():
    game = minesweep.Game(".*...*.\n.......\n.......", click=(2, 3))
    game.open(0, 1)
    assert list(minesweep.review(game, "safest")["mistake"]) == ["missed_single"]


def test_two_reviews_of_one_point_are_told_apart(run):
    totals = minesweep.load(run, "regret").query("stage == 'all'")
    assert (totals["point_id"].nunique(), totals["review_id"].nunique()) == (1, 2)
    assert set(zip(totals["against"], totals["against_version"], totals["games"], strict=True)) == {
        ("safest", "1", 60),
        ("fast", "1", 20),
    }
    assert set(pd.read_parquet(run / "trials/review")["point_id"]) == set(totals["point_id"])


def test_the_text_leads_with_mistakes_and_shows_one_example_of_each(run, succeeds, no_report):
    out = succeeds("review", run, "workers=0", "--rollouts=16", "--against=safest")
    kinds = minesweep.load(run, "mistakes").query("against == 'safest' and guesses > 0")
    assert kinds["regret"].is_monotonic_decreasing
    assert (out.split()[0], "fast@1" in out) == ("mistakes", False)
    examples = out.split("An example of each")[1].split("\n\n")[1:-1]
    for mistake, example in zip(kinds["mistake"], examples, strict=True):
        assert example.startswith(f"{mistake}:")
        assert LESSONS[mistake].advice in example
        assert ("  1. " in example) == mistake.startswith("missed")


def test_the_titles_of_the_costliest_guesses_neither_overlap_nor_leave_the_figure(run):
    guesses = Results(Store(run).summary_files)["costliest_guesses"].assign(_player="module:" + "W" * 80)
    with house_style():
        figure = plot_costliest(guesses).figure
        figure.draw_without_rendering()
    boxes = [panel.title.get_window_extent() for panel in figure.axes]
    assert len(boxes) == 6
    for box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)  # noqa: PT018
        assert box.count_overlaps([*boxes, *(panel.bbox for panel in figure.axes)]) == 1


@pytest.mark.parametrize("name", ["run_0_3", "dataset_3"])
def test_a_review_of_the_last_release_joins_with_its_games_and_has_its_mistakes(name):
    check_mistakes(check_tables(DATA / name)["guess_costs"])


def test_a_review_of_the_last_release_is_topped_up(succeeds, tmp_path, no_report):
    old = shutil.copytree(DATA / "run_0_3", tmp_path / "old")
    before = minesweep.load(old, "regret").query("stage == 'all' and solver == 'safest'").iloc[0]
    settings = (
        f"point_id={before['point_id']}",
        "workers=0",
        f"--rollouts={before['rollouts']}",
        f"--games={before['games'] + 3}",
    )
    succeeds("review", old, *settings, "--against=fast@2")
    totals = check_tables(old)["regret"].query("stage == 'all'").set_index("review_id")
    assert totals["games"][before["review_id"]] == before["games"] + 3
    succeeds("verify", old, "--sample", 100)
