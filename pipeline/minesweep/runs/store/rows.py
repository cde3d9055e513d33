"""Reading per-trial rows a shard at a time, from files that are sorted by point id and trial."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import DamageError
from minesweep.kinds import KINDS
from minesweep.model.table import conform, id_column
from minesweep.model.tally import Shard

Source: TypeAlias = Path | pa.Buffer
_Key = tuple[str, int]  # a point id and a trial
_BATCH_VALUES = 1 << 19  # read at once: some 18,000 games, or a few hundred positions with their grids


class Rows:
    """A reader of one kind's rows, which must be asked for in order of point id and trial.

    Each of `streams` is a sorted series of files: a pack's one file, or the parts of a dataset's split.
    Given a `point_id`, the row groups that cannot hold it are never read.
    """

    def __init__(self, kind: str, streams: Iterable[Iterable[Source]], point_id: str | None = None) -> None:
        self._kind = KINDS[kind]
        self._streams = [_Stream(_batches(files, self._kind.trial_schema, point_id)) for files in streams]

    def of(self, shard: Shard) -> pa.Table | None:
        """Read a shard's rows, or return None if it has none."""
        if not shard.rows:
            return None
        rows = self.between(shard.point.id, shard.start, shard.stop)
        if len(rows) != shard.rows:
            raise DamageError(
                f"the data is damaged: {shard.point} has {len(rows):,} rows for trials {shard.start} to "
                f"{shard.stop - 1}, and its record says {shard.rows:,}."
            )
        return rows

    def between(self, point_id: str, start: int, stop: int) -> pa.Table:
        schema, table = self._kind.trial_schema, self._kind.trial_table
        found = (
            each for stream in self._streams for each in stream.take((point_id, start), (point_id, stop))
        )
        rows = pa.concat_tables([conform(pa.table(each), schema) for each in found] or [schema.empty_table()])
        if table and len(self._streams) > 1:
            return rows.sort_by([(key, "ascending") for key in table.keys[1:]])
        return rows


class _Stream:
    def __init__(self, batches: Iterator[pa.RecordBatch]) -> None:
        self._batches = batches
        self._left: pa.RecordBatch | None = None  # read, and not yet handed out

    def take(self, first: _Key, stop: _Key) -> Iterator[pa.RecordBatch]:
        """Yield the rows from `first` up to `stop`, and discard earlier ones."""
        while batch := self._left or next(self._batches, None):
            low, high = _rows_before(batch, first), _rows_before(batch, stop)
            self._left = batch.slice(high) or None
            if low < high:
                yield batch.slice(low, high - low)
            if self._left:
                return


def _rows_before(batch: pa.RecordBatch, key: _Key) -> int:
    points, trials = batch[id_column(batch.schema.names)], batch["trial"]

    def key_of(row: int) -> _Key:
        return points[row].as_py(), trials[row].as_py()

    if key <= key_of(0):
        return 0
    return len(batch) if key_of(-1) < key else bisect_left(range(len(batch)), key, key=key_of)


def open_parquet(source: Source) -> pq.ParquetFile:
    readable = source if isinstance(source, Path) else pa.BufferReader(source)
    return pq.ParquetFile(readable, read_dictionary=["point_id"])


def _batches(files: Iterable[Source], schema: pa.Schema, point_id: str | None) -> Iterator[pa.RecordBatch]:
    for source in files:
        with open_parquet(source) as file:
            key = id_column(file.schema.names)
            for group in range(file.num_row_groups):  # one at a time, or Arrow reads ahead through them all
                stored = file.metadata.row_group(group)
                ids = stored.column(file.schema.names.index(key)).statistics
                if not (point_id and ids and ids.has_min_max) or ids.min <= point_id <= ids.max:
                    values = sum(stored.column(at).num_values for at in range(stored.num_columns))
                    size = max(_BATCH_VALUES * stored.num_rows // max(values, 1), 1)
                    yield from file.iter_batches(size, [group], [key, *schema.names], use_threads=False)
