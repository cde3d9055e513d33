"""Filtering stored positions for a dataset: no repeated view, and no layout from the `boards` table."""

import hashlib
from collections.abc import Iterator

import pyarrow as pa

from minesweep.model.point import Point
from minesweep.model.topic import Stored


def distinct_positions(stored: Stored, the_others: bool = False) -> Iterator[tuple[Point, pa.Table]]:
    """Yield the positions to publish, a stored batch of rows at a time, by point, trial and move.

    Keep only the first occurrence of each view, and drop positions whose layout is in the run's `boards`
    table. With `the_others`, yield the dropped rows instead. Memory holds one hash per position and board.
    """
    suite: set[str] = set()
    for _, rows in stored.shards_with_rows("boards"):
        suite.update(rows["layout_id"].to_pylist() if rows else ())
    seen: set[bytes] = set()
    for shard, rows in stored.shards_with_rows("positions"):
        if not rows:
            continue
        kept = []
        for view, layout_id in zip(rows["view"].to_pylist(), rows["layout_id"].to_pylist(), strict=True):
            key = hashlib.blake2b(view.encode(), digest_size=12).digest()
            kept.append(layout_id not in suite and key not in seen)
            if kept[-1]:
                seen.add(key)
        if chosen := rows.filter([is_kept != the_others for is_kept in kept]):
            yield shard.point, chosen
