"""`minesweep.run` with keywords, and with classes and functions that no module holds."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minesweep
from minesweep.play.measure import find_measure
from minesweep.players.own import live
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.keywords import with_keywords
from minesweep_engine.game.rules import Board, Convention, Deal

NOTEBOOK = """
import dataclasses, enum, functools
import numpy as np
from random import random

BONUS, TABLE, UNUSED = 0.1, np.arange(3), 1

class Side(enum.Enum):
    LOW = 1

@dataclasses.dataclass
class Base:
    side: Side = Side.LOW
    @property
    def sign(self):
        return +self.side.value

@functools.cache
def depth(n):
    return depth(n - 1) if n else TABLE[1]

def scaled(factor):
    return lambda value, shift=0: value * factor + shift
double = scaled(2)

class Fast(Base):
    def choose(self, position):
        risk = position.probabilities()
        if "a" in {"a", "b", "c", "d"}:  # a comment
            risk[0] -= double(BONUS) * depth(2) * self.sign * random()
        return np.unravel_index(np.nanargmin(risk), risk.shape)

def noisy(game):
    return {"noise": random() * BONUS, "won": bool(game.play("safest")) and game.won}
"""


def cell(text, file="<cell 1>"):
    names = {"__name__": "__main__"}
    exec(compile(text, file, "exec"), names)
    return names


def points(*arguments, **keywords):
    return [request.point for request in expand(resolve(with_keywords(arguments, keywords)))]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("# a comment", "\n\n# another", True),
        ("np.arange(3), 1", "np.arange(3), 2", True),
        ("= 0.1,", "= 0.2,", False),
        ("np.arange(3)", "np.arange(4)", False),
        ("LOW = 1", "LOW = 2", False),
        ("+self.side", "-self.side", False),
        ("TABLE[1]", "TABLE[2]", False),
        ("scaled(2)", "scaled(2.0)", False),
        ("shift=0", "shift=1", False),
        ('"d"}', '"e"}', False),
        ("nanargmin", "nanargmax", False),
    ],
)
def test_the_version_changes_with_all_that_the_code_uses_and_nothing_else(old, new, is_same):
    assert old in NOTEBOOK
    used = cell(NOTEBOOK)
    used["depth"](5), used["random"](), live.freeze(used["Fast"]())
    edited = cell(NOTEBOOK.replace(old, new), "<cell 9>")
    assert (live.freeze(used["Fast"]).digest == live.freeze(edited["Fast"]).digest) == is_same


def test_a_script_runs_on_ray_and_another_interpreter_goes_on_from_it(write, desk, no_report):
    """The script's folder is not the working one, and the file is overwritten once the run is planned."""
    write("scripts/helper.py", "from deeper import read")
    write("scripts/deeper.py", "def read(path): return float(open(path).read())")
    write(
        "sweep.yaml",
        "{board: 6x6/5, parts: {games: {kind: games}, measure: {kind: measure}}}",
    )
    script = """
import sys, helper, minesweep, minesweep.runs.runner as runner
def weight(game, file):
    return {"weight": helper.read(file)}
def overwriting(*arguments, carry_out=runner.carry_out):
    open("weight.txt", "w").write("9")
    return carry_out(*arguments)
runner.carry_out, runner._write_report = overwriting, bool
for out, trials, workers in eval(sys.argv[1]):
    open("weight.txt", "w").write("0.5")
    measures = {noisy: {}, weight: {"file": "weight.txt"}}
    minesweep.run(
        "experiment=sweep.yaml", f"out={out}",
        solver=[Fast, "safest"], measure=measures, trials=trials, workers=workers,
    )
"""
    for seed, runs in enumerate([[("ray", 7, 1)], [("ray", 20, 0), ("here", 20, 0)]]):
        write("scripts/study.py", "\n" * seed + NOTEBOOK + script)
        environment = os.environ | {"PYTHONHASHSEED": str(seed), "TMPDIR": "/tmp"}
        subprocess.run([sys.executable, "scripts/study.py", repr(runs)], env=environment, check=True)
    for table in ("measure", "measure_results", "game_results"):
        pd.testing.assert_frame_equal(
            *(minesweep.load(out, table) for out in ("ray", "here")), check_exact=True
        )
    assert minesweep.load("ray", "measure").set_index("name").loc["weight", ["min", "max"]].tolist() == [
        0.5,
        0.5,
    ]
    games = minesweep.load("ray", "games")
    assert games[["solver", "trials", "errors"]].values.tolist() == [
        ["safest", 20, 0],
        ["__main__:Fast", 20, 0],
    ]


def test_keywords_make_the_points_that_arguments_do(desk, monkeypatch):
    monkeypatch.syspath_prepend(desk)
    monkeypatch.delitem(sys.modules, "careful", raising=False)
    careful = importlib.import_module("careful").Careful
    by_keyword = points(
        "experiment=games",
        config_dir=Path("conf"),
        board=["9x9", "16x16"],
        density=np.array([0.1, 0.2]),
        click=[(3, 3), "edge"],
        seed=range(2),
        solver={careful: {"corner_bonus": np.float64(0.5)}, "cornered": None, "best": {"effort": (0, 5)}},
        trials=1e3,
        precision=None,
        out=desk / "my run",
    )
    del sys.modules["careful"]
    typed = (
        "experiment=games -cd conf board=9x9,16x16 density=0.1,0.2 click=r3c3,edge seed=0,1 "
        "solver=careful:Careful,cornered,best solver.careful:Careful.corner_bonus=0.5 solver.best.effort=0,5"
    )
    assert len(by_keyword) == 64
    assert by_keyword == points(*typed.split())
    assert points(experiment="games", board="expert", click=(3, 4))[0].columns["click"] == "r3c4"


def test_objects_of_one_name_are_told_apart_and_text_stays_text(desk):
    names = cell("def f(game, text=''): return {}\nsame = [lambda game: {'a': 1}, lambda game: {'a': 2}]")
    texts = ["1", "it's (a), b\\", "null", "é"]
    measures = dict.fromkeys(names["same"]) | {names["f"]: {"text": texts}}
    found = [point.measure for point in points(experiment="measure", board="expert", measure=measures)]
    assert [each.name for each in found] == ["lambda", "lambda_2", *"ffff"]
    assert [each.params["text"] for each in found[2:]] == texts


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"trails": 5}, "Did you mean trials"),
        ({"solver": []}, "empty list"),
        ({"solver": 5}, "no solver or measure"),
        ({"solver": {"best": 5}}, "as a dict"),
        ({"seed": [[1, 2]]}, "a list of them"),
        (
            {"solver": cell("import threading\nlock = threading.Lock()\nf = lambda: lock")["f"]},
            "cannot be sent",
        ),
        ({"solver": cell("big = bytes(65 << 20)\nf = lambda: big")["f"]}, "over 64 MB"),
        ({"solver": cell("class A: pass")["A"]}, "no method choose"),
    ],
)
def test_bad_keywords_are_refused(desk, keywords, message):
    with pytest.raises(minesweep.InputError, match=message):
        minesweep.run(experiment="games", **keywords)


def test_a_game_is_played_by_any_solver_as_in_a_sweep(desk, player):
    names, deal = cell(NOTEBOOK), Deal(Board(9, 9, 10), Convention.SAFE, (0, 0))
    program = f"exec:{sys.executable} one_clue.py"
    for solver, target in ((names["Fast"](), names["Fast"]), (program, program)):
        in_a_sweep = player("own", _target_=target)
        for trial in range(3):
            game = minesweep.deal("beginner", trial=trial)
            assert game.play(solver) == [move[:3] for move in in_a_sweep.trace(deal, trial)[0][1:]]
            assert game.won or game.lost

    game = minesweep.Game(".*..*.", (0, 2))
    with pytest.raises(minesweep.MinesweepError, match=r"illegal move: r0c3 is already revealed"):
        game.play(cell("class Stuck:\n def choose(self, position): return 0, 3")["Stuck"])
    assert game.view.tolist() == [[-1, -1, 1, 1, -1, -1]]


def test_a_measure_cannot_play_a_solver_that_its_version_leaves_out(desk):
    found = find_measure(cell("f = lambda game: game.play('careful:Careful')")["f"], {}, None, "")
    with pytest.raises(minesweep.MinesweepError, match=r"Import its class.*\(<lambda>:1\)"):
        found.take(Deal(Board(9, 9, 10), Convention.SAFE, (0, 0)), 0, 1)
