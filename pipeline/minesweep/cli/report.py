"""Rebuild a run's summary tables, figures and report.html from what is stored. Nothing is played.

Of a dataset, it makes the same from the published tables, in a folder of its own.

examples:
  minesweep report outputs/papers
  minesweep report outputs/density --figures pdf
  minesweep report hf://datasets/my-lab/minesweeper
"""

import argparse
import sys
from pathlib import Path

from minesweep.base.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run", metavar="SOURCE", help="a run folder, an exported folder, or hf://datasets/USER/NAME"
    )
    parser.add_argument(
        "--to", metavar="DIR", type=Path, help="where a dataset's report goes (outputs/NAME-report)"
    )
    parser.add_argument(
        "--figures",
        action="append",
        default=[],
        type=str.lower,
        choices=["png", "pdf", "svg"],
        help="write the figures as this file type too; PNG is always written",
    )


def execute(args: argparse.Namespace) -> int:
    from minesweep.dataset.report import report_dataset
    from minesweep.dataset.sources import Dataset, open_source
    from minesweep.runs.store.manifest import has_lost_manifest

    root = Path(args.run).expanduser()
    if not has_lost_manifest(root) and isinstance(source := open_source(args.run), Dataset):
        target = args.to.expanduser() if args.to else source.beside("report")
        print(f"Report: {report_dataset(source, target, args.figures)}")
        return 0
    if args.to:
        raise InputError("--to is for a dataset. A run's report goes in its own folder: leave --to out.")
    return _report_run(root, args.figures)


def _report_run(root: Path, figures: list[str]) -> int:
    from minesweep.runs.aggregate import write_summaries
    from minesweep.runs.report import write_report
    from minesweep.runs.store import RunFolder, lock
    from minesweep.runs.store.recovery import recover

    with lock(root):
        for repair in recover(root):
            print(repair, file=sys.stderr)
        folder = RunFolder(root)
        write_summaries(folder)
        report = write_report(folder, figures)
    for fault in folder.damage:
        print(f"Damage: {fault}. Its trials are left out.", file=sys.stderr)
    if folder.unfinished:
        print(folder.unfinished, file=sys.stderr)
    print(f"Report: {report}")
    return 1 if folder.damage else 0
