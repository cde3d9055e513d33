"""Stored results: immutable files, and a manifest that lists the valid ones.

A store is either a run folder, which can still be written, or a dataset, which is sealed by an index of
checksums. `Store` reads both. A point is one combination of settings, a shard is the result of a range of one
point's trials, and a pack is a file of shards with a file of their per-trial rows.
"""

from minesweep.runs.store.locking import lock
from minesweep.runs.store.manifest import is_run_folder
from minesweep.runs.store.reader import Store

__all__ = ["Store", "is_run_folder", "lock"]
