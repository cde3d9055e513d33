"""Check a run or a dataset: its checksums, its summaries against its rows, and a sample against the engine.

The three steps catch more and more careful changes. Only built-in solvers ever play: a solver that the data
names is text here, and is neither imported nor run.
"""

from random import Random

from minesweep.base.errors import MinesweepError
from minesweep.dataset.index import RECORDS
from minesweep.dataset.sources import held_source
from minesweep.dataset.verify.dataset import check_dataset
from minesweep.dataset.verify.records import check_records
from minesweep.dataset.verify.replaying import Replayer
from minesweep.dataset.verify.run import check_run
from minesweep.model.findings import Findings
from minesweep.runs.store import RunFolder


def verify(source: str, revision: str | None, sample: int | None, seed: int) -> Findings:
    """`sample` is how many trials of each kind to replay; None for all."""
    findings = Findings()
    replayer = Replayer(findings, sample, Random(seed))
    with held_source(source, revision) as opened:
        if isinstance(opened, RunFolder):
            check_run(opened, replayer, findings)
        else:
            check_dataset(opened, replayer, findings)
            if opened.index.format > 1 and not findings.problems:  # or each would be told twice
                try:
                    with findings.reading(RECORDS):
                        check_records(opened, replayer, findings)
                except MinesweepError as error:
                    findings.fail(str(error))
    return findings
