"""Verify the summary tables: they must be what the shards give."""

import io
from itertools import zip_longest

import pyarrow as pa

from minesweep.base.csv_text import write_csv
from minesweep.kinds import SUMMARIES
from minesweep.model.findings import Findings
from minesweep.runs.store import Store
from minesweep.runs.store.manifest import SUMMARY
from minesweep.runs.store.migrate import recomputable, recomputed

_MEND = "`minesweep report` rebuilds it"


def check_summaries(store: Store, findings: Findings) -> None:
    paths = _stored_tables(store)
    is_due = not store.migrated and (store.seal or store.manifest.summary is not None)
    for table, pieces in recomputed(store, set(paths)):
        if (path := paths.pop(table.name, None)) is None:
            if is_due:
                findings.fail(f"the table {table.name} is missing{'' if store.seal else f'; {_MEND}'}")
            continue
        with findings.reading(path):
            stored = store.stored_summary(table.name)
            again = pa.concat_tables(pieces)
            findings.compare_tables(
                path, table, *(recomputable(store, table.name, at) for at in (stored, again))
            )
            if not store.seal:
                _check_csv(store, table.name, stored, findings)
    for name, path in paths.items():
        if len(recomputable(store, name, store.stored_summary(name))):
            findings.fail(f"{path}: nothing that is stored gives this table")


def _stored_tables(store: Store) -> dict[str, str]:
    """Map each stored summary table to its path, whether or not the manifest has its checksum."""
    if store.seal:
        return {
            at: next(iter(splits.values())).path
            for at, splits in store.seal.tables.items()
            if at in SUMMARIES
        }
    paths = {name: f"{SUMMARY}/{name}.parquet" for name in SUMMARIES}
    return {name: path for name, path in paths.items() if store.files.has(path)}


def _check_csv(store: Store, name: str, table: pa.Table, findings: Findings) -> None:
    path = f"{SUMMARY}/{name}.csv"
    if not store.files.has(path):
        findings.fail(f"{path} is missing; {_MEND}")
        return
    expected = io.BytesIO()
    write_csv(table, expected)
    stored = store.files.fetch(path).read_bytes().removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    for number, (line, wanted) in enumerate(zip_longest(stored, expected.getvalue().splitlines()), 1):
        if line != wanted:
            findings.fail(f"{path}, line {number}: differs from {name}.parquet")
            return
