"""A Ray actor for each CPU of the cluster, as nodes come and go.

Actors rather than free tasks, because a worker must compile and prove the engine before it is given
trials: a node that joins holds up nothing meanwhile, and one that fails the proof gets no work. What
they run is pure, and Ray retries none of it: the scheduler decides that.
"""

import re
import time
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError, RayTaskError

from minesweep.base.errors import MinesweepError
from minesweep.base.wording import COMPILING
from minesweep.runs.execute.pool import Done
from minesweep.runs.execute.readiness import prove, uncompiled
from minesweep.runs.execute.worker import Worker

_WAIT_SECONDS = 0.2
_RESIZE_SECONDS = 2.0
_PATIENCE_SECONDS = 20.0  # before saying that there is no worker
_FAILED_STARTS = 5  # in a row, for each worker wanted


class _Step(Enum):
    CHECK = auto()
    PROVE = auto()
    WORK = auto()
    PING = auto()


class _Call(NamedTuple):
    worker: Any
    step: _Step
    ticket: Any = None


class RayPool:
    def __init__(self, parts: Sequence[str], most: int | None, say: Callable[[str], None]) -> None:
        self.machines: list[dict[str, Any]] = []
        self._parts, self._most, self._say = list(parts), most, say
        self._actor = ray.remote(num_cpus=1)(Worker)
        self._calls: dict[Any, _Call] = {}
        self._idle: list[Any] = []
        self._unfit: list[Any] = []  # kept alive, so that Ray does not offer their CPUs again
        self._working = self._failed_starts = 0
        self._said: set[str] = set()
        self._cause = ""
        self._next_resize = 0.0
        self._last_served = time.monotonic()

    @property
    def size(self) -> int:
        return len(self._idle) + self._working

    @property
    def idle(self) -> int:
        return len(self._idle)

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None:
        self._working += 1
        self._send(_Call(self._idle.pop(), _Step.WORK, ticket), function, argument)

    def wait(self) -> list[Done]:
        if time.monotonic() >= self._next_resize:
            self._resize()
        refs = list(self._calls)
        if not refs:
            time.sleep(_WAIT_SECONDS)
            return []
        ready, _ = ray.wait(refs, timeout=_WAIT_SECONDS)
        if ready and len(refs) > 1:
            ready, _ = ray.wait(refs, num_returns=len(refs), timeout=0)
        finished = [done for ref in ready if (done := self._receive(ref))]
        if any(done.lost for done in finished):
            # Idle workers may have died with the same node. A shard must not be blamed for each in turn.
            while self._idle:
                self._send(_Call(self._idle.pop(), _Step.PING), bool, None)
        return finished

    def close(self) -> None:
        for worker in (*self._idle, *self._unfit, *(call.worker for call in self._calls.values())):
            ray.kill(worker)

    def _resize(self) -> None:
        now = time.monotonic()
        self._next_resize = now + _RESIZE_SECONDS
        cpus = int(ray.cluster_resources().get("CPU", 0))
        # With no CPU at all, one waiting worker tells an autoscaler that a node is needed.
        wanted = max(1, min(cpus - len(self._unfit), self._most or cpus))
        none_fit = self._unfit and len(self._unfit) >= cpus
        serving = self.size or any(call.step is _Step.PING for call in self._calls.values())
        if not serving and (none_fit or self._failed_starts >= _FAILED_STARTS * wanted):
            raise MinesweepError(f"no worker can compute: {self._cause}.")
        for _ in range(wanted - len(self._idle) - len(self._calls)):
            self._send(_Call(self._actor.remote(), _Step.CHECK), uncompiled, self._parts)
        if serving or any(call.step is _Step.PROVE for call in self._calls.values()):
            self._last_served = now
        elif now - self._last_served > _PATIENCE_SECONDS:
            self._say_once("Waiting for a free CPU on the cluster.")

    def _send(self, call: _Call, function: Callable[[Any], Any], argument: Any) -> None:
        self._calls[call.worker.call.remote(function, argument)] = call

    def _receive(self, ref: Any) -> Done | None:
        call = self._calls.pop(ref)
        self._working -= call.step is _Step.WORK
        try:
            result = ray.get(ref)
        except RayError as error:
            return self._receive_error(call, error)
        if call.step is _Step.CHECK:
            if result:
                self._say_once(COMPILING.format(", ".join(result)))
            self._send(call._replace(step=_Step.PROVE), prove, self._parts)
            return None
        self._idle.append(call.worker)
        if call.step is _Step.WORK:
            return Done(call.ticket, result)
        if call.step is _Step.PROVE:
            self._failed_starts = 0
            if result not in self.machines:
                self.machines.append(result)
        return None

    def _receive_error(self, call: _Call, error: RayError) -> Done | None:
        raised = isinstance(error, RayTaskError)
        if call.step is _Step.WORK and raised:
            self._idle.append(call.worker)
            return Done(call.ticket, lost=str(error))
        if raised:
            self._unfit.append(call.worker)
            self._cause = (
                str(error).strip().splitlines()[-1].removeprefix("minesweep.base.errors.MinesweepError: ")
            )
            node = re.search(r"ip=([\w.:]+)", str(error))
            self._say_once(f"A worker on {node[1] if node else 'one node'} gets no work: {self._cause}.")
            return None
        ray.kill(call.worker)  # it may only be out of reach, and would keep its CPU
        cause = " ".join(str(error).split())
        if call.step is _Step.WORK:
            self._say_once("A worker was lost. Its trials go to another.")
            return Done(call.ticket, lost=f"The worker died: {cause}")
        self._failed_starts += call.step is not _Step.PING
        self._cause = f"they die as they start ({cause})"
        return None

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._say(line)
