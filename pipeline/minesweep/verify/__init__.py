"""Check a run or a dataset: its checksums, its summaries against its rows, and a sample against the engine.

The three steps catch more and more careful changes. Only built-in solvers ever play: a solver that the data
names is text here, and is neither imported nor run.
"""

from random import Random

from minesweep.dataset.contents import held_still
from minesweep.dataset.sources import open_source
from minesweep.store import RunFolder
from minesweep.verify.dataset import check_dataset
from minesweep.verify.findings import Findings
from minesweep.verify.replaying import Replayer
from minesweep.verify.run import check_run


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
