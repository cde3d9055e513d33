"""A folder as the first release wrote it. Every later release must open it, and go on from it."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from minesweep.runs.aggregate import summarizing
from minesweep.runs.store import Store
from runs import game_rows, summary

KEPT = Path(__file__).parents[1] / "data" / "format_1"


@pytest.fixture
def copy():
    return Path(shutil.copytree(KEPT, "out"))


def test_it_opens_whole_and_its_shards_give_its_summaries(copy):
    folder = Store(copy)
    assert (folder.damage, folder.unfinished, len(folder.points)) == ([], None, 10)
    shutil.rmtree(copy / "summary")
    with summarizing(folder):
        pass
    for name in ("first_click", "opening_sizes", "fifty_fifty", "games", "comparisons", "position_counts"):
        kept = summary(KEPT, name)
        if name == "comparisons":  # `safest` is now one entry, whatever its logic
            kept = kept.query("logic_a == logic_b == 'exact'").reset_index(drop=True)
        pd.testing.assert_frame_equal(summary(copy, name)[kept.columns], kept)


def test_a_top_up_goes_on_from_it(copy, run):
    sweep = "experiment=first_click", "board=6x5/5", "convention=safe,relocate", "click=corner", "trials=300"
    topped_up, fresh = (summary(run(*sweep, f"out={out}"), "opening_sizes") for out in (copy, "fresh"))
    counts = ["point_id", "opened", "count"]
    assert topped_up.query("board == '6x5/5'")[counts].values.tolist() == fresh[counts].values.tolist()
    pd.testing.assert_frame_equal(game_rows(copy), game_rows(KEPT))


def test_todays_solvers_meet_the_boards_that_it_holds(run):
    of_the_layout = ["trial", "first_opened", "three_bv"]
    today = game_rows(run("experiment=games", "board=6x5/5", "trials=60"))[of_the_layout]
    kept = game_rows(KEPT).query("solver == 'safest'")[of_the_layout]
    assert kept.values.tolist() == today.values.tolist()
