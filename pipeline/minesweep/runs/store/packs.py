"""Shards to Parquet and back. Pure functions of bytes, so workers do this and the driver only writes.

A pack is two files in the same order, by point and then trial: one row per shard, and the shards'
per-trial rows. Each shard's record says how many rows are its own.
"""

import heapq
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep.model.table import FLOAT, INT, TEXT, conform
from minesweep.model.tally import Shard, TrialError
from minesweep.runs.store.manifest import Content

Source: TypeAlias = Path | pa.Buffer
ShardWithRows = tuple[Shard, pa.Table | None]

_SHARD_SCHEMA = pa.schema(
    {
        "point_id": TEXT,
        "point": TEXT,
        "start": INT,
        "stop": INT,
        "tally": TEXT,
        "cpu_seconds": FLOAT,
        "rows": INT,
        "won": pa.binary(),
        "error_trial": INT,
        "error": TEXT,
        "scores": pa.binary(),
    }
)
ROWS_SHA256 = "rows_sha256"  # in the records' metadata, so that a lost manifest can be rebuilt
# A row group is held in memory whole, to write it and to read it.
_GROUP_BYTES = 4 << 20
_GROUP_SHARDS = 1024


class Packed(NamedTuple):
    kind: str
    shards: Content
    rows: Content | None


def in_order(item: tuple[Shard, object]) -> tuple[str, int]:
    return item[0].point.id, item[0].start


def pack(kind: str, items: Iterable[ShardWithRows]) -> Packed:
    """`items` come `in_order`."""
    shards_out, rows_out = pa.BufferOutputStream(), pa.BufferOutputStream()
    shards_file = pq.ParquetWriter(shards_out, _SHARD_SCHEMA, compression="zstd", write_statistics=False)
    rows_file = None
    for group in _groups(items):
        shards_file.write_table(pa.Table.from_pylist([_record(shard) for shard, _ in group], _SHARD_SCHEMA))
        if with_rows := [(shard.point, rows) for shard, rows in group if rows]:
            table = _with_point_columns(kind, with_rows)
            rows_file = rows_file or _rows_writer(rows_out, table.schema)
            rows_file.write_table(table)
    rows_content = None
    if rows_file:
        rows_file.close()
        rows_content = Content.of(rows_out.getvalue())
        shards_file.add_key_value_metadata({ROWS_SHA256: rows_content.sha256})
    shards_file.close()
    return Packed(kind, Content.of(shards_out.getvalue()), rows_content)


def merge(packs: Sequence[Packed]) -> Packed:
    """Raises if a pack is damaged: merging it would give the damage a sound checksum."""
    sources = [(each.shards.checked(), each.rows.checked() if each.rows else None) for each in packs]
    return pack(packs[0].kind, unpack(packs[0].kind, sources))


def unpack(kind: str, sources: Iterable[tuple[Source, Source | None]]) -> Iterator[ShardWithRows]:
    """The shards of several packs, `in_order`. A pack that is given without its rows file gives None.

    Only the records are merged. Rows are read as their shard comes up, so that packs which wait hold few.
    """
    streams = [
        zip(_read_shards(shards), repeat(None if rows is None else _RowReader(kind, rows)))
        for shards, rows in sources
    ]
    for shard, reader in heapq.merge(*streams, key=in_order):
        yield shard, reader.take(shard.rows) if reader and shard.rows else None


def _groups(items: Iterable[ShardWithRows]) -> Iterator[list[ShardWithRows]]:
    group, size = [], 0
    for shard, rows in items:
        group.append((shard, rows))
        size += len(shard.won or b"") + len(shard.scores or b"") + (rows.nbytes if rows else 0)
        if size >= _GROUP_BYTES or len(group) >= _GROUP_SHARDS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _record(shard: Shard) -> dict[str, object]:
    error_trial, error = shard.first_error or (None, None)
    return {
        "point_id": shard.point.id,
        "point": shard.point.to_json(),
        "start": shard.start,
        "stop": shard.stop,
        "tally": json.dumps(shard.tally),
        "cpu_seconds": shard.cpu_seconds,
        "rows": shard.rows,
        "won": shard.won,
        "error_trial": error_trial,
        "error": error,
        "scores": shard.scores,
    }


def _read_shards(source: Source) -> Iterator[Shard]:
    text = None
    for batch in _batches(source, size=64):
        for at in batch.to_pylist():
            if at["point"] != text:
                text, point = at["point"], Point.from_json(at["point"])
            error = None if at["error"] is None else TrialError(at["error_trial"], at["error"])
            tally = json.loads(at["tally"])
            yield Shard(
                point,
                at["start"],
                at["stop"],
                tally,
                at["cpu_seconds"],
                at["rows"],
                at["won"],
                error,
                at.get("scores"),
            )


def _with_point_columns(kind: str, pieces: list[tuple[Point, pa.Table]]) -> pa.Table:
    rows = pa.concat_tables([piece for _, piece in pieces])
    owner = pa.array(np.repeat(np.arange(len(pieces), dtype=np.int32), [len(piece) for _, piece in pieces]))
    table, points = KINDS[kind].trial_table, [point.row for point, _ in pieces]
    assert table
    columns = {}
    for column in table.columns:
        if (name := column.name) in rows.column_names:
            columns[name] = rows[name].cast(column.type)
            continue
        values = pa.array([point[name] for point in points], column.type)
        # Text goes in as a dictionary, which spares the writer from hashing each row's copy.
        columns[name] = (values.dictionary_encode() if values.type == TEXT else values).take(owner)
    return pa.table(columns)


def _rows_writer(out: pa.BufferOutputStream, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        out,
        schema,
        compression="zstd",
        store_schema=False,  # so that readers get plain text, not categories
        use_dictionary=[name for name in schema.names if name != "trial"],
        column_encoding={"trial": "DELTA_BINARY_PACKED"},
        write_statistics=["point_id", "trial"],
    )


class _RowReader:
    """Hands out a file's rows in order, a shard's worth at a time."""

    def __init__(self, kind: str, source: Source) -> None:
        self._schema = KINDS[kind].trial_schema
        wide = any(pa.types.is_list(type_) for type_ in self._schema.types)  # a position is kilobytes
        self._batches = _batches(source, size=256 if wide else 8192, columns=self._schema.names)
        self._left = self._schema.empty_table()

    def take(self, count: int) -> pa.Table:
        pieces, held = [self._left], len(self._left)
        while held < count:
            pieces.append(conform(pa.table(next(self._batches)), self._schema))
            held += len(pieces[-1])
        rows = pa.concat_tables(pieces)
        self._left = rows.slice(count)
        return rows.slice(0, count)


def _batches(source: Source, size: int, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(source if isinstance(source, Path) else pa.BufferReader(source)) as file:
        for group in range(file.num_row_groups):  # one at a time, or Arrow reads ahead through them all
            yield from file.iter_batches(size, [group], columns, use_threads=False)
