"""The stored list of what was last asked of each point. It tells a finished folder from an unfinished one."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.kinds import kind_named
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import BOOL, FLOAT, INT, TEXT

_SETTINGS = {"trials": INT, "precision": FLOAT, "keep_rows": BOOL, "floor": INT, "run": INT}


def encode_requests(requests: Iterable[Request]) -> pa.Buffer:
    records = [
        {"point": request.point.to_json(), **{name: getattr(request, name) for name in _SETTINGS}}
        for request in sorted(requests, key=lambda request: request.point.id)
    ]
    out = pa.BufferOutputStream()
    pq.write_table(
        pa.Table.from_pylist(records, pa.schema({"point": TEXT, **_SETTINGS})), out, compression="zstd"
    )
    return out.getvalue()


def read_requests(path: Path) -> list[Request]:
    with pq.ParquetFile(path) as file:
        records = file.read().to_pylist()
    points = [Point.from_json(record.pop("point")) for record in records]
    return [Request(kind_named(at.kind), at, **record) for at, record in zip(points, records, strict=True)]
