"""The positions that a dataset holds: the stored rows, less those that only the whole run rules out."""

import hashlib
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from minesweep.boards.identity import split_of
from minesweep.model.point import Point
from minesweep.model.topic import Audit, Stored


def distinct_positions(stored: Stored, the_others: bool = False) -> Iterator[tuple[Point, pa.Table]]:
    """Rows without their point's columns, in order of point, trial and move, about a shard at a time.

    A view is kept where it first comes up, and a board of the run's `boards` suite gives no position.
    `the_others` gives the rows that are left out. Memory holds one hash for each position and board.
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


def audit_splits(audit: Audit) -> None:
    """The summary's counts are from before repeats were dropped, so the splits' promises are checked."""
    suite = {board for _, rows in audit.pieces("boards") for board in rows["layout_id"].to_pylist()}
    views: set[int] = set()
    counts: Counter[str] = Counter()
    for split, path in audit.splits("positions").items():
        for point, rows in audit.pieces("positions", split):
            counts[point.id] += len(rows)
            audit.findings.checked["positions in their right split, and distinct"] += len(rows)
            for row in rows.select(["trial", "move", "view", "layout_id"]).to_pylist():
                place = f"{path}, {point}, trial {row['trial']}, move {row['move']}"
                if split_of(row["layout_id"]) != split or row["layout_id"] in suite:
                    audit.findings.fail(f"{place}: its board does not belong in {split}")
                if hash(row["view"]) in views:
                    audit.findings.fail(f"{place}: its view occurs twice")
                views.add(hash(row["view"]))
    audit.replay("positions", counts)
