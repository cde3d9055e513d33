"""What a worker does: compute offers (ranges of a point's trials), and pack the results for storing.

A shard is the result of one range of trials. The driver cannot know what a trial costs, so a task has a time
limit rather than a size. The worker computes its offers in growing chunks until the time is up, and the
driver offers the remaining trials again.
"""

import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
from more_itertools import constrained_batches

from minesweep.base.blocks import BlockSums
from minesweep.base.errors import InputError, MinesweepError, OutageError
from minesweep.kinds import KINDS
from minesweep.model.kind import Computed
from minesweep.model.point import Point
from minesweep.model.tally import Shard, Tally, Totals, add_tallies
from minesweep.players.own import pool
from minesweep.players.own.log import Log
from minesweep.players.own.opened import Digests
from minesweep.players.player import Own
from minesweep.runs.store.packs import Packed, ShardWithRows, in_order, pack
from minesweep_engine.game.rules import UnsoundError

_GROWTH = 8  # a chunk is at most this many times the last, in case the first trials were cheap by luck
MOST_ROW_BYTES = 64 << 20  # of a task, in memory: a million games, whose pack is too large to need merging
_SHARD_ROW_BYTES = 4 << 20  # a shard is read whole, so a long offer is stored as several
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
    packed: Packed | None
    progress: list[Progress]  # one for each offer that was begun
    opened: Sequence[Digests] = ()  # per begun offer: the files that the user's code opened during play


class _Chunk(NamedTuple):
    start: int
    stop: int
    computed: Computed

    @property
    def row_bytes(self) -> int:
        return self.computed.rows.nbytes if self.computed.rows else 0


def compute(task: Task) -> TaskResult:
    deadline = time.monotonic() + task.seconds
    progress: list[Progress] = []
    items: list[ShardWithRows] = []
    room = MOST_ROW_BYTES
    for offer in task.offers:
        if offer.point.measure and not progress:  # starting its process is no trial's cost
            with suppress(Exception):  # the trials will meet the same error
                KINDS[task.kind].compute(offer.point, offer.start, offer.start)
        began = time.monotonic()
        if progress and (began >= deadline or room <= 0):
            break
        clock = pool.cpu_seconds if offer.point.own_code else time.thread_time
        cpu_before = clock()
        chunks, raised = _compute_offer(offer, deadline, room)
        cost = max(0.0, clock() - cpu_before) / (chunks[-1].stop - offer.start) if chunks else 0.0
        brief = _brief(offer, chunks, cost) if chunks else None
        progress.append(Progress(brief, time.monotonic() - began, raised, _log_of(offer)))
        items += (_join(offer.point, run, cost) for run in _in_shards(chunks))
        room -= sum(chunk.row_bytes for chunk in chunks)
    if not any(each.raised or (each.log and each.log.faults) for each in progress):
        progress = [each._replace(log=None) for each in progress]
    codes = (offer.point.own_code for offer in task.offers[: len(progress)])
    opened = [pool.opened_by(code).digests if code else {} for code in codes]
    return TaskResult(pack(task.kind, sorted(items, key=in_order)) if items else None, progress, opened)


def _log_of(offer: Offer) -> Log | None:
    return offer.point.player.log if isinstance(offer.point.player, Own) else None


def _compute_offer(offer: Offer, deadline: float, room: int) -> tuple[list[_Chunk], Raised | None]:
    kind = KINDS[offer.point.kind]
    chunks: list[_Chunk] = []
    tally: Tally = {}
    least = offer.point.player.batch if offer.point.player else 1
    at, size = offer.start, max(least, offer.first_chunk)
    while at < offer.stop and size >= least and room > 0:
        size = min(size, offer.stop - at, max(least, _LARGEST_CHUNK_WITH_ROWS) if kind.trial_table else size)
        before = time.monotonic()
        try:
            computed = kind.compute(offer.point, at, at + size)
        except Exception as error:
            trace = str(error) if isinstance(error, MinesweepError) else traceback.format_exc()
            sorts = (isinstance(error, sort) for sort in (UnsoundError, InputError, OutageError))
            return chunks, Raised(at, at + size, trace, *sorts)
        kept = computed if offer.keep_rows else computed._replace(rows=None)
        chunks.append(_Chunk(at, at + size, kept))
        room -= chunks[-1].row_bytes
        at += size
        if kind.excess(Totals(tally=(tally := add_tallies(tally, computed.tally)))):
            break
        now = time.monotonic()
        size = int(size * min(_GROWTH, (deadline - now) / max(now - before, 1e-6)))
    return chunks, None


def _in_shards(chunks: list[_Chunk]) -> Iterator[Sequence[_Chunk]]:
    return constrained_batches(chunks, _SHARD_ROW_BYTES, get_len=lambda chunk: chunk.row_bytes, strict=False)


def _brief(offer: Offer, chunks: list[_Chunk], cost: float) -> Shard:
    """Sum up an offer's chunks as one shard, with only what the scheduler reads."""
    unread: dict[str, Any] = {"won": None} | ({} if offer.in_contest else {"scores": None})
    light = [chunk._replace(computed=chunk.computed._replace(**unread)) for chunk in chunks]
    return _join(replace(offer.point, player=None, measure=None), light, cost)[0]


def _join(point: Point, chunks: Sequence[_Chunk], cost: float) -> ShardWithRows:
    """Join consecutive chunks into a shard and its rows. `cost` is the CPU-seconds of one trial."""
    start, stop, results = chunks[0].start, chunks[-1].stop, [chunk.computed for chunk in chunks]
    rows = None if results[0].rows is None else pa.concat_tables([each.rows for each in results])
    won = scores = None
    if results[0].won is not None:
        bits = sum(int.from_bytes(at.computed.won or b"", "little") << (at.start - start) for at in chunks)
        won = bits.to_bytes((stop - start + 7) // 8, "little")
    if results[0].scores is not None:
        sums = BlockSums()
        for chunk in chunks:
            sums.add(chunk.start, chunk.stop, chunk.computed.scores or b"")
        scores = sums.encode(start, stop)
    tally = reduce(add_tallies, (each.tally for each in results))
    first_error = next((each.first_error for each in results if each.first_error), None)
    count, seconds = None if rows is None else len(rows), cost * (stop - start)
    return Shard(point, start, stop, tally, seconds, count, won, first_error, scores), rows
