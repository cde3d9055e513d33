"""The run folder: immutable files of results, and a manifest that says which of them count."""

from minesweep.runs.store.folder import RunFolder
from minesweep.runs.store.locking import lock
from minesweep.runs.store.manifest import is_run_folder

__all__ = ["RunFolder", "is_run_folder", "lock"]
