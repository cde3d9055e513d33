"""The run folder: immutable files of results, and a manifest that says which of them count."""

from minesweep.store.folder import RunFolder
from minesweep.store.locking import lock
from minesweep.store.manifest import is_run_folder

__all__ = ["RunFolder", "is_run_folder", "lock"]
