"""Pools that need no Ray: the driver's own thread, or several threads of its process."""

import time
import traceback
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import Any

from minesweep.base.compiling import compile_engine
from minesweep.base.errors import MinesweepError
from minesweep.runs.execute.pool import WAIT_SECONDS, Done, Lane
from minesweep.runs.execute.readiness import prove


class InProcess:
    """One worker, which is the driver's own thread. It computes while the driver waits for it."""

    size = 1
    efficiency = 1.0  # the share of a task's time in which it had a CPU

    def __init__(self, parts: Sequence[str], say: Callable[[str], None]) -> None:
        self.machines: list[dict[str, Any]] = []
        self._call: tuple[Any, Callable[[Any], Any], Any] | None = None
        if parts:
            compile_engine(parts, say)
            try:
                self.machines.append(prove(parts))
            except MinesweepError as error:
                raise MinesweepError(f"this machine cannot compute: {error}.") from None

    @property
    def lanes(self) -> dict[bool, Lane]:
        return {False: self}

    @property
    def idle(self) -> int:
        return 0 if self._call else 1

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None:
        self._call = ticket, function, argument

    def wait(self) -> list[Done]:
        call, self._call = self._call, None
        return [_attempt(*call)] if call else []

    def close(self) -> None:
        self._call = None


class Threads(InProcess):
    """Several workers in the driver's process. They run the engine at once, but Python only in turns."""

    def __init__(self, parts: Sequence[str], say: Callable[[str], None], size: int) -> None:
        super().__init__(parts, say)
        self.size = size
        self._executor = futures.ThreadPoolExecutor(size)
        self._running: set[futures.Future[tuple[Done, float, float]]] = set()
        self._cpu_seconds = self._seconds = 0.0

    @property
    def idle(self) -> int:
        return self.size - len(self._running)

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None:
        def timed() -> tuple[Done, float, float]:
            began, cpu_before = time.monotonic(), time.thread_time()
            done = _attempt(ticket, function, argument)
            return done, time.thread_time() - cpu_before, time.monotonic() - began

        self._running.add(self._executor.submit(timed))

    def wait(self) -> list[Done]:
        ended, self._running = futures.wait(self._running, WAIT_SECONDS, futures.FIRST_COMPLETED)
        finished = []
        for done, cpu_seconds, seconds in map(futures.Future.result, ended):
            finished.append(done)
            self._cpu_seconds += cpu_seconds
            self._seconds += seconds
            self.efficiency = self._cpu_seconds / self._seconds
        return finished

    def close(self) -> None:
        self._executor.shutdown(wait=False)  # an interrupted run writes its report while the tasks end


def _attempt(ticket: Any, function: Callable[[Any], Any], argument: Any) -> Done:
    try:
        return Done(ticket, function(argument))
    except Exception:
        return Done(ticket, lost=traceback.format_exc())
