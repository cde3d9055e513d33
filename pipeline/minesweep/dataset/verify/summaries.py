"""Verifying the summary tables, by computing them again from the stored trials."""

import io
from itertools import zip_longest

import pyarrow as pa

from minesweep.base.csv_text import write_csv
from minesweep.dataset.card import essentials
from minesweep.kinds import SUMMARIES
from minesweep.kinds.games.kind import GAMES, Games
from minesweep.kinds.games.leaderboard import LEADERBOARD
from minesweep.model.findings import Findings
from minesweep.runs.store import Store
from minesweep.runs.store.card_text import card_body, card_of
from minesweep.runs.store.index import CARD, INDEX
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
            if store.migrated and table is LEADERBOARD:
                _check_old_leaderboard(store, path, stored, findings)
                continue
            again = pa.concat_tables(pieces)
            findings.compare_tables(
                path, table, *(recomputable(store, table.name, at) for at in (stored, again))
            )
            if not store.seal:
                _check_csv(store, table.name, stored, findings)
    for name, path in paths.items():
        if len(recomputable(store, name, store.stored_summary(name))):
            findings.fail(f"{path}: nothing that is stored gives this table")


def check_card(store: Store, findings: Findings) -> None:
    """Check that a dataset's README shows the true tables, and points readers to the verified files."""
    if not store.seal:
        return
    for name, splits in store.seal.tables.items():
        for path in (at.path for split, at in splits.items() if at.path != f"data/{name}/{split}.parquet"):
            findings.fail(f"{INDEX} has the table {name} at {path}, which is not where readers look for it")
    if not store.migrated:  # an earlier release drew its tables otherwise
        card = card_body(card_of(store.files))
        for what, text in essentials(store).items():
            if f"\n{card_body(text)}\n" not in card:
                findings.fail(f"{CARD} does not show {what} as the data has it")


def _check_old_leaderboard(store: Store, path: str, stored: pa.Table, findings: Findings) -> None:
    """Check an earlier release's leaderboard against the `games` table. Ranks are skipped."""
    games = {row["point_id"]: row for row in Games().summary_rows(GAMES, store)}
    findings.checked["summary rows recomputed"] += len(stored)
    for row in stored.to_pylist():
        findings.skip(
            row["point_id"], "ranked by an earlier release's rule: `minesweep merge` ranks them anew"
        )
        findings.compare(f"{path}, point_id={row['point_id']}", row, games[row["point_id"]])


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
