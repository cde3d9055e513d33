"""A dataset, read as the run folder that it was exported from. For `merge`, `replay` and `report`."""

from minesweep.dataset.as_run.format_1 import RebuiltRun
from minesweep.dataset.as_run.recorded import RecordedRun
from minesweep.dataset.sources import Dataset
from minesweep.runs.store import RunFolder


def as_run(source: RunFolder | Dataset) -> RunFolder:
    if isinstance(source, RunFolder):
        return source
    return RebuiltRun(source) if source.index.format == 1 else RecordedRun(source)
