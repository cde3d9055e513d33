"""From stored shards to the summary tables, a few points at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.csv_text import write_csv
from minesweep.base.files import write_atomically
from minesweep.kinds import SUMMARIES, TOPICS
from minesweep.kinds.games.comparisons import COMPARISONS, comparison_rows
from minesweep.kinds.games.pairing import pairs_to_compare
from minesweep.model.table import Row, Table
from minesweep.model.topic import Stored
from minesweep.runs.store.manifest import SUMMARY

_PIECE_ROWS = 16_384


def summaries(
    stored: Stored, earlier_pairs: Sequence[Sequence[str]] = ()
) -> Iterator[tuple[Table, Iterator[pa.Table]]]:
    """Compute every summary table that has rows, and yield each as a stream of pieces.

    `comparisons` also gets a row for each of `earlier_pairs`, which are pairs of point ids.
    """
    for topic in TOPICS:
        for table in topic.summaries:
            if table is COMPARISONS and earlier_pairs:
                rows: Iterable[Row] = comparison_rows(stored, pairs_to_compare(stored, earlier_pairs))
            else:
                rows = topic.summary_rows(table, stored)
            pieces = _pieces(table, iter(rows))
            if first := next(pieces, None):
                yield table, chain([first], pieces)


def write_tables(tables: Iterable[tuple[Table, Iterable[pa.Table]]], root: Path) -> dict[str, Path]:
    """Write tables to `root`/summary as Parquet and CSV, and delete the other summary tables.

    Return the Parquet files by table name.
    """
    written = {}
    for table, pieces in tables:
        path = root / SUMMARY / f"{table.name}.parquet"
        with (
            write_atomically(path.with_suffix(".csv")) as csv,
            write_atomically(path) as file,
            pq.ParquetWriter(file, table.schema, compression="zstd") as parquet,
        ):
            for index, piece in enumerate(pieces):
                parquet.write_table(piece)
                write_csv(piece, csv, header=index == 0)
        written[table.name] = path.absolute()
    remove_tables(root, SUMMARIES.keys() - written)
    return written


def remove_tables(root: Path, names: Iterable[str] = SUMMARIES) -> None:
    for name in names:
        for suffix in ("parquet", "csv"):
            (root / SUMMARY / f"{name}.{suffix}").unlink(missing_ok=True)


def _pieces(table: Table, rows: Iterator[Row]) -> Iterator[pa.Table]:
    while piece := list(islice(rows, _PIECE_ROWS)):
        yield pa.Table.from_pylist(piece, table.schema)
