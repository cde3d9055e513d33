"""From stored shards to the summary tables, a few points at a time."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.csv_text import write_csv
from minesweep.base.files import write_atomically
from minesweep.kinds import SUMMARIES, TOPICS
from minesweep.model.table import Row, Table
from minesweep.runs.store import RunFolder
from minesweep.runs.store.folder import SUMMARY

_PIECE_ROWS = 16_384


def summaries(folder: RunFolder) -> Iterator[tuple[Table, Iterator[pa.Table]]]:
    """Every summary table that has rows, in pieces."""
    for topic in TOPICS:
        for table in topic.summaries:
            pieces = _pieces(table, iter(topic.summary_rows(table, folder)))
            if first := next(pieces, None):
                yield table, chain([first], pieces)


def write_summaries(folder: RunFolder) -> None:
    write_tables(summaries(folder), folder.path)


def write_tables(tables: Iterable[tuple[Table, Iterable[pa.Table]]], root: Path) -> None:
    written = set()
    for table, pieces in tables:
        path = root / SUMMARY / table.name
        with (
            write_atomically(path.with_suffix(".csv")) as csv,
            write_atomically(path.with_suffix(".parquet")) as file,
            pq.ParquetWriter(file, table.schema, compression="zstd") as parquet,
        ):
            for index, piece in enumerate(pieces):
                parquet.write_table(piece)
                write_csv(piece, csv, header=index == 0)
        written.add(table.name)
    for name in SUMMARIES.keys() - written:
        for suffix in (".parquet", ".csv"):
            (root / SUMMARY / name).with_suffix(suffix).unlink(missing_ok=True)


def _pieces(table: Table, rows: Iterator[Row]) -> Iterator[pa.Table]:
    while piece := list(islice(rows, _PIECE_ROWS)):
        yield pa.Table.from_pylist(piece, table.schema)
