"""From stored shards to the summary tables, a few points at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.csv_text import write_csv
from minesweep.base.files import write_atomically
from minesweep.kinds import KINDS
from minesweep.kinds.games.comparisons import COMPARISONS, compare
from minesweep.kinds.reproduction import MEASURING_KINDS, REPRODUCTION, reproduce
from minesweep.model.kind import Kind, Row
from minesweep.model.table import Table
from minesweep.runs.store import RunFolder
from minesweep.runs.store.folder import SUMMARY

_PIECE_ROWS = 16_384


def summaries(folder: RunFolder) -> Iterator[tuple[Table, pa.Table]]:
    """Every summary table that has rows. A long one comes in consecutive pieces."""
    for kind in KINDS.values():
        for table in kind.summaries:
            yield from _pieces(table, _summary_rows(folder, kind, table))
    for table, derive in DERIVED:
        yield from _pieces(table, derive(folder))


def write_summaries(folder: RunFolder) -> None:
    written = set()
    for table, pieces in groupby(summaries(folder), key=itemgetter(0)):
        path = folder.path / SUMMARY / table.name
        with (
            write_atomically(path.with_suffix(".csv")) as csv,
            write_atomically(path.with_suffix(".parquet")) as file,
            pq.ParquetWriter(file, table.schema, compression="zstd") as parquet,
        ):
            for index, (_, piece) in enumerate(pieces):
                parquet.write_table(piece)
                write_csv(piece, csv, header=index == 0)
        written.add(table.name)
    for name in TABLES.keys() - written:
        for suffix in (".parquet", ".csv"):
            (folder.path / SUMMARY / name).with_suffix(suffix).unlink(missing_ok=True)


def _summary_rows(folder: RunFolder, kind: Kind, table: Table) -> Iterator[Row]:
    for point_id, point in folder.points.items():
        totals, request = folder.totals[point_id], folder.requests.get(point_id)
        needs_no_trials = request is not None and request.trials == 0
        if point.kind == kind.name and (totals.trials or needs_no_trials):
            labels = point.row
            yield from (labels | row for row in kind.summarize(point, totals).get(table.name, ()))


def _pieces(table: Table, rows: Iterable[Row]) -> Iterator[tuple[Table, pa.Table]]:
    remaining = iter(rows)
    while piece := list(islice(remaining, _PIECE_ROWS)):
        yield table, pa.Table.from_pylist(piece, table.schema)


def _reproduction(folder: RunFolder) -> list[Row]:
    tables = {}
    for kind in (KINDS[name] for name in MEASURING_KINDS):
        table = kind.summaries[0]
        if pieces := [piece for _, piece in _pieces(table, _summary_rows(folder, kind, table))]:
            tables[table.name] = pa.concat_tables(pieces)
    return reproduce(tables)


# Tables that look across points.
DERIVED: list[tuple[Table, Callable[[RunFolder], Iterable[Row]]]] = [
    (COMPARISONS, compare),
    (REPRODUCTION, _reproduction),
]
TABLES = {table.name: table for kind in KINDS.values() for table in kind.summaries} | {
    table.name: table for table, _ in DERIVED
}
