"""A fault changes no result, and a changed solver is never taken for the old one."""

import json
import sys

import pandas as pd
import pytest

import minesweep
from minesweep.players.own import referee
from runs import game_rows, summary

pytestmark = pytest.mark.usefixtures("no_report")

RUN = ("run", "experiment=games", "board=6x5/6", "workers=0")
PLAY = ["trial", "won", "guesses", "clicks", "error"]
SOLVERS = """
    import json, os, time
    import numpy as np

    def count(name):
        with open(name, "a") as file:
            file.write(".")
        return os.path.getsize(name)

    class Flaky:
        def __init__(self, fault="None", every=10**9, guesses_only=False):
            self.fault, self.every, self.guesses_only = fault, every, guesses_only
        def choose(self, position):
            risk = position.probabilities() + position.rng.random(position.view.shape) / 5
            if count("calls") % self.every == 0:
                eval(self.fault)
            return np.unravel_index(np.nanargmin(risk), risk.shape)

    class Batched(Flaky):
        def choose_batch(self, positions):
            with open("sizes", "a") as file:
                print(len(positions), file=file)
            return [self.choose(position) for position in positions]

    class Remote:
        repeatable, guesses_only = False, True
        def choose(self, position):
            if count("calls") > 25 and os.path.exists("down"):
                raise ConnectionError("503")
            hidden = np.argwhere(position.probabilities() < 1)
            cell = hidden[int.from_bytes(os.urandom(4)) % len(hidden)]
            count("answers")
            return cell

    class Weighted:
        def __init__(self, folder=None, unseen=False):
            self.folder, self.unseen = folder, unseen
            self.sign = self.read()
        def read(self):
            if self.unseen:  # as compiled code would read it, so that only its play shows the change
                return 1 - os.path.getsize("weights.json")
            return json.load(open(f"{self.folder or '.'}/weights.json"))
        def choose(self, position):
            hidden = np.argwhere(position.view < 0)
            return hidden[self.sign]
"""


@pytest.fixture(autouse=True)
def solvers(write, monkeypatch):
    write("solvers.py", SOLVERS)
    monkeypatch.setattr(referee, "PATIENCE", (0.0,))


@pytest.mark.parametrize(
    ("name", "fault", "every", "guesses_only"),
    [
        ("Flaky", "1/0", 37, False),
        ("Flaky", "1/0", 7, True),
        ("Flaky", "os._exit(1)", 150, False),
        ("Flaky", "time.sleep(60)", 200, False),
        ("Batched", "1/0", 97, False),
    ],
)
def test_a_passing_fault_leaves_every_game_as_it_would_have_gone(desk, name, fault, every, guesses_only):
    rows = []
    for out, params in {"calm": {}, "faulty": {"fault": fault, "every": every}}.items():
        (desk / "calls").unlink(missing_ok=True)
        solver = {f"solvers:{name}": params | {"guesses_only": guesses_only}}
        minesweep.run(*RUN[1:], solver=solver, trials=40, move_seconds=1, out=out)
        rows.append(game_rows(out)[PLAY])
    assert (desk / "calls").stat().st_size > every
    assert rows[0]["error"].isna().all()
    pd.testing.assert_frame_equal(*rows)


def test_the_first_games_are_batched_like_the_rest(succeeds, desk):
    succeeds(*RUN, "solver=solvers:Batched", "trials=100", "out=run")
    assert int((desk / "sizes").read_text().split()[0]) > 90


def test_an_outage_loses_no_game_and_no_answer_is_paid_for_twice(cli, write, desk):
    write("down", "")
    arguments = (*RUN, "solver=solvers:Remote", "trials=60", "out=run")
    status, _, err = cli(*arguments)
    assert (status, "ConnectionError: 503" in err, "unfinished" in err) == (1, True, True)
    (desk / "down").unlink()
    assert cli(*arguments)[0] == 0
    rows = game_rows("run")
    assert (len(rows), rows["error"].count()) == (60, 0)
    assert rows["clicks"].map(len).sum() == (desk / "answers").stat().st_size
    assert not list((desk / "run").glob("begun/*/*"))
    assert cli("verify", "run")[0] == 0


@pytest.mark.parametrize(
    ("file", "params"),
    [("weights.json", {}), ("saved/weights.json", {"folder": "saved"}), ("weights.json", {"unseen": True})],
)
def test_new_weights_make_a_new_point_and_the_old_ones_find_theirs(write, file, params):
    for sign, trials in ((0, 20), (-1, 30), (0, 25)):
        write(file, json.dumps(sign))
        run = minesweep.run(*RUN[1:], solver={"solvers:Weighted": params}, trials=trials, out="run")
    games = run.tables["games"]
    assert sorted(zip(games["trials"], games["this_run"], strict=True)) == [(25, True), (30, False)]
    first_clicks = game_rows("run").explode("clicks").groupby(["point_id", "trial"])["clicks"].first()
    assert sorted(first_clicks.groupby("point_id").median() > 15) == [False, True]


def test_a_program_takes_parameters_from_its_file(succeeds, write):
    write(
        "nth.py",
        """
        import sys
        print("hello nth 1", flush=True)
        for line in sys.stdin:
            word, *rows = line.split()
            hidden = [place for place, cell in enumerate("".join(rows)) if cell == "H"]
            if word == "view":
                print("open", *divmod(hidden[int(sys.argv[1])], 6), flush=True)
            if word == "end":
                print("ok", flush=True)
        """,
    )
    write("conf/solver/nth.yaml", f"command: {sys.executable} nth.py ${{place}}\nplace: 0\n")
    succeeds(*RUN, "--config-dir", "conf", "solver=nth", "solver.nth.place=0,-1", "trials=20", "out=run")
    assert set(summary("run", "games")["solver_params"]) == {'{"place": 0}', '{"place": -1}'}
    assert game_rows("run").groupby("point_id")["clicks"].agg(str).nunique() == 2


def test_cpu_seconds_count_a_solvers_work_and_not_its_waiting(write):
    write(
        "busy.py",
        """
        import time, numpy as np
        class Busy:
            def __init__(self, works):
                self.works, self.left = works, 0.5
            def choose(self, position):
                until = time.process_time() + self.left
                while self.works and time.process_time() < until: pass
                time.sleep(0 if self.works else self.left)
                self.left = 0
                return np.argwhere(position.view < 0)[0]
        """,
    )
    minesweep.evaluate("busy:Busy", "9x9/40", 1, works=False)  # loads the engine
    idle, busy = (minesweep.evaluate("busy:Busy", "9x9/40", 4, works=works) for works in (False, True))
    assert idle["cpu_seconds"] < 2 <= busy["cpu_seconds"]


def test_a_sweep_of_more_settings_than_a_worker_keeps_starts_each_once(succeeds, write, desk):
    write(
        "many.py",
        """
        import numpy as np
        open("starts", "a").write(".")
        class Many:
            def __init__(self, setting): pass
            def choose(self, position): return np.argwhere(position.view < 0)[0]
        """,
    )
    succeeds(*RUN, "solver=many:Many", "solver.many:Many.setting=range(5)", "trials=100", "out=run")
    assert (desk / "starts").stat().st_size == 2 * 5  # tried out once, and then started to play
