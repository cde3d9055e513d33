"""A dataset's report. It shows the tables as they were published, and needs none of the per-trial rows."""

from collections.abc import Sequence
from pathlib import Path

from minesweep.base.errors import InputError
from minesweep.dataset.as_run import as_run
from minesweep.dataset.index import INDEX
from minesweep.dataset.sources import Dataset
from minesweep.kinds import SUMMARIES
from minesweep.model.table import conform
from minesweep.runs.aggregate import write_tables
from minesweep.runs.report import write_report
from minesweep.runs.store import is_run_folder


def report_dataset(dataset: Dataset, target: Path, also_as: Sequence[str]) -> Path:
    if target.is_file() or is_run_folder(target) or (target / INDEX).exists():
        raise InputError(
            f"{target} is a file, a run or a dataset. Give the report a folder of its own, with --to."
        )
    run = as_run(dataset)
    held = (table for table in SUMMARIES.values() if table.name in dataset.index.tables)
    write_tables(((table, [conform(dataset.read(table.name), table.schema)]) for table in held), target)
    return write_report(run, also_as, target)
