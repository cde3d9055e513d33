"""`minesweep.load`."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from minesweep.base.errors import InputError, unknown
from minesweep.boards.identity import SPLITS
from minesweep.dataset import contents
from minesweep.dataset.sources import Dataset, open_source
from minesweep.kinds import KIND_OF, TABLES
from minesweep.model.table import conform
from minesweep.runs.store import RunFolder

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
    """One table of a run folder, an exported folder or `hf://datasets/USER/NAME`, the same from each.

    `table` is a summary table such as `games`, or one of trials, such as `game_results` or `positions`.
    `revision` is a tag, branch or commit on the hub. Nothing that the data names is imported or run.

    `columns` and `filters` are those of `pd.read_parquet`, such as `filters=[("solver", "==", "best")]`. They
    apply as the table is read, so only what they select has to fit in memory.

    Raises `InputError` for an unknown source, table, column or revision, and `MinesweepError` for a damaged
    file or a hub that cannot be reached. An unfinished run gives what it has so far, with a warning.
    """
    opened = open_source(source, revision)
    if isinstance(opened, RunFolder) and _was_cut_short(opened):
        warnings.warn(str(opened.unfinished), stacklevel=2)
    read = _from_run if isinstance(opened, RunFolder) else _from_dataset
    rows = pa.concat_tables(read(opened, table, columns, filters))  # type: ignore[arg-type]
    frame: pd.DataFrame = rows.to_pandas()
    return frame


class _Selection:
    """The columns and rows that were asked for, of a table that was stored with the schema `stored`."""

    def __init__(
        self, table: str, stored: pa.Schema, columns: Sequence[str] | None, filters: Filters | None
    ) -> None:
        # What an earlier release did not store is null, and what a later one added is kept.
        self.schema = pa.unify_schemas([TABLES[table].schema, stored]) if table in TABLES else stored
        self.columns = (
            self.schema.names if columns is None else [columns] if isinstance(columns, str) else list(columns)
        )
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


def _was_cut_short(folder: RunFolder) -> bool:
    """The manifest is asked first, as `unfinished` reads every stored file."""
    return not all(run.finished for run in folder.manifest.runs) and folder.unfinished is not None


def _from_run(
    folder: RunFolder, table: str, columns: Sequence[str] | None, filters: Filters | None
) -> list[pa.Table]:
    if table in folder.summary_names:
        rows = contents.public(folder.summary(table))
        return [_Selection(table, rows.schema, columns, filters).of(rows)]
    known = [*folder.summary_names, *contents.trial_tables(folder)]
    if not known:
        raise InputError(f"{folder.path} has no tables yet. Run its experiment to the end.")
    if table not in known:
        raise unknown("table", table, sorted(known))
    selection = _Selection(table, TABLES[table].schema, columns, filters)
    contents.refuse_damage(folder)
    pieces = [(SPLITS.index(split), selection.of(rows)) for split, rows in contents.trial_rows(folder, table)]
    return [selection.none, *(rows for _, rows in sorted(pieces, key=lambda piece: piece[0]))]


def _from_dataset(
    dataset: Dataset, table: str, columns: Sequence[str] | None, filters: Filters | None
) -> Iterator[pa.Table]:
    if table not in dataset.index.tables:
        raise unknown("table", table, sorted(dataset.index.tables))
    files = dataset.table_files(table)
    stored = pq.read_schema(files[0])
    selection = _Selection(table, stored, columns, filters)
    yield selection.none
    if table in KIND_OF and not set(KIND_OF[table].derived_columns) <= set(stored.names):
        for batch in ds.dataset(files, selection.schema, "parquet").to_batches(use_threads=False):
            yield selection.of(contents.completed(table, pa.table(batch)))
        return
    for file in ds.dataset(files, selection.schema, "parquet").get_fragments():
        # By row group, or Arrow reads far ahead. Their statistics spare those that hold nothing wanted.
        for group in file.split_by_row_group(selection.filter, selection.schema):
            yield group.to_table(selection.schema, selection.columns, selection.filter)
