"""Turning what a worker computes into the bytes that the driver files.

Trials are computed in chunks. Chunks are joined into shards, and shards are encoded as packs. All of this
happens as the task goes on, so a long task does not hold all its rows in memory.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import pyarrow as pa

from minesweep.base.blocks import BlockSums
from minesweep.model.kind import Computed
from minesweep.model.point import Point
from minesweep.model.tally import Shard, add_tallies
from minesweep.players.own import pool
from minesweep.runs.store.packs import Packed, ShardWithRows, in_order, pack

_SHARD_ROW_BYTES = 3 << 20  # a shard is read whole, so it ends once its rows pass this size
PACK_ROW_BYTES = 64 << 20  # in memory: a million games, whose pack is too large to need merging
MOST_TASK_BYTES = 32 << 20  # of a task's packs, which reach the driver together


class Chunk(NamedTuple):
    start: int
    stop: int
    computed: Computed

    @property
    def row_bytes(self) -> int:
        return self.computed.rows.nbytes if self.computed.rows else 0


class Packer:
    """Encodes a task's shards, as a new pack whenever their rows fill one."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._packs: list[Packed] = []
        self._waiting: list[ShardWithRows] = []
        self._waiting_bytes = 0

    @property
    def is_full(self) -> bool:
        return sum(len(each.rows.data) for each in self._packs if each.rows) >= MOST_TASK_BYTES

    def add(self, shard: Shard, rows: pa.Table | None) -> None:
        self._waiting.append((shard, rows))
        self._waiting_bytes += rows.nbytes if rows else 0
        if self._waiting_bytes >= PACK_ROW_BYTES:
            self._encode()

    def finish(self) -> list[Packed]:
        if self._waiting:
            self._encode()
        return self._packs

    def _encode(self) -> None:
        self._packs.append(pack(self._kind, sorted(self._waiting, key=in_order)))
        self._waiting, self._waiting_bytes = [], 0


class ShardMaker:
    """Joins one point's consecutive chunks into shards as they come, and hands each shard to the packer."""

    def __init__(self, point: Point, keeps_scores: bool, packer: Packer) -> None:
        """Start the CPU clock. `keeps_scores` says whether the scheduler needs the games' scores."""
        self._point, self.packer = point, packer
        self._keeps_scores = keeps_scores
        self._chunks: list[Chunk] = []  # those that are in no shard yet
        self._shards: list[Shard] = []
        self._clock = pool.cpu_seconds if point.own_code else time.thread_time
        self._cpu_before = self._clock()

    def add(self, chunk: Chunk) -> None:
        self._chunks.append(chunk)
        if sum(each.row_bytes for each in self._chunks) >= _SHARD_ROW_BYTES:
            self._end_shard()
            self._cpu_before = self._clock()

    def finish(self) -> Shard | None:
        """End the last shard, and sum up all of them as one, with only what the scheduler reads."""
        if self._chunks:
            self._end_shard()
        if not self._shards:
            return None
        point = replace(self._point, player=None, measure=None)
        seconds = sum(shard.cpu_seconds for shard in self._shards)
        brief, _ = _join(point, list(map(self._for_the_scheduler, self._shards)), seconds)
        counts = [shard.rows for shard in self._shards if shard.rows is not None]
        return replace(brief, rows=sum(counts) if counts else None)

    def _end_shard(self) -> None:
        shard, rows = _join(self._point, self._chunks, max(0.0, self._clock() - self._cpu_before))
        self.packer.add(shard, rows)
        self._shards.append(shard)
        self._chunks = []

    def _for_the_scheduler(self, shard: Shard) -> Chunk:
        scores = shard.scores if self._keeps_scores else None
        return Chunk(
            shard.start, shard.stop, Computed(shard.tally, first_error=shard.first_error, scores=scores)
        )


def _join(point: Point, chunks: Sequence[Chunk], cpu_seconds: float) -> ShardWithRows:
    """Join consecutive chunks into a shard and its rows."""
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
    count = None if rows is None else len(rows)
    return Shard(point, start, stop, tally, cpu_seconds, count, won, first_error, scores), rows
