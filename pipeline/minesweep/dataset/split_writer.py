"""Writing one split as Parquet that the hub's viewer can read, however long it is.

Row groups and files have fixed lengths, so the same rows give the same bytes, in whatever pieces they come.
A split too long for one file becomes a folder of that file's name. pandas and Arrow read it by the same path.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from minesweep.model.table import id_column
from minesweep.runs.store.index import Split

GROUP_BYTES = 16 << 20  # in memory; the viewer reads row groups of up to 100 MB
FILE_GROUPS = 256  # 14 million games, so a billion go in one commit of under 100 files


class SplitWriter:
    def __init__(self, target: Path, path: str, schema: pa.Schema, group_rows: int) -> None:
        self._target, self._path, self._schema, self._group_rows = target, path, schema, group_rows
        self._waiting = [schema.empty_table()]
        self._rows = self._written = 0
        self._point_ids: list[set[str]] = [set()]  # per file: each row group's lowest and highest id
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        self._writer = self._open(path)

    def add(self, piece: pa.Table) -> None:
        self._waiting.append(piece)
        self._rows += len(piece)
        while self._rows - self._written >= self._group_rows:
            self._write_group()

    def close(self) -> None:
        if self._rows > self._written:
            self._write_group()
        self._writer.close()

    @property
    def split(self) -> Split:
        parts = {self._part(number): [min(ids), max(ids)] for number, ids in enumerate(self._point_ids)}
        return Split(self._path, self._rows, parts if len(parts) > 1 else {})

    def _write_group(self) -> None:
        if self._written == len(self._point_ids) * FILE_GROUPS * self._group_rows:
            self._begin_next_file()
        waiting = pa.concat_tables(self._waiting)
        group = waiting.slice(0, self._group_rows).combine_chunks()  # chunks would decide where pages end
        self._writer.write_table(group, row_group_size=len(group))
        key = id_column(group.column_names)
        has_ids = key in group.column_names
        self._point_ids[-1] |= set(pc.min_max(group[key]).as_py().values()) if has_ids else {""}
        self._written += len(group)
        self._waiting = [waiting.slice(len(group))]

    def _begin_next_file(self) -> None:
        self._writer.close()
        if len(self._point_ids) == 1:
            place = self._target / self._path
            first = place.rename(place.with_suffix(".first"))
            place.mkdir()
            first.rename(self._target / self._part(0))
        self._writer = self._open(self._part(len(self._point_ids)))
        self._point_ids.append(set())

    def _part(self, number: int) -> str:
        return f"{self._path}/part-{number:05}.parquet"

    def _open(self, path: str) -> pq.ParquetWriter:
        file = (self._target / path).absolute()
        return pq.ParquetWriter(file, self._schema, compression="zstd", write_page_index=True)
