"""Telling a cluster node's fault, such as a missing file, from a solver's own error.

A task's result is held back if an error ended a game or stopped the task. Other nodes are then asked to
continue those games from the same positions, so no game starts afresh. The driver's node is asked first,
since the user's files are there. If the error does not recur, the first node is to blame.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from minesweep.base.wording import printable
from minesweep.players.own.log import Log
from minesweep.players.player import Own
from minesweep.runs.execute.pool import Done
from minesweep.runs.execute.readiness import prove
from minesweep.runs.execute.tasks import Offer, Progress, Task, TaskResult, compute
from minesweep.runs.execute.worker import IDLE_SECONDS, Worker

MOST_OPINIONS = 2  # how many other nodes may be asked to recheck a result
_MOST_CHECKERS = 2  # actors per node. They are reused, since starting one takes longer than a check


class CheckedResult(NamedTuple):
    node: str  # the node that first reported the faults
    done: Done
    mended: list[str]  # those of its faults that another node did not have


@dataclass
class _Case:
    node: str
    done: Done
    faults: list[str]  # as first reported
    to_ask: list[str]
    checker: Any = None


class CrossCheck:
    def __init__(self, parts: Sequence[str]) -> None:
        self.nodes: Collection[str] = ()  # those alive and not left out, which the pool keeps up to date
        self.lent: Mapping[str, Any] = {}  # by node, a worker to ask where a new one would lack its GPU
        self._parts, self._drivers_node = parts, ray.get_runtime_context().get_node_id()
        self._actor = ray.remote(num_cpus=0)(Worker)
        self._checkers: defaultdict[str, list[Any]] = defaultdict(list)  # by node
        self._last_busy = 0.0
        self._cases: dict[Any, _Case] = {}  # by the call that each waits for

    def holds(self, node: str, done: Done) -> bool:
        """Start rechecking a result on another node, if it has a fault and there is another node.

        Return True if so: the result then comes back later, from `rulings`.
        """
        others = sorted(set(self.nodes) - {node}, key=lambda each: each != self._drivers_node)
        if held := bool(others and isinstance(done.result, TaskResult) and _faults(done.result)):
            self._ask(_Case(node, done, _faults(done.result), others[:MOST_OPINIONS]))
        return held

    def rulings(self) -> Iterator[CheckedResult]:
        if not self._cases:
            if time.monotonic() > self._last_busy + IDLE_SECONDS:
                self.close()
            return
        self._last_busy = time.monotonic()
        for call in ray.wait(list(self._cases), num_returns=len(self._cases), timeout=0)[0]:
            case = self._cases.pop(call)
            try:
                outcome = ray.get(call)
            except RayError:
                outcome = case.done.result
                for checkers in self._checkers.values():  # it may have died, so the next case gets a new one
                    checkers[:] = [each for each in checkers if each is not case.checker]
            if _has_raised(case.done.result) or not _has_raised(outcome):
                case.done = case.done._replace(result=outcome)
            left = _faults(case.done.result)
            if left and case.to_ask:
                self._ask(case)
            else:
                yield CheckedResult(
                    case.node, case.done, [printable(at) for at in case.faults if at not in left]
                )

    def close(self) -> None:
        while self._checkers:
            for checker in self._checkers.popitem()[1]:
                ray.kill(checker)

    def _ask(self, case: _Case) -> None:
        task: Task = case.done.ticket
        offers = list(map(_resumed, task.offers, case.done.result.progress))
        case.checker = self._checker_on(case.to_ask.pop(0))
        call = case.checker.call.remote(partial(go_on, self._parts), Task(task.kind, offers, inf))
        self._cases[call] = case

    def _checker_on(self, node: str) -> Any:
        if node in self.lent:
            return self.lent[node]
        checkers, cases = self._checkers[node], Counter(id(case.checker) for case in self._cases.values())
        if len(checkers) < _MOST_CHECKERS and all(cases[id(checker)] for checker in checkers):
            there = NodeAffinitySchedulingStrategy(node, soft=False)
            checkers.append(self._actor.options(scheduling_strategy=there).remote())
        return min(checkers, key=lambda checker: cases[id(checker)])


def go_on(parts: Sequence[str], task: Task) -> TaskResult:
    prove(parts)
    return compute(task)


def _resumed(offer: Offer, progress: Progress) -> Offer:
    """Make an offer that repeats the trials a worker reached, reusing the solver's logged answers."""
    stop = progress.raised.stop if progress.raised else progress.shard.stop if progress.shard else offer.stop
    point = offer.point
    if isinstance(point.player, Own) and progress.log:
        point = replace(point, player=replace(point.player, log=Log(progress.log.games, progress.log.folder)))
    return offer._replace(point=point, stop=stop)


def _faults(outcome: TaskResult) -> list[str]:
    raised = (each.raised for each in outcome.progress if each.raised)
    stops = [each.cause for each in raised if not (each.fatal or each.refused)]
    return stops + [fault for each in outcome.progress if each.log for fault in each.log.faults.values()]


def _has_raised(outcome: TaskResult) -> bool:
    return any(each.raised for each in outcome.progress)
