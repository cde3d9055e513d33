"""Rebuild a run's summary tables, figures and report.html from what is stored. Nothing is played.

examples:
  minesweep report outputs/papers
  minesweep report outputs/density --figures pdf
"""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a run folder")
    parser.add_argument(
        "--figures",
        action="append",
        default=[],
        type=str.lower,
        choices=["png", "pdf", "svg"],
        help="write the figures as this file type too; PNG is always written",
    )


def execute(args: argparse.Namespace) -> int:
    from minesweep.runs.aggregate import write_summaries
    from minesweep.runs.report import write_report
    from minesweep.runs.store import RunFolder, lock
    from minesweep.runs.store.manifest import has_lost_manifest
    from minesweep.runs.store.recovery import recover

    root = args.run.expanduser()
    if not has_lost_manifest(root):
        RunFolder(root)  # refuses a stranger's folder before the lock touches it
    with lock(root):
        for repair in recover(root):
            print(repair, file=sys.stderr)
        folder = RunFolder(root)
        write_summaries(folder)
        report = write_report(folder, args.figures)
    for fault in folder.damage:
        print(f"Damage: {fault}. Its trials are left out.", file=sys.stderr)
    if folder.unfinished:
        print(folder.unfinished, file=sys.stderr)
    print(f"Report: {report}")
    return 1 if folder.damage else 0
