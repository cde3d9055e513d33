"""Check a run or a dataset: its checksums, its summaries against its rows, and its rows against the engine.

The three steps catch more and more careful changes. Only built-in solvers ever play. A user's games are
checked from their clicks, and a solver that the data names is neither imported nor run.
"""

from random import Random

from minesweep.dataset.hub.repository import Snapshot
from minesweep.dataset.sources import held_store, open_store
from minesweep.dataset.verify.files import check_checksums, check_layout
from minesweep.dataset.verify.pull_requests import changed_points, check_pull_request
from minesweep.dataset.verify.replaying import Replayer
from minesweep.dataset.verify.summaries import check_card, check_summaries
from minesweep.dataset.verify.trials import check_trials
from minesweep.kinds import KINDS
from minesweep.model.findings import Findings


def verify(source: str, revision: str | None, sample: int | None, seed: int) -> Findings:
    """Check a run or dataset, and return the findings.

    `sample` is how many trials of each kind of experiment to replay, or None for all.
    """
    findings = Findings()
    with held_store(source, revision) as store:
        check_checksums(store, findings)
        store.ignore_checksums()  # a changed file is read all the same, to tell what in it was changed
        is_proposed = isinstance(store.files, Snapshot) and store.files.is_pull_request
        main = open_store(store.name) if is_proposed and not findings.problems else None
        replayer = Replayer(
            store, findings, sample, Random(seed), changed_points(main, store) if main else ()
        )
        for kind in KINDS.values():
            with findings.reading(f"the trials of {kind.name}"):
                check_trials(store, kind, replayer, findings)
            with findings.reading(f"the rows of {kind.name}"):
                check_layout(store, kind, findings)
        with findings.reading("the summaries"):
            check_summaries(store, findings)
        if not findings.problems:
            check_card(store, findings)
        if main and not findings.problems:
            check_pull_request(main, store, findings)
    return findings
