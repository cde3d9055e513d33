"""Publishing loses nothing that is published, and takes the points that are asked for and finished."""

from pathlib import Path

import pytest

import minesweep
from minesweep.runs.store import lock
from runs import contents, raising

pytestmark = pytest.mark.usefixtures("in_tmp")

SWEEP = ("run", "experiment=games", "board=6x5/5", "workers=0")
MOODY = """
import os

class Bot:
    repeatable = False
    guesses_only = True
    def choose(self, position):
        risks = position.probabilities().ravel()
        cells = sorted((position.view.ravel() == -1).nonzero()[0], key=lambda cell: risks[cell])
        return divmod(int(cells[int(os.environ["MOOD"])]), position.view.shape[1])
"""


@pytest.fixture(autouse=True)
def solver(in_tmp, monkeypatch):
    Path("moody.py").write_text(MOODY)
    monkeypatch.setenv("MOOD", "0")


@pytest.mark.parametrize("keep_rows", [True, False])
def test_more_trials_do_not_overwrite_games_that_went_otherwise(cli, succeeds, monkeypatch, keep_rows):
    games = (*SWEEP, "solver=moody:Bot,safest", f"keep_rows={keep_rows}")
    succeeds(*games, "trials=20", "out=first")
    succeeds("publish", "first", "--to", "dataset")
    before = contents(Path("dataset"))
    monkeypatch.setenv("MOOD", "-1")
    succeeds(*games, "trials=30", "out=second")
    status, _, err = cli("publish", "second", "--to", "dataset")
    assert (status, contents(Path("dataset"))) == (2, before)
    (dropped,) = (line for line in err.splitlines() if line.startswith("drop"))
    assert "moody:Bot" in dropped
    assert "went otherwise" in dropped
    assert "went otherwise" in succeeds("publish", "second", "--to", "dataset", "--replace")


def test_a_point_that_nothing_can_finish_is_left_out(cli, succeeds, monkeypatch):
    with monkeypatch.context() as patch:
        stopping = raising(KeyboardInterrupt(), lambda point, start, stop: start >= 20)
        patch.setattr("minesweep.kinds.games.kind.Games.compute", stopping)
        assert cli(*SWEEP, "solver=moody:Bot", "trials=900", "out=run")[0] == 1
    status, _, err = cli("publish", "run", "--to", "dataset")
    assert (status, "unfinished" in err) == (2, True)
    Path("moody.py").write_text(MOODY.replace("risks[cell]", "(risks[cell], -cell)"))
    succeeds(*SWEEP, "solver=moody:Bot", "trials=5", "out=run")
    assert len(minesweep.load("run", "games")) == 2
    assert "Left out games board=6x5/5" in succeeds("publish", "run", "--to", "dataset")
    assert minesweep.load("dataset", "games")["trials"].tolist() == [5]
    succeeds("verify", "dataset")


def test_keys_choose_the_points_and_two_readers_share_a_run(cli, succeeds):
    succeeds("run", "experiment=first_click", "board=4x4/2", "trials=5", "workers=0", "out=run")
    succeeds(*SWEEP, "solver=naive,safest", "decide=0.3", "out=run")
    succeeds("review", "run", "--games", 2, "--rollouts", 4, "workers=0")
    with lock(Path("run"), shared=True):
        succeeds("publish", "run", "solver=safest", "--to", "dataset")
        succeeds("verify", "run")
        assert "in use" in cli(*SWEEP, "out=run")[2]
    for table in ("games", "game_results", "regret"):
        assert set(minesweep.load("dataset", table)["solver"]) == {"safest"}
    assert "first_click" not in Path("dataset/README.md").read_text("utf-8").partition("## Rebuilding")[2]
    succeeds("verify", "dataset")
    assert "unfinished" not in succeeds("merge", "dataset", "--to", "back")
    status, _, err = cli("publish", "run", "solver=best", "--to", "dataset")
    assert (status, "no stored games have solver=best" in err) == (2, True)
