"""Merging the shards (ranges of trials) of one point that have per-trial rows.

Such shards can be compared trial by trial, and split at any trial.
"""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.dataset.merge.disagreement import disagreement
from minesweep.kinds import KINDS
from minesweep.model.findings import same_value
from minesweep.model.point import Point
from minesweep.model.table import Row
from minesweep.model.tally import Shard
from minesweep.runs.store.migrate import has_first_odds
from minesweep.runs.store.packs import ShardWithRows, shard_of


def pool_rows(offers: Mapping[str, Iterator[ShardWithRows]]) -> Iterator[tuple[str, Shard, pa.Table]]:
    """Yield (source name, shard, rows) so as to cover each trial in `offers` once, in order.

    `offers` maps each source's name to its shards. Raise `InputError` if two disagree about a trial.
    """
    cursors = [_Cursor(name, shards) for name, shards in offers.items()]
    while cursors := [cursor for cursor in cursors if cursor.has_more()]:
        start = min(cursor.at for cursor in cursors)
        stop = min(cursor.shard.stop if cursor.at == start else cursor.at for cursor in cursors)
        # A later release stores more of a trial, so the source that knows most is the one to keep.
        best, *others = sorted((each for each in cursors if each.at == start), key=lambda at: -at.shard.known)
        shard, rows = best.shard, best.take(stop)
        for other in others:
            theirs = other.take(stop)
            if has_first_odds(other.shard) == has_first_odds(shard):
                _compare(shard.point, best.name, rows, other.name, theirs)
        if (start, stop) != (shard.start, shard.stop):
            seconds = shard.cpu_seconds * (stop - start) / (shard.stop - shard.start)
            shard = shard_of(
                shard.point, start, stop, KINDS[shard.point.kind].from_rows(shard.point, rows), seconds
            )
        yield best.name, shard, rows


class _Cursor:
    """A reader of one source's shards of a point. `at` is the first trial that it has not handed out."""

    shard: Shard

    def __init__(self, name: str, shards: Iterator[ShardWithRows]) -> None:
        self.name, self._shards, self.at, self._stop = name, shards, 0, 0

    def has_more(self) -> bool:
        if self.at == self._stop and (item := next(self._shards, None)):
            self.shard, rows = item
            self._rows = rows or KINDS[self.shard.point.kind].trial_schema.empty_table()
            self.at, self._stop = self.shard.start, self.shard.stop
        return self.at < self._stop

    def take(self, stop: int) -> pa.Table:
        count = pc.sum(pc.less(self._rows["trial"], stop), min_count=0).as_py()
        rows, self._rows, self.at = self._rows.slice(0, count), self._rows.slice(count), stop
        return rows


def _compare(point: Point, name: str, rows: pa.Table, other_name: str, other_rows: pa.Table) -> None:
    table = KINDS[point.kind].trial_table
    assert table
    later = [column.name for column in table.columns if column.added_later]
    unknown = [at for at in later if any(each[at].null_count == len(each) for each in (rows, other_rows))]
    rows, other_rows = (_comparable(each.drop_columns(unknown)) for each in (rows, other_rows))
    if rows.equals(other_rows):
        return
    for row, other in zip_longest(rows.to_pylist(), other_rows.to_pylist(), fillvalue=Row()):
        # A column that was added later may have been stored for only some rows, as a review's `view` was.
        known = (
            at for at in rows.column_names if at not in later or None not in (row.get(at), other.get(at))
        )
        differing = [at for at in known if not _agree(row.get(at), other.get(at))]
        if differing:
            trial = min(each["trial"] for each in (row, other) if each)
            if "trial" in differing:
                counts = (each["trial"].to_pylist().count(trial) for each in (rows, other_rows))
                raise disagreement(
                    point,
                    f"trial {trial}",
                    "the number of rows",
                    *zip((name, other_name), counts, strict=True),
                )
            column = differing[0]
            raise disagreement(
                point, f"trial {trial}", column, (name, row[column]), (other_name, other[column])
            )


def _agree(one: object, other: object) -> bool:
    """Compare two values, allowing for rounding that differs between releases. NaN agrees with NaN."""
    return same_value(one, other) or repr(one) == repr(other)


def _comparable(rows: pa.Table) -> pa.Table:
    """Reduce each error to whether there was one, since datasets withhold the messages."""
    if "error" not in rows.column_names:
        return rows
    return rows.set_column(rows.column_names.index("error"), "error", rows["error"].is_valid())
