"""`minesweep.load`: one table of a run or a dataset, as a DataFrame."""

import os
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from minesweep.base.errors import InputError, unknown
from minesweep.boards.identity import SPLITS
from minesweep.dataset import contents
from minesweep.dataset.frames import as_frame
from minesweep.dataset.sources import open_store
from minesweep.kinds import KIND_OF, TABLES
from minesweep.model.table import CATEGORY, TEXT, conform, repeated
from minesweep.runs.store import Store
from minesweep.runs.store.live import read_steadily

Condition = tuple[str, str, Any]
Filters: TypeAlias = Sequence[Condition] | Sequence[Sequence[Condition]] | pc.Expression


def load(
    source: str | os.PathLike[str],
    table: str,
    revision: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    filters: Filters | None = None,
) -> pd.DataFrame:
    """Load one table of a run folder, an exported folder or `hf://datasets/USER/NAME`.

    `table` is a summary table such as `games`, or a per-trial table such as `game_results` or `positions`.
    `revision` is a tag, branch or commit on the hub. No code that the data names is imported or run.

    `columns` and `filters` are those of `pd.read_parquet`, such as `filters=[("solver", "==", "best")]`. They
    apply as the table is read, so only what they select has to fit in memory. In a per-trial table, `error`
    and the text columns that describe the point (board, solver and so on) are categorical.

    Raises `InputError` for an unknown source, table, column or revision, and `MinesweepError` for a damaged
    file or a hub that cannot be reached. An unfinished run gives what it has so far, with a warning.
    """

    def read(store: Store) -> dict[str, pa.ChunkedArray]:
        if not store.seal and not all(run.finished for run in store.runs) and store.unfinished:
            warnings.warn(store.unfinished, stacklevel=4)
        rows = pa.concat_tables(_pieces(store, table, columns, filters))
        return dict(zip(rows.column_names, rows.columns, strict=True))

    return as_frame(read_steadily(lambda: open_store(source, revision), read))


def _with_categories(table: str, schema: pa.Schema) -> pa.Schema:
    """Return `schema` with a per-trial table's point and `error` text columns dictionary-encoded."""
    repeating = {"error", *(at.name for at in KIND_OF[table].point_columns)} if table in KIND_OF else ()
    return pa.schema(
        at.with_type(CATEGORY) if at.name in repeating and at.type == TEXT else at for at in schema
    )


class _Selection:
    """The columns and rows that were asked for, of a table that was stored with the schema `stored`."""

    def __init__(
        self, table: str, stored: pa.Schema, columns: Sequence[str] | None, filters: Filters | None
    ) -> None:
        # What an earlier release did not store is null, and what a later one added is kept.
        known = pa.unify_schemas([TABLES[table].schema, stored]) if table in TABLES else stored
        self.schema = _with_categories(table, known)
        asked = self.schema.names if columns is None else [columns] if isinstance(columns, str) else columns
        self.columns = list(dict.fromkeys(asked))
        for name in self.columns:
            if name not in self.schema.names:
                raise unknown("column", name, self.schema.names)
        try:
            self.filter = (
                pq.filters_to_expression(filters) if isinstance(filters, pc.Expression) or filters else None
            )
            self.none = self.of(self.schema.empty_table())
        except (pa.ArrowException, LookupError, TypeError, ValueError) as error:
            cause = str(error).split(" in ")[0].splitlines()[0].rstrip(".")
            raise InputError(
                f"filters cannot be applied: {cause}. Write them as [('solver', '==', 'best')], with the "
                f"columns {', '.join(self.schema.names)}."
            ) from None

    def of(self, rows: pa.Table) -> pa.Table:
        rows = conform(rows, self.schema)
        return (rows if self.filter is None else rows.filter(self.filter)).select(self.columns)


def _pieces(
    store: Store, table: str, columns: Sequence[str] | None, filters: Filters | None
) -> Iterator[pa.Table]:
    if store.committed_summary is None or table in KIND_OF:
        store.refuse_damage()
    if store.seal and table in store.seal.tables.keys() - store.outdated:
        files = [store.sealed_file(at) for split in store.seal.tables[table].values() for at in split.files]
        yield from _from_files(files, table, columns, filters)
    elif table in store.row_tables:
        selection = _Selection(table, TABLES[table].schema, columns, filters)
        pieces = [
            (SPLITS.index(split), selection.of(rows))
            for split, rows in contents.trial_rows(store, table, schema=selection.schema)
        ]
        yield from (selection.none, *(rows for _, rows in sorted(pieces, key=lambda piece: piece[0])))
    elif (committed := store.committed_summary) and table in committed.keys() - store.outdated:
        yield from _from_files([committed[table]], table, columns, filters)  # without making the outdated
    elif table in store.summary_files:
        yield from _from_files([store.summary_files[table]], table, columns, filters)
    elif known := [*store.summary_names, *store.row_tables]:
        raise unknown("table", table, sorted(known))
    else:
        raise InputError(f"{store.name} has no tables yet. Run its experiment to the end.")


def _from_files(
    files: list[Path], table: str, columns: Sequence[str] | None, filters: Filters | None
) -> Iterator[pa.Table]:
    stored = pq.read_schema(files[0])
    selection = _Selection(table, stored, columns, filters)
    yield selection.none
    categories = [at.name for at in selection.schema if pa.types.is_dictionary(at.type)]
    dataset = ds.dataset(files, selection.schema, ds.ParquetFileFormat(dictionary_columns=categories))
    if table in KIND_OF and not set(KIND_OF[table].derived_columns) <= set(stored.names):
        for batch in dataset.to_batches(use_threads=False):
            yield selection.of(contents.completed(table, pa.table(batch)))
        return
    shared = lru_cache(2 * len(selection.columns))(repeated)  # so row groups share a constant's memory
    for file in dataset.get_fragments():
        # By row group, or Arrow reads far ahead. Their statistics spare those that hold nothing wanted.
        for group in file.split_by_row_group(selection.filter, selection.schema):
            constants = _constants(group.row_groups[0].metadata)
            varying = [name for name in selection.columns if name not in constants]
            rows = group.to_table(selection.schema, varying, selection.filter)
            columns = [
                shared(constants[at.name], at.type, len(rows)) if at.name in constants else rows[at.name]
                for at in selection.none.schema
            ]
            yield pa.table(columns, schema=selection.none.schema) if columns else rows


def _constants(group: pq.RowGroupMetaData) -> dict[str, object]:
    """Find the columns that have one value throughout a row group, which therefore need no decoding."""
    constants: dict[str, object] = {}
    for column in map(group.column, range(group.num_columns)):
        known = column.statistics
        if not known or not known.has_null_count:
            continue
        if known.null_count == group.num_rows:
            constants[column.path_in_schema] = None
        elif not known.null_count and isinstance(known.min, int | str) and known.min == known.max:
            constants[column.path_in_schema] = known.min  # not a float, whose statistics leave out NaN
    return constants
