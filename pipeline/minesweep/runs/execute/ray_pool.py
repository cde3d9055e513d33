"""A pool of Ray actors, one per worker, that grows and shrinks as the cluster's nodes come and go.

Workers are actors rather than Ray tasks, because each must compile the engine and check its signature before
it gets trials. A node that joins holds up nothing meanwhile, and one that fails the check gets no work.
Workers run pure functions, and Ray retries none of them: the scheduler decides on retries.

An autoscaler adds nodes for actors that are waiting to be scheduled, and removes nodes that have no actor.
"""

import time
from collections import Counter
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from minesweep.base.compiling import CompileProgress
from minesweep.base.errors import MinesweepError
from minesweep.model.resources import Resources
from minesweep.runs.execute.node_faults import CrossCheck
from minesweep.runs.execute.pool import WAIT_SECONDS, Done, Lane
from minesweep.runs.execute.progress import ProgressBars
from minesweep.runs.execute.ray_nodes import (
    PATIENCE_SECONDS,
    FitCheck,
    actor_options,
    live_nodes,
    node_name,
    waiting_for,
)
from minesweep.runs.execute.readiness import compile_for_a_while, prove
from minesweep.runs.execute.worker import IDLE_SECONDS, Worker, node_id

_RESIZE_SECONDS = 2.0
_WORTH_A_NEW_CPU_SECONDS = 30.0  # with less work than this for each CPU, a new node would come too late
_MOST_WAITING = 1000  # actors beyond the cluster's CPUs, each of which costs Ray's head some work
_MOST_MENDED = 3  # faults seen only on one node, before it is left out. One or two may be chance
_FAILED_STARTS = 5  # in a row, for each worker that there is room for

_StartUp = Generator[tuple[Callable[[Any], Any], Any], Any, None]


@dataclass(eq=False)
class _Member:
    actor: Any
    node: str = ""  # until Ray has found it a CPU
    ticket: Any = None
    idle_since: float = 0.0
    holds_a_cpu: bool = True


class RayPool:
    def __init__(
        self,
        parts: Sequence[str],
        most: int | None,
        workers_for: Callable[[float], float],
        display: ProgressBars,
        fit: FitCheck | None = None,
    ) -> None:
        """Make an empty pool.

        `workers_for(seconds)` is how many workers the waiting work would keep busy for that long.
        With `fit`, each worker has the resources that it names. Otherwise each has one CPU.
        """
        self.rival: RayPool | None = None  # a pool with the first claim on the cluster's CPUs
        self._fit, self._resources = fit, fit.resources if fit else Resources()
        self._to_vacate: Counter[str] = Counter()  # by node: the CPUs that the rival waits for
        self.machines: list[dict[str, Any]] = []
        self._parts, self._most, self._workers_for, self._display = list(parts), most, workers_for, display
        self._actor = ray.remote(**actor_options(self._resources))(Worker)
        self.calls: dict[Any, _Member] = {}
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
    def lanes(self) -> dict[bool, Lane]:
        return {False: self}

    @property
    def size(self) -> int:
        return len(self._idle) + len(self.calls) - len(self._starting)

    @property
    def idle(self) -> int:
        return len(self._idle)

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None:
        member = self._idle.pop()
        member.ticket = ticket
        self._call(member, function, argument)

    def wait(self, seconds: float = WAIT_SECONDS) -> list[Done]:
        if time.monotonic() >= self._next_resize:
            self._next_resize = time.monotonic() + _RESIZE_SECONDS
            self._resize()
        finished = [done for ref in self._ready(seconds) if (done := self._receive(ref))]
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
        for member in (*self._idle, *self._unfit, *self.calls.values()):
            ray.kill(member.actor)
        self._cross_check.close()

    def _ready(self, seconds: float) -> list[Any]:
        refs = list(self.calls)
        if not refs:
            time.sleep(seconds)
            return []
        # Each wait costs in proportion to the pool, so a large pool waits for several results at once.
        ready, _ = ray.wait(refs, num_returns=1 + (self.size - self.idle) // 100, timeout=seconds)
        if 0 < len(ready) < len(refs):
            ready, _ = ray.wait(refs, num_returns=len(refs), timeout=0)
        return ready

    def _members(self) -> list[_Member]:
        return [*self._idle, *self.calls.values()]

    def _resize(self) -> None:
        now, nodes = time.monotonic(), live_nodes()
        self._unfit = [member for member in self._unfit if member.node in nodes]
        self._cross_check.nodes = nodes.keys() - self._faulty_nodes
        if self._fit:
            self._fit.check()
            ready = (member for member in self._members() if member not in self._starting)
            self._cross_check.lent = {member.node: member.actor for member in ready}
            self._cross_check.nodes = self._cross_check.lent.keys() - self._faulty_nodes
        room = sum(self._resources.fit_in(node["Resources"]) for node in nodes.values()) - len(self._unfit)
        wanted = self._wanted(room)
        none_fit = self._unfit and room <= 0
        if not self.size and (none_fit or self._failed_starts >= _FAILED_STARTS * max(1, min(room, wanted))):
            raise MinesweepError(f"no worker can compute: {self._cause}.")

        fewest = 0 if self._fit else 1  # a GPU is given back, but one plain worker stays to merge files
        for member in [member for member in self._idle if now - member.idle_since > IDLE_SECONDS]:
            if self.size > fewest and member.holds_a_cpu:
                self._idle.remove(member)
                ray.kill(member.actor)
        if self.rival:
            wanted = self._yield_to(self.rival, nodes, wanted)
        self._grow_or_shrink(wanted if self._workers_for(_WORTH_A_NEW_CPU_SECONDS) else fewest)

        if self.size or not self._starting or any(member.node for member in self._starting):
            self._last_served = now
        elif now - self._last_served > PATIENCE_SECONDS:
            self._display.say_once(waiting_for(self._resources))

    def _wanted(self, room: int) -> int:
        """Decide how many workers to have, running or waiting, on a cluster that can hold `room`."""
        if self._most:
            useful = min(ceil(self._workers_for(_WORTH_A_NEW_CPU_SECONDS)), room + _MOST_WAITING)
            wanted = min(self._most - (self.rival.size if self.rival else 0), max(room, useful))
        elif self._fit:
            wanted = room  # any of them that must wait can make plain workers give way
        else:
            # Waiting actors would make an autoscaler add nodes, so ask only for the CPUs that are free.
            placed = sum(bool(member.node) and member.holds_a_cpu for member in self._members())
            wanted = min(room, placed + int(ray.available_resources().get("CPU", 0)))
        return max(1, wanted)  # with no room at all, one waiting worker tells an autoscaler to add a node

    def _yield_to(self, rival: "RayPool", nodes: Mapping[str, Any], wanted: int) -> int:
        """Free the CPUs that the `rival` pool's workers are waiting for.

        Return how many workers this pool should have meanwhile: `wanted`, or fewer.
        """
        theirs = Counter(member.node for member in (*rival._members(), *rival._unfit))
        ours = Counter(member.node for member in self._members() if member.holds_a_cpu)
        waiting, self._to_vacate = theirs[""], Counter()
        for name, node in nodes.items():
            coming = max(0, min(waiting, rival._resources.fit_in(node["Resources"]) - theirs[name]))
            left = int(node["Resources"].get("CPU", 0)) - (theirs[name] + coming) * rival._resources.cpus
            self._to_vacate[name], waiting = max(0, ours[name] - left) if coming else 0, waiting - coming
        if not self._to_vacate.total():
            return wanted
        for member in [member for member in self._idle if self._to_vacate[member.node]]:
            self._idle.remove(member)
            self._rest(member)
        return max(1, min(wanted, sum(bool(member.node) for member in self._members())))

    def _grow_or_shrink(self, wanted: int) -> None:
        for _ in range(wanted - self.size - len(self._starting)):
            # A rival may hold every CPU while it waits for our games, so one of our workers asks for none.
            is_spare = bool(self.rival) and all(member.holds_a_cpu for member in self._members())
            actor = self._actor.options(num_cpus=0) if is_spare else self._actor
            limits = self._resources.thread_limits if self._fit else None
            member = _Member(actor.remote(limits), holds_a_cpu=not is_spare)
            self._starting[member] = self._start_up(member)
            self._advance(member, None)
        waiting = [ref for ref, member in self.calls.items() if not member.node and member.holds_a_cpu]
        while waiting and self.size + len(self._starting) > wanted:
            member = self.calls.pop(waiting.pop())
            del self._starting[member]
            ray.kill(member.actor)

    def _start_up(self, member: _Member) -> _StartUp:
        """Yield each (function, argument) that a new worker must run before it gets trials.

        The caller sends each call's result back into the generator.
        """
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
        self.calls[member.actor.call.remote(function, argument)] = member

    def _rest(self, member: _Member) -> None:
        member.idle_since = time.monotonic()
        if member.holds_a_cpu and self._to_vacate[member.node] > 0:
            self._to_vacate[member.node] -= 1
            ray.kill(member.actor)
            return
        (self._unfit if member.node in self._faulty_nodes else self._idle).append(member)

    def _receive(self, ref: Any) -> Done | None:
        member = self.calls.pop(ref)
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
            self._display.warn(f"A worker on {node_name(member.node)} gets no work: {self._cause}.")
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
        working = {member.node for member in self._members()}
        if node in self._faulty_nodes or not working - self._faulty_nodes - {node, ""}:
            return
        self._faulty_nodes.add(node)
        self._cause = f"node {node_name(node)} fails trials that another node plays ({fault})"
        self._display.warn(f"Left out: {self._cause}. Its trials go to other nodes.")
        self._unfit += [member for member in self._idle if member.node == node]
        self._idle = [member for member in self._idle if member.node != node]
