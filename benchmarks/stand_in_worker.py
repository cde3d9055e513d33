"""Lets a few workers load a driver as a thousand would: their results have real sizes, and cost little.

The files that come of it are not fit to read. This is a module of its own so that Ray sends it by name.
"""

import secrets
import time
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import pyarrow as pa

from minesweep.model.tally import Shard
from minesweep.runs.execute.packing import MOST_TASK_BYTES, PACK_ROW_BYTES
from minesweep.runs.execute.tasks import Progress, Task, TaskResult
from minesweep.runs.store.manifest import Content
from minesweep.runs.store.packs import Packed


class OneSecond(NamedTuple):
    """What a second of real games came to."""

    shard: Shard
    shard_bytes: int
    row_bytes: int
    row_bytes_in_memory: float

    def length_of_task(self, seconds: float) -> float:
        """Less than was asked for, if the worker runs out of room for rows."""
        return min(seconds, MOST_TASK_BYTES / max(self.row_bytes, 1))


def hand_in(real: OneSecond, pace: float, task: Task) -> TaskResult:
    """Claims to have played the offer, and takes `pace` times as long as that would."""
    [offer], rate = task.offers, real.shard.stop
    games = min(offer.stop - offer.start, int(real.length_of_task(task.seconds) * rate))
    seconds = games / rate
    time.sleep(seconds * pace)
    count = max(1, ceil(seconds * real.row_bytes_in_memory / PACK_ROW_BYTES))
    each = seconds / count
    packs = [_packed(task.kind, each * real.shard_bytes, each * real.row_bytes) for _ in range(count)]
    return TaskResult(
        packs, [Progress(replace(real.shard, start=offer.start, stop=offer.start + games), seconds)]
    )


def join(packs: list[Packed]) -> Packed:
    """As large as a merge, or a little larger."""
    row_bytes = sum(len(pack.rows.data) for pack in packs if pack.rows)
    return _packed(packs[0].kind, sum(len(pack.shards.data) for pack in packs), row_bytes)


def compiled(parts: list[str]) -> float:
    """In place of compiling an engine that is not used."""
    return 1.0


def ready(parts: list[str]) -> dict[str, str]:
    """In place of proving an engine that is not used."""
    return {}


def _packed(kind: str, shard_bytes: float, row_bytes: float) -> Packed:
    shards, rows = (
        Content(pa.py_buffer(bytes(int(size))), secrets.token_hex(32)) for size in (shard_bytes, row_bytes)
    )
    return Packed(kind, shards, rows if row_bytes else None)
