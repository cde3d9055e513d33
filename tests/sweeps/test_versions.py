"""`solver=best@1`: every released version of a built-in solver can still be named."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from minesweep.players.naming import solver_names
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep_engine.solvers.registry import BUILT_IN, Solver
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


def test_a_name_alone_is_the_newest_version(run):
    newest = Solver("fast")
    out = run(*GAMES, f"solver=fast,Fast@1,{newest.label}", "solver.fast.effort=3", "trials=5")
    games = summary(out, "games")
    assert sorted(games.solver_version) == sorted({"1", newest.version})
    assert set(games.solver) == {"fast"}
    efforts = {row.solver_version: json.loads(row.solver_params)["effort"] for row in games.itertuples()}
    assert efforts == {"1": 0, newest.version: 3}


@pytest.mark.parametrize("solver", ["best@9", "best@", "safest@x"])
def test_an_unknown_version_is_refused_with_the_known_ones(cli, solver):
    status, _, err = cli("run", *GAMES, f"solver={solver}", "--dry-run")
    assert status == 2
    assert f"Use {solver.partition('@')[0]}@1" in err


@pytest.fixture
def version_7(monkeypatch):
    """A newest `best` with another default, and with a parameter that version 1 lacks. It never plays."""
    first = BUILT_IN["best"]["1"]
    without = {key: value for key, value in first.defaults.items() if key != "fifty_fifty"}
    newest = first._replace(defaults={**first.defaults, "candidates": 3})
    monkeypatch.setitem(BUILT_IN, "best", {"1": first._replace(defaults=without), "7": newest})


def names(arguments, files):
    for name, text in {"experiment/mine": "defaults: [games]", **files}.items():
        Path("conf", name).parent.mkdir(parents=True, exist_ok=True)
        Path("conf", f"{name}.yaml").write_text(text)
    given = "--config-dir", "conf", "experiment=mine", "board=beginner", *arguments.split()
    return solver_names(request.point.columns for request in expand(resolve(Overrides.parse(given))))


@pytest.mark.parametrize(
    ("arguments", "files", "expected"),
    [
        ("solver=best,best@7", {}, "best"),
        ("solver=best@1", {}, "best@1"),
        ("solver=best@1,best solver.best.effort=5", {}, "best@1 effort=200, best@7 effort=5"),
        ("solver=best@1 solver.best@1.effort=5,6", {}, "best@1 effort=5, best@1 effort=6"),
        ("solver=best@1,best solver.best@1.effort=5", {}, "best@1 effort=5, best@7 effort=200"),
        (
            "solver=best@1,best solver.best@7.effort=5 solver.best@1.effort=6",
            {},
            "best@1 effort=6, best@7 effort=5",
        ),
        ("solver=best@1,best solver.best.fifty_fifty=0", {}, "best@1, best@7 fifty_fifty=0"),
        (
            "solver=best@1,best",
            {"solver/best": "effort: 5", "solver/best@1": "effort: 6"},
            "best@1 effort=6, best@7 effort=5",
        ),
        ("", {"experiment/mine": "defaults: [games, /solver: best]"}, "best"),
        ("", {"experiment/mine": "defaults: [games, /solver: [best@1, best]]"}, "best@1, best@7"),
    ],
    ids=lambda value: "",
)
def test_two_versions_get_their_parameters_and_are_named_by_what_was_swept(
    version_7, arguments, files, expected
):
    assert ", ".join(names(arguments, files)) == expected


@pytest.mark.parametrize(
    ("key", "words"),
    [("best@1.fifty_fifty", "solver.best@1 'fifty_fifty'"), ("best.effort", "best is not in the run")],
)
def test_a_parameter_that_no_playing_version_has_is_refused(version_7, cli, key, words):
    status, _, err = cli("run", *GAMES, "solver=best@1", f"solver.{key}=0", "--dry-run")
    assert status == 2
    assert words in err
