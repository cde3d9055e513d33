"""A file that a class or a measure first opens during play is part of its version."""

import re
from pathlib import Path

import pytest

import minesweep
from minesweep.base.errors import MinesweepError
from minesweep.players.own.opened import read_opened, save_opened
from runs import game_rows

pytestmark = pytest.mark.usefixtures("no_report", "no_figures")

LAZY = """
    import functools, os
    import numpy as np

    @functools.cache
    def weights():
        return int(open("weights.txt").read())

    class Lazy:
        repeatable, guesses_only, calls = False, True, 0
        def __init__(self, on_call="None"):
            self.on_call = on_call
        def choose(self, position):
            place = weights()
            Lazy.calls += 1
            eval(self.on_call)
            return np.argwhere(position.view < 0)[place]

    def measure(game):
        return {"weights": weights()}
"""
SWEEP = {"experiment": "games", "board": "6x5/7", "workers": 0, "out": "run"}


@pytest.fixture(autouse=True)
def lazy(write):
    write("lazy.py", LAZY)
    write("weights.txt", "0")


def play(trials=20, out="run", **params):
    run = minesweep.run(**SWEEP | {"out": out}, solver={"lazy:Lazy": params}, trials=trials)
    rows = game_rows(run.path)
    return rows[rows["point_id"].isin(run.point_ids)].reset_index(drop=True)


def test_the_version_follows_the_weights_in_any_folder(write, succeeds):
    old = play()
    write("weights.txt", "-1")
    new = play(30)
    assert old["solver_version"][0] != new["solver_version"][0]
    assert old["clicks"].map(list).tolist() != new["clicks"][:20].map(list).tolist()
    assert new.equals(play(30, out="fresh"))

    write("weights.txt", "0")
    same = *(f"{key}={value}" for key, value in SWEEP.items()), "solver=lazy:Lazy", "trials=20"
    assert re.search(r"lazy:Lazy +20 +20 +0\n", succeeds("run", *same, "--dry-run"))
    assert play(25)[:20].equals(old)
    assert sorted(minesweep.load("run", "games")["trials"]) == [25, 30]
    succeeds("verify", "run")

    succeeds("merge", "run", "--to", "merged")
    assert re.search(r"lazy:Lazy +20 +2[05] +0\n", succeeds("run", *same, "out=merged", "--dry-run"))


def test_answers_from_old_weights_are_not_carried_into_a_new_point(write, monkeypatch):
    def killed(driver, done):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr("minesweep.runs.execute.driver.Driver._take", killed)
        play()
    assert list(Path("run").glob("begun/*/*"))
    write("weights.txt", "-1")
    assert {clicks[0] > 15 for clicks in play()["clicks"] if len(clicks)} == {True}


def test_weights_that_change_during_play_stop_the_point():
    with pytest.raises(MinesweepError, match=r"weights\.txt .* has changed since the run began"):
        play(on_call="os.system('echo 1 > weights.txt')")
    assert not Path("run/trials").exists()


def test_files_that_the_solver_or_its_child_writes_are_not_its_inputs(write):
    write("count", "0")
    on_call = (
        "open('count').read() and Lazy.calls > 2 and open('count', 'w').write(str(Lazy.calls)) "
        "and os.system(f'echo {Lazy.calls} > result') + len(open('result').read())"
    )
    assert play(10, on_call=on_call).equals(play(5, on_call=on_call))
    (listed,) = Path("run/opened").iterdir()
    assert [name for name, digest in read_opened(listed).items() if digest] == ["weights.txt"]


def test_a_contest_goes_on_under_the_new_version():
    for _ in range(2):
        run = minesweep.run(**SWEEP, solver=["lazy:Lazy", "safest"], decide=0.05)
        assert len(run.tables["games"]) == 2
        assert run.tables["comparisons"]["verdict"].notna().all()


def test_a_measure_follows_its_files_too(write):
    for weights in (0, 7):
        write("weights.txt", str(weights))
        run = minesweep.run(**SWEEP | {"experiment": "measure"}, measure="lazy:measure", trials=3)
    assert sorted(run.tables["measure"]["mean"]) == [0, 7]


def test_a_game_in_python_gets_the_new_weights(write):
    first_clicks = set()
    for weights in ("0", "-1"):
        write("weights.txt", weights)
        first_clicks.add(minesweep.deal("9x9/40").play("lazy:Lazy")[0].cell)
    assert len(first_clicks) == 2


def test_two_workers_must_have_the_same_bytes(tmp_path):
    save_opened(tmp_path / "list", {"weights.txt": "aa"})
    with pytest.raises(MinesweepError, match="differs between two workers"):
        save_opened(tmp_path / "list", {"weights.txt": "bb"})
