"""Pool runs and datasets into a run folder, as if one run had done it all.

Trials that sources share count once, and must agree. Sources are not changed, and no code that they name
is run. The folder can be topped up, reported and published like any other.

examples:
  minesweep merge outputs/mine outputs/yours --to outputs/ours
  minesweep merge hf://datasets/my-lab/minesweeper@v1.0 --to outputs/benchmark
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="+",
        help="a run folder, an exported folder, or hf://datasets/USER/NAME",
    )
    parser.add_argument(
        "--to", metavar="RUN", type=Path, required=True, help="a new folder, or a run folder to add to"
    )


def execute(args: argparse.Namespace) -> int:
    from minesweep.base.wording import printable
    from minesweep.dataset.merge.command import merge_into

    for line in merge_into(args.to.expanduser(), args.sources):
        print(printable(line), flush=True)
    return 0
