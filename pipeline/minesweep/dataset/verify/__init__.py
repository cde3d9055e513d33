"""Check a run or a dataset: its checksums, its summaries against its rows, and its rows against the engine.

The three steps catch more and more careful changes. Only built-in solvers ever play. A user's games are
checked from their clicks, and a solver that the data names is neither imported nor run.
"""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from minesweep.base.errors import InputError
from minesweep.dataset.hub.repository import Snapshot
from minesweep.dataset.losses import losses
from minesweep.dataset.merge.pooling import merge
from minesweep.dataset.sources import held_store, open_store
from minesweep.dataset.verify.files import check_checksums, check_layout
from minesweep.dataset.verify.replaying import Replayer
from minesweep.dataset.verify.summaries import check_summaries
from minesweep.dataset.verify.trials import check_trials
from minesweep.kinds import KINDS
from minesweep.model.findings import Findings
from minesweep.runs.store import Store
from minesweep.runs.store.opening import open_for_writing


def verify(source: str, revision: str | None, sample: int | None, seed: int) -> Findings:
    """Check a source. `sample` is how many trials of each kind to replay, or None for all."""
    findings = Findings()
    with held_store(source, revision) as store:
        replayer = Replayer(store, findings, sample, Random(seed))
        check_checksums(store, findings)
        store.ignore_checksums()  # a changed file is read all the same, to tell what in it was changed
        for kind in KINDS.values():
            with findings.reading(f"the trials of {kind.name}"):
                check_trials(store, kind, replayer, findings)
            with findings.reading(f"the rows of {kind.name}"):
                check_layout(store, kind, findings)
        with findings.reading("the summaries"):
            check_summaries(store, findings)
        if isinstance(store.files, Snapshot) and store.files.is_pull_request and not findings.problems:
            _check_keeps(open_store(store.name), store, findings)
    return findings


def _check_keeps(main: Store, proposed: Store, findings: Findings) -> None:
    """Check that a pull request holds all the results of the main branch, unchanged."""
    main.name, proposed.name = "the main branch", "the pull request"
    findings.checked["points of the main branch kept"] += len(main.points)
    for loss in losses(main, proposed):
        findings.fail(f"the pull request lacks results of the main branch, or is older than they are: {loss}")
    with TemporaryDirectory(prefix="minesweep-") as scratch, open_for_writing(Path(scratch)) as writer:
        try:
            merge([main, proposed], writer)
        except InputError as disagreement:
            findings.fail(str(disagreement))
