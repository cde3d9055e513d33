"""Check a run or a dataset: its checksums, its summaries against its rows, and a sample against the engine.

The three steps catch more and more careful changes. Only built-in solvers ever play: a solver that the data
names is text here, and is neither imported nor run.
"""

from random import Random

from minesweep.dataset.contents import held_still
from minesweep.dataset.sources import open_source
from minesweep.dataset.verify.dataset import check_dataset
from minesweep.dataset.verify.replaying import Replayer
from minesweep.dataset.verify.run import check_run
from minesweep.model.findings import Findings
from minesweep.runs.store import RunFolder


def verify(source: str, revision: str | None, sample: int | None, seed: int) -> Findings:
    """`sample` is how many trials of each kind to replay; None for all."""
    opened = open_source(source, revision)
    findings = Findings()
    replayer = Replayer(findings, sample, Random(seed))
    if isinstance(opened, RunFolder):
        with held_still(opened.path) as folder:
            check_run(folder, replayer, findings)
    else:
        check_dataset(opened, replayer, findings)
    return findings
