"""`solver=best@1`: every released version of a built-in solver can still be named."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from minesweep_engine.solvers.registry import Solver
from runs import game_rows, summary

KEPT = Path(__file__).parents[1] / "data" / "format_1"
GAMES = "experiment=games", "board=6x5/5"


def test_the_first_releases_games_are_replayed_and_topped_up(cli, run):
    shutil.copytree(KEPT, "out")
    (kept,) = summary(KEPT, "games").query("solver != 'safest'").itertuples()
    assert cli("replay", "out", "--trial", 3, f"solver={kept.solver}@1")[0] == 0
    out = run(*GAMES, f"solver={kept.solver}@1", f"trials={kept.trials + 10}")
    assert summary(out, "games").set_index("point_id").trials[kept.point_id] == kept.trials + 10
    old = game_rows(KEPT)
    now = game_rows(out).query(f"trial < {kept.trials}").reset_index(drop=True)
    pd.testing.assert_frame_equal(now[["trial", "won", "guesses"]], old[["trial", "won", "guesses"]])


def test_a_name_alone_is_the_newest_version_and_its_parameters_reach_all(run):
    newest = Solver("fast")
    out = run(*GAMES, f"solver=fast,Fast@1,{newest.label}", "solver.fast.effort=3", "trials=5")
    games = summary(out, "games")
    assert sorted(games.solver_version) == sorted({"1", newest.version})
    assert set(games.solver) == {"fast"}
    assert {json.loads(params)["effort"] for params in games.solver_params} == {3}


@pytest.mark.parametrize("solver", ["best@9", "best@", "safest@x"])
def test_an_unknown_version_is_refused_with_the_known_ones(cli, solver):
    status, _, err = cli("run", *GAMES, f"solver={solver}", "--dry-run")
    assert status == 2
    assert f"Use {solver.partition('@')[0]}@1" in err
