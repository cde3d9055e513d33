import pickle
import shutil
import sys

import pytest

from minesweep.base.errors import InputError
from minesweep.players.own.code import ARGUMENTS_DIGEST
from minesweep_engine.game.rules import Board, Convention, Deal
from playing import play

DEAL = Deal(Board(5, 5, 4), Convention.SAFE, (0, 0))
SOLVER = """
    class Mine:
        def choose(self, position):
            from {helper} import first
            return first(position.view)
"""
HELPER = """
    import numpy as np
    def first(view):
        return np.argwhere(view < 0)[{index}]
"""


def version(player, name):
    return player(name).columns["solver_version"]


def test_the_version_follows_the_source_and_what_it_imports(desk, write, player):
    write("mine.py", SOLVER.format(helper="tools.pick"))
    write("tools/pick.py", HELPER.format(index=0))
    before = version(player, "mine:Mine")

    write("tools/unrelated.py", "x = 1")
    (desk / "mine.py").write_bytes(b"\xef\xbb\xbf" + (desk / "mine.py").read_bytes().replace(b"\n", b"\r\n"))
    assert version(player, "./mine.py:Mine") == before

    write("tools/pick.py", HELPER.format(index=1))
    assert version(player, "mine:Mine") != before


def test_a_module_imported_by_name_at_run_time_counts_too(write, player):
    write("mine.py", "import importlib\nMine = importlib.import_module('care' + 'ful').Careful")
    before = version(player, "mine:Mine")
    write("careful.py", "class Careful:\n def choose(self, position): return 0, 0")
    assert version(player, "mine:Mine") != before


@pytest.mark.parametrize("installed", [False, True])
def test_a_worker_needs_none_of_the_users_files(desk, write, player, monkeypatch, tmp_path, installed):
    root = "site/" if installed else ""
    write(f"{root}pipeline/__init__.py", "from .solver import Mine")
    write(f"{root}pipeline/solver.py", SOLVER.format(helper=".pick"))
    write(f"{root}pipeline/pick.py", HELPER.format(index=-1))
    write("random.py", "raise SystemExit('shadowed')")
    monkeypatch.syspath_prepend(desk / "site")
    shipped = pickle.dumps(player("pipeline:Mine"))
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(desk)

    moves, error = pickle.loads(shipped).trace(DEAL, 0)
    assert error is None
    assert moves[1].cell == (4, 4)
    assert "pipeline.solver" not in sys.modules


def test_an_edit_during_a_run_does_not_reach_it(write, player):
    write("mine.py", SOLVER.format(helper="pick"))
    write("pick.py", HELPER.format(index=-1))
    planned = player("mine:Mine")
    write("pick.py", "raise RuntimeError")
    assert play(planned, DEAL, 0, 3)[1] == {}


def test_parameters_may_nest_and_data_is_found_beside_the_source(write, player):
    write("deep/cell.txt", "4 3")
    write("offsets.py", "class Offset:\n def __init__(self, by): self.by = by")
    write(
        "deep/mine.py",
        """
        from pathlib import Path
        class Mine:
            def __init__(self, offset):
                row, col = map(int, Path(__file__).with_name("cell.txt").read_text().split())
                self.cell = row, col + offset.by
            def choose(self, position):
                return self.cell
        """,
    )
    named = player("tuned", _target_="deep.mine.Mine", offset={"_target_": "offsets.Offset", "by": 1})
    assert named.columns["solver"] == "tuned"
    assert named.trace(DEAL, 0)[0][1].cell == (4, 4)


def test_a_program_is_known_by_its_greeting_and_its_files(desk, player):
    command = f"exec:{sys.executable} one_clue.py --secret=hunter2"
    planned = player(command)
    assert (planned.columns["solver"], planned.columns["solver_params"]) == ("one-clue", "{}")
    assert "hunter2" not in repr(planned)
    first = version(player, command)
    assert first == planned.columns["solver_version"]
    assert first.startswith("1+")

    script = desk / "one_clue.py"
    script.write_text(script.read_text() + "\n# rebuilt, under the same greeting\n")
    assert first != version(player, command)
    script.write_text(script.read_text().replace("one-clue 1", "one-clue 2"))
    assert version(player, command).startswith("2+")
    assert play(planned, DEAL, 0, 5)[1] == {}  # on a copy of the script as it was planned


def test_a_programs_arguments_are_in_its_version_where_publishing_can_find_them(write, player):
    write("quick.sh", "echo hello quick 1 unrepeatable; cat")
    write("a.pt", "first")
    write("b.pt", "second")
    lists = ["", "--worst", "--depth 1 2", "--depth '1 2'", "a.pt b.pt", "b.pt a.pt"]
    versions = [version(player, f"exec:sh quick.sh {arguments}") for arguments in lists]
    assert len(set(versions)) == len(lists)
    assert versions[0] == "1+06caacf8f47d"  # as the last release gave it
    assert {ARGUMENTS_DIGEST.sub("", each) for each in versions[1:4]} == {f"{versions[0]}+args."}


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("nowhere:Solver", {}, "no module nowhere"),
        ("careful:Carefull", {}, "no attribute 'Carefull'"),
        ("careful:", {}, "Write module:Class"),
        ("careful:Careful", {"bonus": 1}, "unexpected keyword argument 'bonus'"),
        ("careful:Careful", {"corner_bonus": float("nan")}, "finite numbers"),
        ("__main__:Solver", {}, "in a .py file"),
        ("carful", {}, "module:Class or exec:COMMAND"),
        ("random:Random", {}, "Rename your file"),
        ("broken:Solver", {}, "broken.py is not valid Python"),
        ("idle:Solver", {}, "no method choose"),
        ("best", {"_target_": "careful.Careful"}, "name of a built-in"),
        ("tuned", {"depth": 2}, "_target_"),
        ("exec:", {}, "needs a command"),
        ("exec:'open", {}, "quotes"),
        ("exec:./absent", {}, "cannot start ./absent"),
        ("exec:echo hi", {}, "hello NAME VERSION"),
        ("exec:echo hello best 1", {}, "name of a built-in"),
        ("exec:sh -c 'echo no licence >&2; exit 3'", {}, "status 3(?s:.*)no licence"),
    ],
)
def test_a_solver_that_cannot_start_is_bad_input(write, player, name, params, message):
    write("broken.py", "class Solver(:")
    write("idle.py", "class Solver: pass")
    with pytest.raises(InputError, match=message):
        player(name, **params)
