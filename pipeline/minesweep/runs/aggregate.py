"""Writing a run's summary tables, and recording their checksums in the run's manifest."""

from collections.abc import Iterator
from contextlib import contextmanager

from minesweep.base.files import checksum
from minesweep.runs.store import Store
from minesweep.runs.store.summary import summaries, write_tables


@contextmanager
def summarizing(store: Store) -> Iterator[None]:
    """Write summary/, run the `with` block, and then record the tables' checksums in the manifest.

    The block writes the report. No checksum is recorded if the run has damaged files. The caller must hold
    the run folder's lock.
    """
    store.committed_summary = files = write_tables(summaries(store), store.path)
    yield
    if not store.damage:  # the tables leave out the trials of damaged files
        store.manifest.summary = {name: checksum(file) for name, file in files.items()}
        store.manifest.write(store.path)
