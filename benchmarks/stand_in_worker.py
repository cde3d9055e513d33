"""Lets two workers load a driver as hundreds would: their results have real sizes, and cost next to nothing.

The files that come of it are not fit to read. This is a module of its own so that Ray sends it by name.
"""

from dataclasses import replace
from functools import cache

import pyarrow as pa

from minesweep.model.point import Point
from minesweep.runs.execute.tasks import Offer, Outcome, Progress, Task, compute
from minesweep.runs.store.manifest import Content
from minesweep.runs.store.packs import Packed


def hand_in_again(games: int, task: Task) -> Outcome:
    """Plays one second's games once, and from then on claims that they are those asked for."""
    point, start, stop, keep_rows, _ = task.offers[0]
    packed, [progress] = _played(point.to_json(), games, keep_rows)
    stop = min(stop, start + games)
    distinct = _joined([packed.shards.data, str(start).encode()])
    shard = replace(progress.shard, start=start, stop=stop)
    return Outcome(packed._replace(shards=distinct), [Progress(shard, (stop - start) / games)])


def join(packs: list[Packed]) -> Packed:
    """As large as a merge, or a little larger."""
    rows = _joined([pack.rows.data for pack in packs]) if packs[0].rows else None
    return Packed(packs[0].kind, _joined([pack.shards.data for pack in packs]), rows)


def _joined(pieces: list[pa.Buffer | bytes]) -> Content:
    return Content.of(pa.py_buffer(b"".join(pieces)))


@cache
def _played(point: str, games: int, keep_rows: bool) -> Outcome:
    offer = Offer(Point.from_json(point).runnable(), 0, games, keep_rows, first_chunk=games)
    return compute(Task("games", [offer], seconds=60))
