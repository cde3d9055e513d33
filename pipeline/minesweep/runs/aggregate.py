"""Committing a run's summary together with the manifest that it sums."""

from collections.abc import Iterator
from contextlib import contextmanager

from minesweep.base.files import checksum
from minesweep.runs.store import Store
from minesweep.runs.store.summary import summaries, write_tables


@contextmanager
def summarizing(store: Store) -> Iterator[None]:
    """Write summary/, and commit it once the block has made the report. The caller holds the lock."""
    store.committed_summary = files = write_tables(summaries(store), store.path)
    yield
    if not store.damage:  # the tables leave out the trials of damaged files
        store.manifest.summary = {name: checksum(file) for name, file in files.items()}
        store.manifest.write(store.path)
