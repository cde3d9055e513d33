"""Choosing a run's workers: the driver's own process, Ray, or first the driver's process and then Ray."""

import os
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple
from unittest.mock import patch

from minesweep.base.cpus import allowed_cpus
from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep.model.resources import Resources
from minesweep.players.own import pool as own_processes
from minesweep.players.player import Own
from minesweep.runs.execute.in_process import InProcess, Threads
from minesweep.runs.execute.interrupts import Interrupts
from minesweep.runs.execute.pool import Pool
from minesweep.runs.execute.progress import ProgressBars
from minesweep.runs.execute.scheduler import Scheduler

RAY_START_SECONDS = 5.0  # about how long an embedded Ray's workers take to be ready
_MOST_THREADS = 8  # more would mostly wait for their turn to run Python


class Workforce(NamedTuple):
    address: str = "local"  # or a cluster's HOST:PORT
    workers: int | None = None  # at most; 0 is the driver's own process
    resources: Resources = Resources()


def pools(
    scheduler: Scheduler, workforce: Workforce, display: ProgressBars, stop: Interrupts
) -> Generator[tuple[Pool, Callable[[], bool]], None, None]:
    """Yield each pool to use, with a function that tells when to switch to the next pool."""
    points, resources = scheduler.points, workforce.resources
    parts = sorted({part for point in points for part in KINDS[point.kind].engine_parts(point)})
    if parts and not resources.is_default and not scheduler.needs_equipped:
        display.say("Built-in solvers take one CPU each: the settings per worker are for your own code.")
    if workforce.workers == 0 or not parts:
        with patch.dict(os.environ, {} if resources.is_default else resources.thread_limits):
            yield InProcess(parts, display.say), lambda: False
        return
    if workforce == Workforce() and not any(map(_may_have_long_trials, points)):
        threads = min(allowed_cpus(), _MOST_THREADS) if all(map(_suits_threads, points)) else 1
        local = Threads(parts, display.say, threads) if threads > 1 else InProcess(parts, display.say)
        # Users' code gets one thread, as in Ray's workers, so that its sums do not change at the handover.
        with closing(local), patch.dict(os.environ, resources.thread_limits | dict(os.environ)):
            yield local, _ray_pays(scheduler, local)
        own_processes.close_all()
    try:
        with ExitStack() as stack:
            pool = _ray_pool(stack, scheduler, parts, workforce, display)
            stop.install()
            yield pool, lambda: False
    finally:
        stop.install()


def _may_have_long_trials(point: Point) -> bool:
    """Tell whether one trial may take minutes, for which the other CPUs should not be kept waiting."""
    asks_a_server = isinstance(point.player, Own) and not point.player.solver.repeatable
    return asks_a_server or KINDS[point.kind].has_long_trials


def _suits_threads(point: Point) -> bool:
    return KINDS[point.kind].suits_threads and not point.own_code


def _ray_pays(scheduler: Scheduler, pool: InProcess) -> Callable[[], bool]:
    """Make a function that tells whether Ray, on every CPU, would now save more time than its start costs."""
    began, cpus = time.monotonic(), allowed_cpus()

    def pays() -> bool:
        if (elapsed := time.monotonic() - began) < RAY_START_SECONDS / 5:
            return False  # the first tasks are too short to forecast from
        # A run that has long outlasted its forecasts is likely to go on for as long again.
        seconds_left = max(scheduler.seconds_left / pool.size, elapsed / 3)
        saved_share = 1 - pool.size * pool.efficiency / cpus
        return not scheduler.done and seconds_left * saved_share > RAY_START_SECONDS

    return pays


def _ray_pool(
    stack: ExitStack, scheduler: Scheduler, parts: Sequence[str], workforce: Workforce, display: ProgressBars
) -> Pool:
    from minesweep.runs.execute.ray_lanes import TwoLanes
    from minesweep.runs.execute.ray_nodes import FitCheck
    from minesweep.runs.execute.ray_pool import RayPool
    from minesweep.runs.execute.ray_session import ray_session
    from minesweep.runs.execute.shipping import shipping_files

    address, workers, resources = workforce
    equips = scheduler.needs_equipped
    cpus_each = resources.cpus if equips else 1
    # `workers` may exceed this machine's CPUs, but one worker's CPUs may not.
    cpus = workers * cpus_each if workers and cpus_each <= allowed_cpus() else None
    is_embedded = stack.enter_context(ray_session(address, cpus))
    codes = [point.own_code for point in scheduler.points if point.own_code]
    stack.enter_context(shipping_files(file for code in codes for file in code.launch.files))
    plain = stack.enter_context(closing(RayPool(parts, workers, scheduler.workers_for, display)))
    if not equips:
        return plain

    def workers_for(seconds: float) -> float:
        return scheduler.workers_for(seconds, equipped=True)

    fit = FitCheck(resources, not is_embedded, display.say)
    return TwoLanes(plain, stack.enter_context(closing(RayPool(parts, workers, workers_for, display, fit))))
