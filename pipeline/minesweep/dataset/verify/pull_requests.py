"""Verify that a pull request only adds results to the main branch."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from minesweep.base.errors import InputError
from minesweep.dataset.hub.repository import Snapshot
from minesweep.dataset.losses import losses
from minesweep.dataset.merge.pooling import merge
from minesweep.kinds.games.leaderboard import LEADERBOARD, Leaderboard
from minesweep.model.findings import Findings
from minesweep.runs.store import Store
from minesweep.runs.store.card_text import card_of, licence_in, owners_text
from minesweep.runs.store.index import INDEX
from minesweep.runs.store.opening import open_for_writing


def changed_points(main: Store, proposed: Store) -> set[str]:
    """Find the ids of the points that a pull request adds, or adds trials to."""
    had = {at: totals.trials for at, totals in main.totals.items()}
    return {at for at, totals in proposed.totals.items() if totals.trials != had.get(at)}


def check_pull_request(main: Store, proposed: Store, findings: Findings) -> None:
    main.name, proposed.name = "the main branch", "the pull request"
    findings.checked["points of the main branch kept"] += len(main.points)
    if proposed.migrated:
        findings.fail("the pull request has the format of an earlier release, whose ranks are not checked")
    for loss in losses(main, proposed):
        findings.fail(f"the pull request lacks results of the main branch, or is older than they are: {loss}")
    with TemporaryDirectory(prefix="minesweep-") as scratch, open_for_writing(Path(scratch)) as writer:
        try:
            merge([main, proposed], writer)
        except InputError as disagreement:
            findings.fail(str(disagreement))
    for change in (*_changes_to_entries(main, proposed), *_changes_to_the_cover(main, proposed)):
        findings.fail(f"the pull request changes {change}")


def _changes_to_entries(main: Store, proposed: Store) -> Iterator[str]:
    for at in sorted(main.points.keys() & proposed.points.keys()):
        old, new = main.points[at], proposed.points[at]
        if old.columns != new.columns and not _only_shares_more(old.params, new.params):
            yield f"the parameters of {old}"
        if main.credits.get(at) != proposed.credits.get(at):
            yield f"who is credited with {old}"
    before, after = (Leaderboard().summary_rows(LEADERBOARD, each) for each in (main, proposed))
    ranked = {row["point_id"] for row in before if row["rank"]}
    for row in (row for row in after if row["point_id"] in ranked and not row["rank"]):
        yield (
            f"the common trials to {row['common_trials']:,}, which leaves {main.points[row['point_id']]} "
            f"without a rank. Its entries should have {row['trials']:,} games"
        )


def _only_shares_more(old: str, new: str) -> bool:
    before, after = json.loads(old), json.loads(new)
    changed = [value for name, value in before.items() if after.get(name) != value]
    return before.keys() == after.keys() and bool(changed) and all("<withheld" in str(at) for at in changed)


def _changes_to_the_cover(main: Store, proposed: Store) -> Iterator[str]:
    assert main.seal
    assert proposed.seal
    old, new = card_of(main.files), card_of(proposed.files)
    if main.seal.title and (main.seal.title, main.seal.authors) != (
        proposed.seal.title,
        proposed.seal.authors,
    ):
        yield "the title or the authors"
    if (licence_in(old), owners_text(old, True)) != (licence_in(new), owners_text(new, True)):
        yield "the licence, or the owner's text in the card"
    ours = {
        INDEX,
        ".gitattributes",
        *main.seal.checksums,
        *proposed.seal.checksums,
    }  # the hub edits the second
    snapshots = (at.files for at in (main, proposed) if isinstance(at.files, Snapshot))
    blobs = [{(path, file.blob_id) for path, file in at.files.items()} for at in snapshots]
    yield from sorted(
        {f"{path}, which is no part of the results" for path, _ in blobs[0] ^ blobs[1] if path not in ours}
    )
