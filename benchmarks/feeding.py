"""How many workers one driver can feed.

python benchmarks/feeding.py estimate   the driver's processor time for a second of a worker's games
python benchmarks/feeding.py cluster    the same on 8 Ray nodes, whose 32 workers do the work of 1,000

The workers are real Ray actors, but their games are a stand-in. The driver does all its real work, with
the tasks that it gives a pool of 1,000; `estimate` also tries the one-second tasks of a small pool.
Each exits with status 1 if it could not feed 1,000 on expert.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import ray
import stand_in_worker
from ray.cluster_utils import Cluster

from minesweep.model.request import Request
from minesweep.model.tally import Totals
from minesweep.runs.execute import driver, ray_pool, ray_session
from minesweep.runs.execute.interrupts import Interrupts
from minesweep.runs.execute.readiness import prove
from minesweep.runs.execute.scheduler import Scheduler, task_seconds
from minesweep.runs.execute.tasks import Offer, Task, compute
from minesweep.runs.execute.workforce import Workforce
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.store.opening import open_for_writing

WORKERS = 1000
TASKS, MOST_WORK_SECONDS, MOST_BYTES = 1000, 8000, 2e9  # a measurement ends at the first of these
NODES, CPUS_A_NODE = 8, 4


class AsIfLarge(Scheduler):
    """Waits for all the real workers, then cuts the tasks that it would for a pool of `pool`."""

    def __init__(self, request: Request, real_workers: int, pool: int) -> None:
        super().__init__([(request, Totals())])
        self._real_workers, self._pool = real_workers, pool
        self.began: tuple[float, float] | None = None

    def next_task(self, idle: int, workers: int = 1, equipped: bool = False) -> Task | None:
        if not self.began and workers == self._real_workers:
            self.began = time.process_time(), time.perf_counter()
        return super().next_task(idle, self._pool) if self.began else None


def estimate() -> float:
    with ray_session.ray_session("local", 2):
        fed = measure(2, WORKERS, "board=expert")
        measure(2, 1, "board=expert")
        measure(2, WORKERS, "board=beginner")
        measure(2, WORKERS, "board=beginner", "keep_rows=false")
    return fed


def cluster() -> float:
    with ray_session._quiet_driver(), ray_session._embedded(None) as options:  # so it stays on loopback
        nodes = Cluster(initialize_head=True, head_node_args=options | {"num_cpus": 0})
        try:
            for _ in range(NODES):
                nodes.add_node(num_cpus=CPUS_A_NODE, object_store_memory=options["object_store_memory"])
            ray.init(nodes.address, log_to_driver=False)
            return measure(NODES * CPUS_A_NODE, WORKERS, "board=expert", repeats=1)
        finally:
            ray.shutdown()
            nodes.shutdown()


def measure(workers: int, pool: int, *settings: str, repeats: int = 3) -> float:
    """How many workers the driver could feed: the median of the repeats."""
    real = _one_second(_request(*settings))
    size, task = real.shard_bytes + real.row_bytes, real.length_of_task(task_seconds(pool))
    work = min(TASKS * task, MOST_BYTES / size, MOST_WORK_SECONDS)
    request = _request(*settings, f"trials={int(work * real.shard.stop)}")
    cpus, walls = zip(
        *(feed(AsIfLarge(request, workers, pool), workers, real) for _ in range(repeats)), strict=True
    )
    print(
        f"{' '.join(settings)}, in tasks of {task:.0f} s: a worker-second is {real.shard.stop:,} games and "
        f"{size // 1000} kB. Over {work:,.0f} of them, each cost the driver "
        f"{1000 * median(cpus) / work:.2f} ms. It could feed {work / median(cpus):.0f} workers "
        f"({work / max(cpus):.0f} to {work / min(cpus):.0f}, an estimate), and kept the pace of "
        f"{work / median(walls):.0f}.",
        flush=True,
    )
    return work / median(cpus)


def feed(scheduler: AsIfLarge, workers: int, real: stand_in_worker.OneSecond) -> tuple[float, float]:
    """The driver's processor time in all threads, and elapsed time, from the first task to the last merge."""
    drive, ended = driver.Driver.drive, []

    def timed(*arguments):
        has_ended = drive(*arguments)
        ended.extend((time.process_time(), time.perf_counter()))
        return has_ended

    with ExitStack() as stack:
        # Twice the pace of 1,000 workers, so that the stand-ins' sleep is not the limit.
        hand_in = partial(stand_in_worker.hand_in, real, 0.5 * workers / WORKERS)
        start_up = {"compile_for_a_while": stand_in_worker.compiled, "prove": stand_in_worker.ready}
        stack.enter_context(patch.multiple(driver, compute=hand_in, merge=stand_in_worker.join))
        stack.enter_context(patch.multiple(ray_pool, **start_up, IDLE_SECONDS=600))
        stack.enter_context(patch.object(driver.Driver, "drive", timed))
        writer = stack.enter_context(
            open_for_writing(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        )
        driver.execute(scheduler, writer, Workforce("local", workers), Interrupts())
    if scheduler.failures:
        sys.exit(scheduler.failures[0].raised.trace)
    return ended[0] - scheduler.began[0], ended[1] - scheduler.began[1]


def _request(*settings: str) -> Request:
    [request] = expand(resolve(Overrides.parse(["experiment=games", "solver=safest", *settings])))
    return request


def _one_second(request: Request) -> stand_in_worker.OneSecond:
    def play(games: int):
        return compute(Task("games", [Offer(request.point, 0, games, request.keep_rows, games)], seconds=60))

    prove(request.kind.engine_parts(request.point))
    games = int(50_000 / play(50_000).progress[0].shard.cpu_seconds)
    result = play(games)
    [packed], [progress] = result.packs, result.progress
    row_bytes = len(packed.rows.data) if packed.rows else 0
    in_memory = request.kind.compute(request.point, 0, 1000).rows.nbytes * games / 1000 * request.keep_rows
    return stand_in_worker.OneSecond(progress.shard, len(packed.shards.data), row_bytes, in_memory)


if __name__ == "__main__":
    benchmarks = {"estimate": estimate, "cluster": cluster}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    sys.exit(0 if benchmarks[parser.parse_args().benchmark]() >= WORKERS else 1)
