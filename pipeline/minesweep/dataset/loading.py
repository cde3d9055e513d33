"""`minesweep.load`."""

import os
import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import InputError, unknown
from minesweep.boards.identity import SPLITS
from minesweep.dataset import contents
from minesweep.dataset.sources import Dataset, open_source
from minesweep.kinds import TABLES
from minesweep.model.table import conform
from minesweep.runs.store import RunFolder


def load(source: str | os.PathLike[str], table: str, revision: str | None = None) -> pd.DataFrame:
    """One table of a run folder, an exported folder or `hf://datasets/USER/NAME`, the same from each.

    `table` is a summary table such as `games`, or `game_results`, `boards` or `positions`. `revision` is a
    tag, branch or commit on the hub. Nothing that the data names is imported or run.

    Raises `InputError` for an unknown source, table or revision, and `MinesweepError` for a damaged file or
    a hub that cannot be reached. An unfinished run gives what it has so far, with a warning.
    """
    opened = open_source(source, revision)
    if isinstance(opened, RunFolder) and _was_cut_short(opened):
        warnings.warn(str(opened.unfinished), stacklevel=2)
    rows = _from_run(opened, table) if isinstance(opened, RunFolder) else _from_dataset(opened, table)
    if table in TABLES:  # what an earlier release did not store is null, and what a later one added is kept
        rows = conform(rows, pa.unify_schemas([TABLES[table].schema, rows.schema]))
    frame: pd.DataFrame = rows.to_pandas()
    return frame


def _was_cut_short(folder: RunFolder) -> bool:
    """The manifest is asked first, as `unfinished` reads every stored file."""
    return not all(run.finished for run in folder.manifest.runs) and folder.unfinished is not None


def _from_run(folder: RunFolder, table: str) -> pa.Table:
    if table in folder.summary_names:
        return contents.public(folder.summary(table))
    known = [*folder.summary_names, *contents.trial_tables(folder)]
    if not known:
        raise InputError(f"{folder.path} has no tables yet. Run its experiment to the end.")
    if table not in known:
        raise unknown("table", table, sorted(known))
    contents.refuse_damage(folder)
    pieces = sorted(contents.trial_rows(folder, table), key=lambda piece: SPLITS.index(piece[0]))
    return pa.concat_tables([TABLES[table].schema.empty_table(), *(rows for _, rows in pieces)])


def _from_dataset(dataset: Dataset, table: str) -> pa.Table:
    if table not in dataset.index.tables:
        raise unknown("table", table, sorted(dataset.index.tables))
    files = [dataset.sound_file(split.path) for split in dataset.index.tables[table].values()]
    return pa.concat_tables(pq.read_table(file, partitioning=None) for file in files)
