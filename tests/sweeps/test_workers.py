"""However trials are shared among threads and cut into packs, the results are those of one worker."""

import sys
import threading
from math import inf
from pathlib import Path
from types import SimpleNamespace

import pytest

import minesweep
from minesweep.kinds import KINDS
from minesweep.runs.execute import driver, packing, tasks, workforce
from runs import assert_same_results, game_rows, started, wait_until

SWEEPS = {
    "games": ["board=8x8/10,6x5/6", "solver=naive,safest,fast", "trials=60"],
    "first_click": ["board=expert,4x4/3", "click=corner,centre", "trials=2e4"],
    "fifty_fifty": ["unknown=10,20", "mines=3,5"],
    "pattern": ["pattern=HHH/H1H", "unknown=10,20", "mines=3,5"],
}


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if kind.suits_threads])
def test_a_default_run_computes_on_several_threads(run, monkeypatch, kind):
    alone = run(f"experiment={kind}", *SWEEPS[kind])
    threads, together = set(), threading.Barrier(2, timeout=60)

    def compute(task):
        if threading.get_ident() not in threads:
            threads.add(threading.get_ident())
            together.wait()
        return tasks.compute(task)

    monkeypatch.setattr(driver, "compute", compute)
    monkeypatch.setattr(workforce, "allowed_cpus", lambda: 2)
    monkeypatch.setattr(workforce, "RAY_START_SECONDS", inf)
    assert_same_results(minesweep.run(f"experiment={kind}", *SWEEPS[kind], "out=threads").path, alone)
    assert len(threads) == 2


@pytest.mark.parametrize(
    ("cpus", "threads", "efficiency", "work_seconds", "pays"),
    [
        (2, 1, 1.0, 8, False),
        (2, 1, 1.0, 12, True),
        (2, 2, 0.95, 100, False),  # the threads nearly fill both CPUs
        (2, 2, 0.5, 100, True),  # they take turns
        (64, 8, 1.0, 40, False),
        (64, 8, 1.0, 50, True),
    ],
)
def test_ray_starts_if_it_saves_more_than_it_costs(
    monkeypatch, cpus, threads, efficiency, work_seconds, pays
):
    monkeypatch.setattr(workforce, "allowed_cpus", lambda: cpus)
    scheduler = SimpleNamespace(done=False, seconds_left=work_seconds)
    monkeypatch.setattr(workforce, "time", SimpleNamespace(monotonic=iter([0.0, 0.1, 1.5]).__next__))
    decide = workforce._ray_pays(scheduler, SimpleNamespace(size=threads, efficiency=efficiency))
    assert [decide(), decide()] == [False, pays]


ENDLESS = """
import threading
from pathlib import Path
from minesweep.cli.main import program
from minesweep.runs.execute import driver, workforce

driver.compute = lambda task: (Path("begun").touch(), threading.Event().wait())
workforce.allowed_cpus = lambda: 2
program()
"""


def test_a_stopped_run_does_not_wait_for_its_threads(tmp_path):
    with started([sys.executable, "-P", "-c", ENDLESS, "run", "experiment=games"], tmp_path / "log") as run:
        wait_until(Path("begun").exists, run)
        run.terminate()
        assert run.wait(120) == 1
    assert "To go on:" in run.log.read_text()


def test_a_long_task_hands_in_several_packs_and_ends_when_they_are_large(run, monkeypatch):
    sweep = "experiment=games", "board=5x5/3", "solver=safest,naive", "trials=3000"
    whole, results = run(*sweep, "out=whole"), []

    def compute(task):
        results.append(tasks.compute(task._replace(seconds=inf)))
        return results[-1]

    monkeypatch.setattr(driver, "compute", compute)
    monkeypatch.setattr(tasks, "_LARGEST_CHUNK_WITH_ROWS", 100)
    for name, size in {
        "_SHARD_ROW_BYTES": 10_000,
        "PACK_ROW_BYTES": 20_000,
        "MOST_TASK_BYTES": 20_000,
    }.items():
        monkeypatch.setattr(packing, name, size)
    assert_same_results(run(*sweep), whole)
    assert len(game_rows("out")) == sum(at.shard.rows for result in results for at in result.progress) == 6000
    assert max(len(result.packs) for result in results) > 1
    assert len(results) > 2
    assert all(sum(len(at.rows.data) for at in result.packs[:-1]) < 20_000 for result in results)
