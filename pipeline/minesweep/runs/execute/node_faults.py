"""Telling a node's fault, such as a file that it lacks, from a solver's own error.

A result with errors is held back. The first time that a sort of error appears, every node plays those
trials again, the driver's included. The node that reported it is at fault if another node fails only
some of the trials that it fails, or none. Otherwise the errors are the solver's, and are stored.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from minesweep.base.ranges import Ranges
from minesweep.base.wording import printable
from minesweep.runs.execute.pool import Done
from minesweep.runs.execute.readiness import prove
from minesweep.runs.execute.tasks import Offer, Outcome, Task, compute

# What differs between errors of one sort: all from the first colon, but for a closing "(file.py:12)".
_PARTICULARS = re.compile(r":.*?(?= \(\S+:\d+\)$|$)")


class Verdict(NamedTuple):
    node: str
    done: Done
    fault: str | None  # the error, if it is the node's


@dataclass
class _Replay:
    """The same trials on every node."""

    task: Task
    message: str
    pending: dict[Any, str] = field(default_factory=dict)  # the node of each call
    failed: dict[str, Ranges | None] = field(default_factory=dict)  # by node; None if it gave no answer

    def collect(self) -> None:
        for ref in ray.wait(list(self.pending), num_returns=len(self.pending), timeout=0)[0]:
            node = self.pending.pop(ref)
            try:
                self.failed[node] = ray.get(ref)
            except RayError:
                self.failed[node] = None

    def blames(self, node: str) -> bool:
        own, answers = self.failed[node], [each for each in self.failed.values() if each is not None]
        if own is None:
            return not all(answers)
        return any((other & own).count == other.count < own.count for other in answers)


class CrossCheck:
    def __init__(self, parts: Sequence[str]) -> None:
        self.nodes: Collection[str] = ()  # those alive, which the pool keeps up to date
        self._parts = parts
        self._failing_trials = ray.remote(num_cpus=0, max_retries=0)(failing_trials)
        self._replays: dict[tuple[str, str], _Replay] = {}  # by solver and sort of error
        self._held: list[tuple[str, Done, list[_Replay]]] = []

    def holds(self, node: str, done: Done) -> bool:
        """Whether this result has to wait for a verdict."""
        nodes = {node, *self.nodes}
        if len(nodes) == 1 or not isinstance(done.result, Outcome):
            return False
        replays = {}
        for offer, message in _errors(done.ticket, done.result):
            sort = offer.point.columns.get("solver", offer.point.kind), _PARTICULARS.sub("", message, count=1)
            first = _Replay(Task(done.ticket.kind, [offer], inf), message)
            replays[sort] = self._replays.setdefault(sort, first)
        for replay in replays.values():
            for each in nodes.difference(replay.failed, replay.pending.values()):
                there = NodeAffinitySchedulingStrategy(each, soft=False)
                call = self._failing_trials.options(scheduling_strategy=there)
                replay.pending[call.remote(self._parts, replay.task)] = each
        if replays:
            self._held.append((node, done, list(replays.values())))
        return bool(replays)

    def verdicts(self) -> Iterator[Verdict]:
        for replay in self._replays.values():
            if replay.pending:
                replay.collect()
        held, self._held = self._held, []
        for node, done, replays in held:
            if any(replay.pending for replay in replays):
                self._held.append((node, done, replays))
            else:
                faults = (printable(replay.message) for replay in replays if replay.blames(node))
                yield Verdict(node, done, next(faults, None))

    def close(self) -> None:
        for replay in self._replays.values():
            for ref in replay.pending:
                ray.cancel(ref, force=True)


def failing_trials(parts: Sequence[str], task: Task) -> Ranges:
    """Of a task with one offer. An exception fails all the trials that it cut off."""
    prove(parts)
    [offer], [progress] = task.offers, compute(task).progress
    cut_off = [(progress.raised.start, offer.stop)] if progress.raised else []
    return Ranges([*((trial, trial + 1) for trial in progress.errors), *cut_off])


def _errors(task: Task, outcome: Outcome) -> Iterator[tuple[Offer, str]]:
    """Each error's message, with an offer of the trials that were played around it."""
    for offer, progress in zip(task.offers, outcome.progress, strict=False):
        offer = offer._replace(keep_rows=False, first_chunk=1)
        if progress.shard:
            for message in dict.fromkeys(progress.errors.values()):
                yield offer._replace(stop=progress.shard.stop), message
        if (raised := progress.raised) and not raised.fatal:
            yield offer._replace(start=raised.start, stop=raised.stop), raised.cause
