"""What a worker does: compute offers (ranges of a point's trials), and pack the results for storing.

A shard is the result of one range of trials. The driver cannot know what a trial costs, so a task has a time
limit rather than a size. The worker computes its offers in growing chunks until the time is up, and the
driver offers the remaining trials again.
"""

import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from minesweep.base.errors import InputError, MinesweepError, OutageError
from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep.model.tally import Shard, Tally, Totals, add_tallies
from minesweep.players.own import pool
from minesweep.players.own.log import Log
from minesweep.players.own.opened import Digests
from minesweep.players.player import Own
from minesweep.runs.execute.packing import Chunk, Packer, ShardMaker
from minesweep.runs.store.packs import Packed
from minesweep_engine.game.rules import UnsoundError

_GROWTH = 8  # a chunk is at most this many times the last, in case the first trials were cheap by luck
_LARGEST_CHUNK_WITH_ROWS = 1 << 15


class Offer(NamedTuple):
    point: Point
    start: int
    stop: int
    keep_rows: bool
    first_chunk: int
    in_contest: bool = False  # then the scheduler needs the shard's scores


class Task(NamedTuple):
    kind: str
    offers: list[Offer]
    seconds: float


class Progress(NamedTuple):
    """The outcome of one offer. `shard` sums the trials that were finished, in the fields the scheduler
    reads.
    """

    shard: Shard | None
    seconds: float
    raised: "Raised | None" = None
    log: Log | None = None  # a user's solver's answers, if a fault may call for going on from them


class Raised(NamedTuple):
    start: int
    stop: int
    trace: str
    fatal: bool = False
    refused: bool = False  # the point was bad input, which only computing could show
    lasting: bool = False  # trying again at once is no use

    @property
    def cause(self) -> str:
        return self.trace.strip().rpartition("\n")[2]


class TaskResult(NamedTuple):
    packs: list[Packed]
    progress: list[Progress]  # one for each offer that was begun
    opened: Sequence[Digests] = ()  # per begun offer: the files that the user's code opened during play


def compute(task: Task) -> TaskResult:
    deadline = time.monotonic() + task.seconds
    progress: list[Progress] = []
    packer = Packer(task.kind)
    for offer in task.offers:
        if offer.point.measure and not progress:  # starting its process is no trial's cost
            with suppress(Exception):  # the trials will meet the same error
                KINDS[task.kind].compute(offer.point, offer.start, offer.start)
        began = time.monotonic()
        if progress and (began >= deadline or packer.is_full):
            break
        shards = ShardMaker(offer.point, offer.in_contest, packer)
        raised = _compute_offer(offer, deadline, shards)
        progress.append(Progress(shards.finish(), time.monotonic() - began, raised, _log_of(offer)))
    if not any(each.raised or (each.log and each.log.faults) for each in progress):
        progress = [each._replace(log=None) for each in progress]
    codes = (offer.point.own_code for offer in task.offers[: len(progress)])
    opened = [pool.opened_by(code).digests if code else {} for code in codes]
    return TaskResult(packer.finish(), progress, opened)


def _log_of(offer: Offer) -> Log | None:
    return offer.point.player.log if isinstance(offer.point.player, Own) else None


def _compute_offer(offer: Offer, deadline: float, shards: ShardMaker) -> Raised | None:
    kind = KINDS[offer.point.kind]
    tally: Tally = {}
    least = offer.point.player.batch if offer.point.player else 1
    at, size = offer.start, max(least, offer.first_chunk)
    while at < offer.stop and size >= least and not shards.packer.is_full:
        size = min(size, offer.stop - at, max(least, _LARGEST_CHUNK_WITH_ROWS) if kind.trial_table else size)
        before = time.monotonic()
        try:
            computed = kind.compute(offer.point, at, at + size)
        except Exception as error:
            trace = str(error) if isinstance(error, MinesweepError) else traceback.format_exc()
            sorts = (isinstance(error, sort) for sort in (UnsoundError, InputError, OutageError))
            return Raised(at, at + size, trace, *sorts)
        shards.add(Chunk(at, at + size, computed if offer.keep_rows else computed._replace(rows=None)))
        at += size
        if kind.excess(Totals(tally=(tally := add_tallies(tally, computed.tally)))):
            break
        now = time.monotonic()
        size = int(size * min(_GROWTH, (deadline - now) / max(now - before, 1e-6)))
    return None
