"""Rebuild a run's summary tables, figures and report.html from what is stored. Nothing is played.

Of a dataset, it makes the same from the published tables, in a folder of its own.

examples:
  minesweep report outputs/papers
  minesweep report outputs/density --figures pdf --tables tex
  minesweep report hf://datasets/my-lab/minesweeper
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from minesweep.base.errors import InputError

if TYPE_CHECKING:
    from minesweep.runs.store import Store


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
        help="write the figures as this file type too; PNG and SVG are always written",
    )
    parser.add_argument(
        "--tables",
        action="append",
        default=[],
        type=str.lower,
        choices=["tex"],
        help="write the tables for LaTeX too, as summary/NAME.tex; they need the package booktabs",
    )
    parser.add_argument(
        "--share",
        metavar="KEY",
        action="append",
        default=[],
        help="show this text parameter of your code, which is otherwise withheld; may be repeated",
    )


def execute(args: argparse.Namespace) -> int:
    from minesweep.dataset.sources import open_store
    from minesweep.runs.store.manifest import has_lost_manifest

    root, also_as = Path(args.run).expanduser(), args.figures + args.tables
    if not has_lost_manifest(root) and (store := open_store(args.run)).seal:
        return _report_dataset(store, args.to.expanduser() if args.to else store.beside("report"), also_as)
    if args.to:
        raise InputError("--to is for a dataset. A run's report goes in its own folder: leave --to out.")
    return _report_run(root, also_as, args.share)


def _report_dataset(store: "Store", target: Path, also_as: list[str]) -> int:
    from minesweep.kinds import SUMMARIES
    from minesweep.model.table import conform
    from minesweep.runs.report import write_report
    from minesweep.runs.store import is_run_folder
    from minesweep.runs.store.index import INDEX
    from minesweep.runs.store.summary import write_tables

    if target.is_file() or is_run_folder(target) or (target / INDEX).exists():
        raise InputError(
            f"{target} is a file, a run or a dataset. Give the report a folder of its own, with --to."
        )
    held = (table for table in SUMMARIES.values() if table.name in store.summary_names)
    write_tables(((table, [conform(store.summary(table.name), table.schema)]) for table in held), target)
    print(f"Report: {write_report(store, also_as, target)}")
    return 0


def _report_run(root: Path, also_as: list[str], shared: list[str]) -> int:
    from minesweep.dataset.sources import open_store
    from minesweep.runs.aggregate import summarizing
    from minesweep.runs.report import write_report
    from minesweep.runs.store import lock
    from minesweep.runs.store.recovery import recover

    with lock(root):
        for repair in recover(root):
            print(repair, file=sys.stderr)
        with summarizing(folder := open_store(root)):
            report = write_report(folder, also_as, shared=shared)
    for fault in folder.damage:
        print(f"Damage: {fault}. Its trials are left out.", file=sys.stderr)
    if folder.unfinished:
        print(folder.unfinished, file=sys.stderr)
    print(f"Report: {report}")
    return 1 if folder.damage else 0
