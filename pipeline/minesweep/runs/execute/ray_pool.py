"""A Ray actor for each CPU that the run can use, as nodes come and go.

Actors rather than free tasks, because a worker must compile and prove the engine before it is given
trials: a node that joins holds up nothing meanwhile, and one that fails the proof gets no work. What
they run is pure, and Ray retries none of it: the scheduler decides that.

An autoscaler adds nodes for actors that wait for a CPU, and removes the nodes that have no actor.
"""

import time
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from minesweep.base.compiling import CompileProgress
from minesweep.base.errors import MinesweepError
from minesweep.runs.execute.node_faults import CrossCheck
from minesweep.runs.execute.pool import Done
from minesweep.runs.execute.progress import ProgressBars
from minesweep.runs.execute.readiness import compile_for_a_while, prove
from minesweep.runs.execute.worker import IDLE_SECONDS, Worker, node_id

_WAIT_SECONDS = 0.2
_RESIZE_SECONDS = 2.0
_PATIENCE_SECONDS = 20.0  # before saying that there is no worker
_WORTH_A_NEW_CPU_SECONDS = 30.0  # with less work than this for each CPU, a new node would come too late
_MOST_WAITING = 1000  # actors beyond the cluster's CPUs, each of which costs Ray's head some work
_MOST_MENDED = 3  # one or two may be chance, with a solver that fails now and then anywhere
_FAILED_STARTS = 5  # in a row, for each worker that there is room for

_StartUp = Generator[tuple[Callable[[Any], Any], Any], Any, None]


@dataclass(eq=False)
class _Member:
    actor: Any
    node: str = ""  # until Ray has found it a CPU
    ticket: Any = None
    idle_since: float = 0.0


class RayPool:
    def __init__(
        self,
        parts: Sequence[str],
        most: int | None,
        workers_for: Callable[[float], float],
        display: ProgressBars,
    ) -> None:
        """Make an empty pool. `workers_for(seconds)` is how many workers the work left would keep busy."""
        self.machines: list[dict[str, Any]] = []
        self._parts, self._most, self._workers_for, self._display = list(parts), most, workers_for, display
        self._actor = ray.remote(num_cpus=1)(Worker)
        self._calls: dict[Any, _Member] = {}
        self._starting: dict[_Member, _StartUp] = {}
        self._idle: list[_Member] = []  # the longest idle first
        self._unfit: list[_Member] = []  # kept alive, so that Ray does not offer their CPUs again
        self._faulty_nodes: set[str] = set()
        self._mended: Counter[str] = Counter()  # by node: its faults that another node did not have
        self._cross_check = CrossCheck(self._parts)
        self._failed_starts = 0
        self._compiling = CompileProgress(display.say)
        self._cause = ""
        self._next_resize = 0.0
        self._last_served = time.monotonic()

    @property
    def size(self) -> int:
        return len(self._idle) + len(self._calls) - len(self._starting)

    @property
    def idle(self) -> int:
        return len(self._idle)

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None:
        member = self._idle.pop()
        member.ticket = ticket
        self._call(member, function, argument)

    def wait(self) -> list[Done]:
        if time.monotonic() >= self._next_resize:
            self._next_resize = time.monotonic() + _RESIZE_SECONDS
            self._resize()
        finished = [done for ref in self._ready() if (done := self._receive(ref))]
        if any(done.lost for done in finished):
            # Idle workers may have died with the same node. A shard must not be blamed for each in turn.
            while self._idle:
                self.submit(None, bool, None)
        for node, done, mended in self._cross_check.rulings():
            self._mended[node] += len(mended)
            if mended and self._mended[node] >= _MOST_MENDED:
                self._leave_out(node, mended[0])
            finished.append(done)
        return finished

    def close(self) -> None:
        for member in (*self._idle, *self._unfit, *self._calls.values()):
            ray.kill(member.actor)
        self._cross_check.close()

    def _ready(self) -> list[Any]:
        refs = list(self._calls)
        if not refs:
            time.sleep(_WAIT_SECONDS)
            return []
        # Each wait costs in proportion to the pool, so a large pool waits for several results at once.
        ready, _ = ray.wait(refs, num_returns=1 + (self.size - self.idle) // 100, timeout=_WAIT_SECONDS)
        if 0 < len(ready) < len(refs):
            ready, _ = ray.wait(refs, num_returns=len(refs), timeout=0)
        return ready

    def _resize(self) -> None:
        now = time.monotonic()
        nodes = _live_nodes()
        self._cross_check.nodes = nodes.keys() - self._faulty_nodes
        self._unfit = [member for member in self._unfit if member.node in nodes]
        cpus = sum(int(node["Resources"].get("CPU", 0)) for node in nodes.values()) - len(self._unfit)
        useful = min(ceil(self._workers_for(_WORTH_A_NEW_CPU_SECONDS)), cpus + _MOST_WAITING)
        # With no CPU at all, one waiting worker tells an autoscaler that a node is needed.
        wanted = max(1, min(self._most, max(cpus, useful)) if self._most else cpus)
        if not self._most:
            # Waiting actors would make an autoscaler add nodes, so ask only for the CPUs that are free.
            placed = self.size + sum(bool(member.node) for member in self._starting)
            wanted = max(1, min(wanted, placed + int(ray.available_resources().get("CPU", 0))))
        none_fit = self._unfit and cpus <= 0
        if not self.size and (none_fit or self._failed_starts >= _FAILED_STARTS * max(1, min(cpus, wanted))):
            raise MinesweepError(f"no worker can compute: {self._cause}.")

        while self._idle and self.size > 1 and now - self._idle[0].idle_since > IDLE_SECONDS:
            ray.kill(self._idle.pop(0).actor)
        lacking = (wanted if useful else 1) - self.size - len(self._starting)
        for _ in range(lacking):
            member = _Member(self._actor.remote())
            self._starting[member] = self._start_up(member)
            self._advance(member, None)
        waiting = [ref for ref, member in self._calls.items() if not member.node]
        while waiting and self.size + len(self._starting) > wanted:
            member = self._calls.pop(waiting.pop())
            del self._starting[member]
            ray.kill(member.actor)

        if self.size or any(member.node for member in self._starting):
            self._last_served = now
        elif now - self._last_served > _PATIENCE_SECONDS:
            self._display.say_once("Waiting for a free CPU on the cluster.")

    def _start_up(self, member: _Member) -> _StartUp:
        """Yield the calls that a new worker must answer. Each `yield` gets the answer back."""
        member.node = yield node_id, None
        compiled = 0.0
        while compiled < 1:
            compiled = yield compile_for_a_while, self._parts
            self._compiling.update(compiled)
        machine = yield prove, self._parts
        self._failed_starts = 0
        if machine not in self.machines:
            self.machines.append(machine)

    def _advance(self, member: _Member, answer: Any) -> None:
        try:
            self._call(member, *self._starting[member].send(answer))
        except StopIteration:
            del self._starting[member]
            self._rest(member)

    def _call(self, member: _Member, function: Callable[[Any], Any], argument: Any) -> None:
        self._calls[member.actor.call.remote(function, argument)] = member

    def _rest(self, member: _Member) -> None:
        member.idle_since = time.monotonic()
        (self._unfit if member.node in self._faulty_nodes else self._idle).append(member)

    def _receive(self, ref: Any) -> Done | None:
        member = self._calls.pop(ref)
        try:
            result = ray.get(ref)
        except RayError as error:
            return self._receive_error(member, error)
        if member in self._starting:
            self._advance(member, result)
            return None
        self._rest(member)
        done = Done(member.ticket, result)
        return None if member.ticket is None or self._cross_check.holds(member.node, done) else done

    def _receive_error(self, member: _Member, error: RayError) -> Done | None:
        was_starting = self._starting.pop(member, None) is not None
        if isinstance(error, RayTaskError):
            if not was_starting:
                self._rest(member)
                return Done(member.ticket, lost=str(error))
            self._unfit.append(member)
            last_line = str(error).strip().splitlines()[-1]
            self._cause = last_line.removeprefix("minesweep.base.errors.MinesweepError: ")
            self._display.warn(f"A worker on {_name(member.node)} gets no work: {self._cause}.")
            return None
        ray.kill(member.actor)  # it may only be out of reach, and would keep its CPU
        cause = " ".join(str(error).split())
        if was_starting:
            self._failed_starts += 1
            self._cause = f"they die as they start ({cause})"
        if member.ticket is None:
            return None
        self._display.warn("A worker was lost. Its trials go to another.")
        return Done(member.ticket, lost=f"The worker died: {cause}")

    def _leave_out(self, node: str, fault: str) -> None:
        working = {member.node for member in (*self._idle, *self._calls.values())}
        if node in self._faulty_nodes or not working - self._faulty_nodes - {node, ""}:
            return
        self._faulty_nodes.add(node)
        self._cause = f"node {_name(node)} fails trials that another node plays ({fault})"
        self._display.warn(f"Left out: {self._cause}. Its trials go to other nodes.")
        self._unfit += [member for member in self._idle if member.node == node]
        self._idle = [member for member in self._idle if member.node != node]


def _live_nodes() -> dict[str, Any]:
    return {node["NodeID"]: node for node in ray.nodes() if node["Alive"]}  # type: ignore[no-untyped-call]


def _name(node: str) -> str:
    found = _live_nodes().get(node)
    return f"{found['NodeManagerHostname']} at {found['NodeManagerAddress']}" if found else "a node"
