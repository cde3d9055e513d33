"""Users' solvers through the command, as docs/guides/own-solver.md shows them."""

import sys

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("no_report")

RUN = ("run", "experiment=games", "board=beginner", "convention=safe", "click=corner")
PROGRAM = f"exec:{sys.executable} one_clue.py --key=hunter2"


def games_in(out):
    rows = pd.read_parquet(f"{out}/trials/games")
    return rows.sort_values(["point_id", "trial"], ignore_index=True)


def test_the_examples_play_the_same_games_on_ray_as_without(cli, desk):
    arguments = (*RUN, "--config-dir", "conf", f"solver=cornered,{PROGRAM}", "trials=30")
    assert cli(*arguments, "workers=0", "out=here")[0] == 0
    assert cli(*arguments, "workers=1", "out=ray")[0] == 0
    pd.testing.assert_frame_equal(games_in("here"), games_in("ray"))

    summary = pd.read_parquet("ray/summary/games.parquet").set_index("solver")
    assert summary["solver_params"].to_dict() == {"cornered": '{"corner_bonus": 0.1}', "one-clue": "{}"}
    assert (summary["errors"] == 0).all()
    assert (summary["wins"] > 10).all()
    assert not any(b"hunter2" in file.read_bytes() for file in (desk / "ray").rglob("*") if file.is_file())


def test_an_edited_solver_is_a_new_point_and_the_old_one_still_replays(cli, desk):
    arguments = (*RUN, "solver=careful:Careful", "trials=3", "workers=0", "out=run")
    cli(*arguments)
    old = games_in("run")["point_id"][0]
    (desk / "careful.py").write_text((desk / "careful.py").read_text().replace("bonus=0.0", "bonus=0.5"))
    cli(*arguments)
    assert games_in("run").groupby("solver_version").size().tolist() == [3, 3]

    assert cli("replay", "run", "--trial", 0, "solver=careful:Careful", f"point_id={old}")[0] == 0


def test_a_solver_that_only_makes_illegal_moves_stops_early_and_replays_without_running(cli, write, desk):
    write("broken.py", "open('ran', 'w')\nclass Broken:\n def choose(self, position): return 99, 0")
    status, out, err = cli(*RUN, "solver=broken:Broken", "trials=1e6", "workers=0", "out=run")
    assert status == 1
    assert "trial 0: illegal move: r99c0 is off the board" in out + err
    (point,) = pd.read_parquet("run/summary/games.parquet").itertuples()
    assert 20 <= point.trials == point.errors < 10**5
    assert point.wins == 0

    (desk / "ran").unlink()
    status, out, _ = cli("replay", "run", "--trial", 0)
    assert (status, "r99c0 is off the board" in out, (desk / "ran").exists()) == (0, True, False)


def test_a_solver_that_always_raises_shows_its_traceback_and_loses_no_game(cli, write, desk):
    write("broken.py", "class Broken:\n def choose(self, position): raise KeyError('oops')")
    status, _, err = cli(*RUN, "solver=broken:Broken", "trials=1e6", "workers=0", "out=run")
    assert status == 1
    assert "KeyError: 'oops' (broken.py:2)" in err
    assert 'broken.py", line 2, in choose' in err
    assert not (desk / "run/trials").exists()


def test_a_game_stored_without_clicks_replays_only_if_its_solver_is_named(cli, write, desk):
    write(
        "moody.sh",
        "echo hello moody 1; while read w r; do case $w in view) cat mood;; end) echo ok;; esac; done",
    )
    write("mood", "open 99 0\n")
    cli(
        *RUN, "solver=exec:sh moody.sh", "board=9x9/40", "trials=1", "keep_rows=false", "workers=0", "out=run"
    )
    status, _, err = cli("replay", "run", "--trial", 0)
    assert (status, "solver=module:Class" in err) == (2, True)
    assert cli("replay", "run", "--trial", 0, "solver=exec:sh moody.sh")[0] == 0


def test_two_commands_with_one_greeting_are_two_solvers(succeeds, desk):
    succeeds(*RUN, f"solver={PROGRAM} --a,{PROGRAM} --b", "trials=1", "workers=0", "out=run")
    assert games_in("run")["solver_version"].nunique() == 2


@pytest.mark.parametrize(
    ("board", "solver", "stops"), [("beginner", "broken:Broken", True), ("9x9/80", "careful:Careful", False)]
)
def test_a_mine_under_the_first_click_says_nothing_of_a_solver(cli, write, board, solver, stops):
    write("broken.py", "class Broken:\n def choose(self, position): return 99, 99")
    sweep = (f"board={board}", "convention=unprotected", f"solver={solver}", "trials=40")
    status, _, _ = cli(*RUN, *sweep, "workers=0", "out=run")
    games = games_in("run")
    assert (games["first_opened"][:20] == 0).any()
    assert (status, len(games)) == ((1, 20) if stops else (0, 40))
