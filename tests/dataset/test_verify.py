import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import minesweep
from minesweep.base.files import checksum
from minesweep.runs.store.index import INDEX

ROW = 1


def change(file, column, new, forge=None):
    """Change one value, and with `forge` the checksum in that file too. Returns the row as it was."""
    table, before = pq.read_table(file), checksum(file)
    values = table[column].to_pylist()
    values[ROW] = new(values[ROW])
    field = table.schema.field(column)
    pq.write_table(
        table.set_column(table.column_names.index(column), field, pa.array(values, field.type)), file
    )
    if forge:
        forge.write_text(forge.read_text().replace(before, checksum(file)))
    return table.slice(ROW, 1).to_pylist()[0]


def failures(cli, source, sample):
    status, out, _ = cli("verify", source, "--sample", sample, "--seed", 0)
    found = [line for line in out.splitlines() if line.startswith("FAILED")]
    assert status == (1 if found else 0)
    return "\n".join(found)


def test_sound_data_passes_with_every_row_replayed(cli, benchmark, exported):
    for source in (benchmark, exported):
        status, out, _ = cli("verify", source, "--sample", "all")
        assert status == 0
        assert f" {len(minesweep.load(source, 'game_results'))}  rows of games replayed" in out


@pytest.mark.parametrize("forged", [False, True])
def test_one_changed_game_is_traced_to_its_trial_without_sampling(cli, benchmark, exported, copy, forged):
    run, dataset = copy(benchmark), copy(exported)
    for source, file, index in [
        (run, next((run / "trials/games").iterdir()), "manifest.json"),
        (dataset, dataset / "data/game_results/train.parquet", "minesweep.json"),
    ]:
        row = change(file, "won", lambda won: not won, forged and source / index)
        found = failures(cli, source, 0)
        assert f"(point {row['point_id']}), trial {row['trial']}: won" in found
        assert (f"{file.name} fails its checksum" in found) != forged


@pytest.mark.parametrize(
    ("table", "column", "new", "sample", "named"),
    [
        ("games", "win_rate_high", lambda rate: rate - 0.001, 0, "win_rate_high"),
        ("games", "board", lambda _: "expert", 0, "board is 'expert'"),
        ("comparisons", "only_a", lambda count: count + 1, 0, "only_a"),
        ("first_click", "mean_opened", lambda mean: mean + 1, 0, "mean_opened"),
        ("opening_sizes", "count", lambda count: count + 1, 0, "count is"),
        ("fifty_fifty", "exhaustive_fraction", lambda _: "1/9", 0, "exhaustive_fraction"),
        ("reproduction", "measured", lambda value: value + 1, 0, "measured"),
        ("board_counts", "no_guess_boards", lambda count: count + 1, 0, "no_guess_boards"),
        ("game_results", "seed", lambda seed: seed + 1, 0, "trial 1: seed is 1"),
        ("game_results", "point_id", lambda _: "0" * 16, 0, "trial 1"),
        ("game_results", "three_bv", lambda count: count + 1, "all", "trial 1: three_bv"),
        ("boards", "layout", lambda layout: layout[::-1], "all", "trial 1: layout"),
        ("positions", "probability", lambda grid: [0.123, *grid[1:]], "all", "probability[0] is 0.123"),
    ],
)
def test_a_change_is_named_even_with_a_forged_checksum(
    cli, exported, copy, table, column, new, sample, named
):
    dataset = copy(exported)
    change(dataset / f"data/{table}/train.parquet", column, new, dataset / "minesweep.json")
    assert named in failures(cli, dataset, sample)


def test_a_runs_summaries_are_recomputed(cli, small, benchmark, copy):
    run = copy(benchmark)
    row = change(run / "summary/games.parquet", "wins", lambda wins: wins + 1)
    assert f"point_id={row['point_id']}: wins is {row['wins'] + 1}" in failures(cli, run, 0)
    run = copy(small.parent) / "run"
    csv = run / "summary/games.csv"
    csv.write_text(csv.read_text().replace(",50,", ",51,"))
    assert "summary/games.csv, line 2" in failures(cli, run, 0)


def test_counts_without_rows_are_recounted(cli, benchmark, copy):
    run = copy(benchmark)
    file = next((run / "shards/first_click").iterdir())
    row = change(
        file, "tally", lambda text: json.dumps(json.loads(text) | {"zeros": 0}), run / "manifest.json"
    )
    assert cli("report", run)[0] == 0  # so the summaries now agree with the change
    assert f"(point {row['point_id']}), trials {row['start']} to" in failures(cli, run, 1000)


def test_missing_and_truncated_files_are_named(cli, exported, copy):
    dataset = copy(exported)
    (dataset / "data/boards/train.parquet").unlink()
    (dataset / "data/games/train.parquet").write_bytes(b"PAR1")
    found = failures(cli, dataset, 0)
    assert "data/boards/train.parquet is missing" in found
    assert "data/games/train.parquet fails its checksum" in found


@pytest.mark.parametrize("keep_rows", [True, False])
def test_changed_scores_and_verdicts_are_found(cli, succeeds, tmp_path, keep_rows):
    run, dataset = tmp_path / "run", tmp_path / "dataset"
    games = (
        "experiment=games",
        "board=5x4/4",
        "solver=naive",
        "logic=single,subset,exact",
        "decide=0.3",
        "workers=0",
    )
    succeeds("run", *games, f"keep_rows={keep_rows}", f"out={run}")
    succeeds("publish", run, "--to", dataset)
    change(dataset / "data/comparisons/train.parquet", "verdict", lambda _: "a", dataset / INDEX)
    assert "verdict is 'a', but recomputing gives 'b'" in failures(cli, dataset, 0)
    change(next((run / "shards/games").iterdir()), "scores", lambda sums: sums[::-1], run / "manifest.json")
    assert "scores is" in failures(cli, run, "all")
