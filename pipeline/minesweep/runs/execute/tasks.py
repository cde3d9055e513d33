"""What a worker does: turn offers (ranges of a point's trials) into packed shards.

The driver cannot know what a point costs, so a task has a time limit rather than a size. The worker
goes through its offers in growing chunks until the time is up, and the driver offers the rest again.
"""

import time
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from minesweep.base.blocks import BlockSums
from minesweep.base.errors import InputError, MinesweepError, OutageError
from minesweep.kinds import KINDS
from minesweep.model.kind import Computed
from minesweep.model.point import Point
from minesweep.model.tally import Shard, Tally, Totals, add_tallies
from minesweep.players.own import pool
from minesweep.players.own.log import Log
from minesweep.players.player import Own
from minesweep.runs.store.packs import Packed, ShardWithRows, in_order, pack
from minesweep_engine.game.rules import UnsoundError

_GROWTH = 8  # a chunk is at most this many times the last, in case the first trials were cheap by luck
_MOST_ROW_BYTES = 48 << 20  # in memory: some 800,000 games
_ROW_BYTES_A_SECOND = 6 << 20  # a shard is read whole, so only a large pool's long tasks make large ones
_LARGEST_CHUNK_WITH_ROWS = 1 << 18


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
    """What came of an offer. The shard covers its first trials, less what the scheduler does not read."""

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
    packed: Packed | None
    progress: list[Progress]  # one for each offer that was begun


def room_for_rows(seconds: float) -> int:
    """Give the bytes of rows in memory at which a task of this length ends early."""
    return int(min(_MOST_ROW_BYTES, _ROW_BYTES_A_SECOND * max(1.0, seconds)))


def compute(task: Task) -> TaskResult:
    deadline = time.monotonic() + task.seconds
    progress: list[Progress] = []
    items: list[ShardWithRows] = []
    room = room_for_rows(task.seconds)
    for offer in task.offers:
        if offer.point.measure and not progress:  # starting its process is no trial's cost
            with suppress(Exception):  # the trials will meet the same error
                KINDS[task.kind].compute(offer.point, offer.start, offer.start)
        began = time.monotonic()
        if progress and (began >= deadline or room <= 0):
            break
        item, raised = _compute_offer(offer, deadline, room)
        brief = item and replace(item[0], point=replace(offer.point, player=None, measure=None), won=None)
        brief = brief and replace(brief, scores=brief.scores if offer.in_contest else None)
        progress.append(Progress(brief, time.monotonic() - began, raised, _log_of(offer)))
        if item:
            items.append(item)
            room -= item[1].nbytes if item[1] else 0
    if not any(each.raised or (each.log and each.log.faults) for each in progress):
        progress = [each._replace(log=None) for each in progress]
    return TaskResult(pack(task.kind, sorted(items, key=in_order)) if items else None, progress)


def _log_of(offer: Offer) -> Log | None:
    return offer.point.player.log if isinstance(offer.point.player, Own) else None


def _compute_offer(offer: Offer, deadline: float, room: int) -> tuple[ShardWithRows | None, Raised | None]:
    kind = KINDS[offer.point.kind]
    clock = pool.cpu_seconds if offer.point.own_code else time.process_time
    chunks: list[tuple[int, Computed]] = []
    tally: Tally = {}
    least = offer.point.player.batch if offer.point.player else 1
    at, size, began, raised = offer.start, max(least, offer.first_chunk), clock(), None
    while at < offer.stop and size >= least and room > 0:
        size = min(size, offer.stop - at, _LARGEST_CHUNK_WITH_ROWS if kind.trial_table else size)
        before = time.monotonic()
        try:
            computed = kind.compute(offer.point, at, at + size)
        except Exception as error:
            trace = str(error) if isinstance(error, MinesweepError) else traceback.format_exc()
            sorts = (isinstance(error, sort) for sort in (UnsoundError, InputError, OutageError))
            raised = Raised(at, at + size, trace, *sorts)
            break
        chunks.append((at - offer.start, computed if offer.keep_rows else computed._replace(rows=None)))
        room -= computed.rows.nbytes if offer.keep_rows and computed.rows else 0
        at += size
        if kind.excess(Totals(tally=(tally := add_tallies(tally, computed.tally)))):
            break
        now = time.monotonic()
        size = int(size * min(_GROWTH, (deadline - now) / max(now - before, 1e-6)))
    return _join(offer, at, chunks, max(0.0, clock() - began)) if chunks else None, raised


def _join(offer: Offer, stop: int, chunks: list[tuple[int, Computed]], seconds: float) -> ShardWithRows:
    results = [computed for _, computed in chunks]
    rows = None if results[0].rows is None else pa.concat_tables([each.rows for each in results])
    won = scores = None
    if results[0].won is not None:
        bits = sum(int.from_bytes(each.won or b"", "little") << offset for offset, each in chunks)
        won = bits.to_bytes((stop - offer.start + 7) // 8, "little")
    if results[0].scores is not None:
        sums, starts = BlockSums(), [offer.start + offset for offset, _ in chunks]
        for (first, last), each in zip(pairwise([*starts, stop]), results, strict=True):
            sums.add(first, last, each.scores or b"")
        scores = sums.encode(offer.start, stop)
    tally = reduce(add_tallies, (each.tally for each in results))
    first_error = next((each.first_error for each in results if each.first_error), None)
    count = None if rows is None else len(rows)
    return Shard(offer.point, offer.start, stop, tally, seconds, count, won, first_error, scores), rows
