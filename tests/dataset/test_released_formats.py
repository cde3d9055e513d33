"""What each release stored opens whole, verifies, merges and tops up. Reading never changes it."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import minesweep
from runs import contents

pytestmark = pytest.mark.usefixtures("in_tmp")

DATA = Path(__file__).parents[1] / "data"
STORES = ("format_1", "dataset_1", "run_0_2", "dataset_2", "run_0_3", "dataset_3")
SAFEST = [("solver", "==", "safest"), ("logic", "==", "exact"), ("board", "==", "6x5/5")]


def stored_tables(folder):
    files = {path.stem: [path] for path in folder.glob("summary/*.parquet")}
    return files | {path.name: sorted(path.glob("*.parquet")) for path in folder.glob("data/*")}


@pytest.mark.parametrize("name", STORES)
def test_it_opens_whole_verifies_merges_and_tops_up(succeeds, name):
    old = Path(shutil.copytree(DATA / name, name))
    before, tables = contents(old), stored_tables(old)
    assert len(tables) > 6
    succeeds("verify", old, "--sample", "all")
    succeeds("merge", old, "--to", "merged")
    for table, files in tables.items():
        kept = pd.concat(map(pd.read_parquet, files))
        if table == "costliest_guesses":  # which now has an example of each kind of mistake too
            assert len(minesweep.load(old, table)) == len(minesweep.load("merged", table)) >= len(kept)
            continue
        assert len(minesweep.load(old, table)) == len(kept), table
        # These two follow from the games, and now count safest as one entry whatever its logic.
        assert len(minesweep.load("merged", table)) == len(kept) or table in ("comparisons", "leaderboard")
    kept = pd.read_parquet(tables["games"][0])[["point_id", "trials", "wins", "win_rate", "errors"]]
    for source in (old, "merged"):
        found = minesweep.load(source, "games")[kept.columns]
        assert_frame_equal(*(each.sort_values("point_id", ignore_index=True) for each in (found, kept)))
    assert contents(old) == before

    sweep = ("run", "experiment=games", "board=6x5/5", "solver=safest", "trials=90", "workers=0")
    succeeds(*sweep, "out=fresh")
    fresh = minesweep.load("fresh", "game_results")[["point_id", "trial", "won", "guesses"]]
    for out in ("merged", *[old] * (old / "manifest.json").exists()):
        succeeds(*sweep, f"out={out}")
        assert_frame_equal(minesweep.load(out, "game_results", columns=list(fresh), filters=SAFEST), fresh)
        succeeds("verify", out)


def test_a_run_and_its_dataset_pool_and_publish_without_the_secret(succeeds):
    succeeds("merge", DATA / "dataset_2", DATA / "run_0_2", DATA / "dataset_1", "--to", "merged")
    succeeds("publish", "merged", "--to", "dataset")
    succeeds("verify", "dataset")
    board = minesweep.load("dataset", "leaderboard")
    assert set(board[board["solver"].isin(["kept:Lowest", "first_hidden"])]["checked"]) == {"no"}
    assert not board["solver_params"].str.contains("sesame").any()
    assert not any(b"sesame" in content for content in contents(Path("dataset")).values())


def test_the_last_releases_run_and_dataset_are_one_set_of_points(succeeds):
    succeeds("merge", DATA / "run_0_3", DATA / "dataset_3", "--to", "merged")
    for table in ("games", "game_results", "regret", "guess_costs", "measure_results"):
        assert_frame_equal(minesweep.load("merged", table), minesweep.load(DATA / "run_0_3", table))
    ids = set(minesweep.load(DATA / "dataset_3", "games")["point_id"])
    out = succeeds("publish", "merged", "--to", shutil.copytree(DATA / "dataset_3", "dataset"))
    assert "keeps the id that an earlier release published" in out
    assert set(minesweep.load("dataset", "games")["point_id"]) == ids
    assert "games made again from their clicks" in succeeds("verify", "dataset")
    published = b"".join(contents(Path("dataset")).values())
    assert [word for word in (b"sesame", b"from-the-shell") if word in published] == []


def test_games_without_clicks_are_counted_and_named_by_a_review(cli):
    shutil.copytree(DATA / "run_0_2", "run")
    status, _, err = cli("review", "run", "board=6x5/5", "solver=safest,kept:Lowest", "workers=0")
    assert status == 0
    assert "40 games stored without clicks, not reviewed" in err
