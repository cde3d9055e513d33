"""Encoding shards (the results of ranges of a point's trials) as Parquet, and decoding them.

Encoding works in memory, so workers do it and the driver only writes the bytes. A pack is two files, both
sorted by point and then trial. One has a record for each shard, and the other has the shards' per-trial rows.
Each record says how many of the rows belong to its shard.
"""

import heapq
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from minesweep.kinds import KINDS
from minesweep.kinds.review.kind import linked
from minesweep.model.kind import Computed
from minesweep.model.point import Point
from minesweep.model.table import CATEGORY, FLOAT, INT, TEXT, id_column, repeated
from minesweep.model.tally import Shard, TrialError
from minesweep.runs.store.manifest import Content
from minesweep.runs.store.rows import Rows, Source, open_parquet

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
    """Encode shards and their rows as Parquet. `items` must be sorted by `in_order`."""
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
    """Join packs into one. Raise `ValueError` if one is damaged, which a new checksum would hide."""
    sources = [(each.shards.checked(), each.rows.checked() if each.rows else None) for each in packs]
    return pack(packs[0].kind, unpack(packs[0].kind, sources))


def unpack(
    kind: str, sources: Iterable[tuple[Source, Source | None]], point_id: str | None = None
) -> Iterator[ShardWithRows]:
    """Yield the shards of several packs, sorted by `in_order`, each with its rows or None.

    Rows are read only when their shard comes up, so that the packs which wait hold little memory.
    """
    streams = [
        zip(_read_shards(shards, point_id), repeat(None if rows is None else Rows(kind, [[rows]], point_id)))
        for shards, rows in sources
    ]
    for shard, rows in heapq.merge(*streams, key=in_order):
        yield shard, rows.of(shard) if rows else None


def shard_of(point: Point, start: int, stop: int, computed: Computed, cpu_seconds: float) -> Shard:
    rows = None if computed.rows is None else len(computed.rows)
    won, first_error, scores = computed.won, computed.first_error, computed.scores
    return Shard(point, start, stop, computed.tally, cpu_seconds, rows, won, first_error, scores)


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


def _record_batches(source: Source, point_id: str | None) -> Iterator[pa.RecordBatch]:
    """Yield a pack's records. The file is closed between row groups, as a thousand may be read at once."""
    for group in count():
        with open_parquet(source) as file:
            if group == file.num_row_groups:
                return
            records = file.read_row_group(group, use_threads=False)
        if point_id:
            records = records.filter(pc.equal(records["point_id"], point_id))
        yield from records.to_batches(64)


def _read_shards(source: Source, point_id: str | None) -> Iterator[Shard]:
    text = None
    for batch in _record_batches(source, point_id):
        for at in batch.to_pylist():
            if at["point"] != text:
                text, point = at["point"], linked(Point.from_json(at["point"]))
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

    @cache
    def piece_of_each_row() -> pa.Array:
        return pa.array(np.repeat(np.arange(len(pieces), dtype=np.int32), [len(at) for _, at in pieces]))

    table, points = KINDS[kind].trial_table, [point.row for point, _ in pieces]
    assert table
    columns = {}
    for column in table.columns:
        if (name := column.name) in rows.column_names:
            columns[name] = rows[name].cast(column.type)
            continue
        # Text goes in as a dictionary, which spares the writer from hashing each row's copy.
        as_written = CATEGORY if column.type == TEXT else column.type
        values = [point[name] for point in points]
        if len(set(values)) == 1:
            columns[name] = repeated(values[0], as_written, len(rows))
        else:
            columns[name] = pa.array(values, as_written).take(piece_of_each_row())
    return pa.table(columns)


def _rows_writer(out: pa.BufferOutputStream, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        out,
        schema,
        compression="zstd",
        store_schema=False,  # so that readers get plain text, not categories
        use_dictionary=[name for name in schema.names if name != "trial"],
        column_encoding={"trial": "DELTA_BINARY_PACKED"},
        write_statistics=[id_column(schema.names), "trial"],
    )
