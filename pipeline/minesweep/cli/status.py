"""Show how far a run has got: its points, rate, time left, workers and failures.

It works from any shell that sees the folder, during the run or after it.

examples:
  minesweep status outputs/games
  minesweep status outputs/games --json
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from minesweep.base.wording import plural, printable

if TYPE_CHECKING:
    from minesweep.runs.status import Status

_MOST_ROWS = 40
_MOST_FAILURES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a run folder")
    parser.add_argument("--json", action="store_true", help="print it as JSON, with every point")


def execute(args: argparse.Namespace) -> int:
    from minesweep.runs.status import Status

    status = Status(args.run.expanduser())
    if args.json:
        print(json.dumps(status.to_dict(), indent=2))
    else:
        print(*_tables(status), *map(printable, _summary(status)), sep="\n")
    return 0


def _tables(status: "Status") -> Iterator[str]:
    import pyarrow as pa

    from minesweep.kinds import KINDS
    from minesweep.present import fields
    from minesweep.present.sheet import Display, Sheet

    counts = (
        fields.number("trials", "trials"),
        fields.number("of", "goal"),
        fields.custom("done", lambda row: f"{100 * row['trials'] // row['goal'] if row['goal'] else 100}%"),
        fields.count_if_any("errors", "errors"),
    )
    unfinished_first = sorted(status.points, key=lambda point: point["finished"])
    for kind in KINDS.values():
        if points := [point for point in unfinished_first if point["kind"] == kind.name]:
            display = Display("", (*kind.point_fields, *counts))
            yield from Sheet(kind.name, "", display, pa.Table.from_pylist(points), _MOST_ROWS).for_terminal()
            yield ""


def _summary(status: "Status") -> Iterator[str]:
    from minesweep.runs.execute.progress import short

    activity, finished = status.activity, sum(point["finished"] for point in status.points)
    state = "Finished" if status.finished else "Not running"
    state = f"Running on {plural(activity.workers, 'worker')}" if status.running else state
    yield f"{state}. Points done: {finished:,} of {len(status.points):,}."
    yield from activity.progress
    if not status.running and activity.rate:
        yield f"The last run ended at {short(activity.rate)} trials/s."
    yield from status.failures[:_MOST_FAILURES]
    if len(status.failures) > _MOST_FAILURES:
        yield f"... and {len(status.failures) - _MOST_FAILURES:,} more failures."
    if not status.running and status.folder.unfinished:
        yield status.folder.unfinished
