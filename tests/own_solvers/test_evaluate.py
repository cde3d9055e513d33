"""`minesweep.evaluate`, as a tuner calls it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import minesweep
from minesweep.players.own import pool

SOLVER = """
class Nth:
    def __init__(self, place=0, density=0.5):
        self.place = place

    def choose(self, position):
        hidden = (position.view == -1).ravel().nonzero()[0]
        return divmod(int(hidden[self.place % len(hidden)]), position.view.shape[1])

class Heir(Nth):
    def __init__(self, **others):
        super().__init__(**others)
"""


@pytest.fixture(autouse=True)
def solver(write):
    write("nth.py", SOLVER)


@pytest.mark.parametrize("name", ["nth:Nth", "nth:Heir"])
def test_a_keyword_that_could_be_a_key_or_a_parameter_is_refused(name):
    with pytest.raises(minesweep.InputError, match=r"density is a key of a run, and also a parameter of nth"):
        minesweep.evaluate(name, "5x4/4", 5, density=0.05)


def test_a_dict_says_which_is_which():
    row = minesweep.evaluate({"nth:Nth": {"density": 0.05}}, "5x4", 5, density=0.1)
    assert (row["board"], row["solver_params"]) == ("5x4/2", '{"density": 0.05}')


def test_threads_get_the_rows_that_one_thread_does(monkeypatch):
    def row(place):
        return minesweep.evaluate("nth:Nth", "5x4/3", 300, place=place).drop("cpu_seconds").to_json()

    monkeypatch.setattr(pool, "_MOST_KEPT", 1)  # so that three threads have more solvers than are kept
    with ThreadPoolExecutor(3) as threads:
        together = list(threads.map(row, range(3)))
    processes = [process for kept in pool._of_thread.values() for process in kept.values()]
    assert together == [row(place) for place in range(3)]
    assert len(set(together)) == 3
    assert [process.closed for process in processes] == [True] * 3
