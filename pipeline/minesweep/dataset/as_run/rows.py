"""A dataset's per-trial rows, put back in the order in which a run stores them."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from minesweep.dataset.index import Split
from minesweep.dataset.sources import Dataset
from minesweep.model.kind import Kind
from minesweep.model.table import POINT_ID, conform

_BATCH_ROWS = 8192


class Rows:
    """Hands out a kind's rows by point id and trial, from all its splits and the withheld rows."""

    def __init__(self, dataset: Dataset, kind: Kind) -> None:
        self._kind = kind
        splits = dataset.splits_of(kind)
        if kind.trial_table and kind.trial_table.name in dataset.index.withheld:
            splits.append(dataset.index.withheld[kind.trial_table.name])
        self._readers = [_Reader(_batches(dataset, split, kind)) for split in splits]

    @property
    def upcoming(self) -> tuple[str, int] | None:
        """The point id and trial of the next row."""
        return min(filter(None, (reader.upcoming for reader in self._readers)), default=None)

    def take(self, point_id: str, stop: int) -> pa.Table:
        """The next rows, as long as they are this point's and of trials before `stop`."""
        pieces = [piece for reader in self._readers for piece in reader.take(point_id, stop)]
        rows = pa.concat_tables([self._kind.trial_schema.empty_table(), *pieces])
        if len(self._readers) > 1 and self._kind.trial_table:
            return rows.sort_by([(key, "ascending") for key in self._kind.trial_table.keys[1:]])
        return rows


class _Reader:
    def __init__(self, batches: Iterable[pa.Table]) -> None:
        self._batches = iter(batches)
        self._left = next(self._batches, None)

    @property
    def upcoming(self) -> tuple[str, int] | None:
        return (self._left["point_id"][0].as_py(), self._left["trial"][0].as_py()) if self._left else None

    def take(self, point_id: str, stop: int) -> Iterator[pa.Table]:
        while rows := self._left:
            wanted = pc.and_(pc.equal(rows["point_id"], point_id), pc.less(rows["trial"], stop))
            if (count := pc.index(wanted, False).as_py()) >= 0:
                self._left = rows.slice(count)
                yield rows.slice(0, count).drop_columns("point_id")
                return
            self._left = next(self._batches, None)
            yield rows.drop_columns("point_id")


def _batches(dataset: Dataset, split: Split, kind: Kind) -> Iterator[pa.Table]:
    schema = kind.trial_schema.insert(0, pa.field(POINT_ID.name, POINT_ID.type))
    for path in split.files:
        with pq.ParquetFile(dataset.sound_file(path)) as file:
            for group in range(file.num_row_groups):  # one at a time, or Arrow reads ahead through them all
                for batch in file.iter_batches(_BATCH_ROWS, [group], schema.names, use_threads=False):
                    yield conform(pa.table(batch), schema)
