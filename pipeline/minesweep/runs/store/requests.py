"""Storing each point's latest request (how many trials it should have), to tell if a run is finished."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.kinds import kind_named
from minesweep.model.contest import Contest
from minesweep.model.crossing import Crossing
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import BOOL, FLOAT, INT, TEXT

_SETTINGS = {"trials": INT, "precision": FLOAT, "keep_rows": BOOL, "floor": INT, "run": INT, "density": FLOAT}
_CROSSING = pa.struct({"rate": TEXT, "level": FLOAT, "precision": FLOAT, "cap": INT})
_SCHEMA = pa.schema(
    {
        "point": TEXT,
        **_SETTINGS,
        "margin": FLOAT,
        "contestants": pa.list_(TEXT),
        "crossings": pa.list_(_CROSSING),
    }
)


def encode_requests(requests: Iterable[Request]) -> pa.Buffer:
    records = [
        {"point": request.point.to_json(), **{name: getattr(request, name) for name in _SETTINGS}}
        | ({"margin": at.margin, "contestants": at.members} if (at := request.contest) else {})
        | {"crossings": [crossing._asdict() for crossing in request.crossings]}
        for request in sorted(requests, key=lambda request: request.point.id)
    ]
    out = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(records, _SCHEMA), out, compression="zstd")
    return out.getvalue()


def read_requests(path: Path) -> list[Request]:
    with pq.ParquetFile(path) as file:
        records = file.read().to_pylist()
    requests, shared_contest = [], cache(Contest)
    for record in records:
        point, margin = Point.from_json(record["point"]), record.get("margin")
        contest = shared_contest(margin, tuple(record["contestants"])) if margin else None
        settings = {name: record.get(name) for name in _SETTINGS}
        settings["crossings"] = tuple(Crossing(**each) for each in record.get("crossings") or ())
        requests.append(Request(kind_named(point.kind), point, **settings, contest=contest))
    return requests
