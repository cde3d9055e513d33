"""Summary tables, and the plan of a dry run, for a person at a terminal."""

from collections.abc import Sequence

import pyarrow as pa

from minesweep.base.wording import plural, printable
from minesweep.kinds import KINDS, SUMMARIES
from minesweep.kinds.crossings.topic import CROSSINGS
from minesweep.kinds.reproduction.topic import REPRODUCTION
from minesweep.model.request import Request
from minesweep.model.table import named_points
from minesweep.model.tally import Totals
from minesweep.present import fields
from minesweep.present.sheet import Display, Sheet
from minesweep.runs.store import Store
from minesweep.runs.store.manifest import SUMMARY
from minesweep.runs.store.writer import carry_over

_MOST_ROWS = 60
_COUNTS = (
    fields.number("trials", "asked"),
    fields.number("stored", "stored"),
    fields.number("to compute", "left", ""),
)


def print_results(folder: Store, asked: Sequence[Request], brief: bool) -> None:
    """Print the summary tables for the requested sweep points, and the paths of the result files.

    `brief` is for the experiment that checks published figures. It adds the `reproduction` summary, and omits
    the table rows of the points that a summary in words (a digest) already covers.
    """
    ids, names = {request.point.id for request in asked}, folder.summary_names
    shown, blocks = set(ids), []
    searched = {request.point.id for request in asked if request.crossings}
    if searched and CROSSINGS.display and CROSSINGS.name in names:
        rows = _about(folder.summary(CROSSINGS.name), searched)
        print(*Sheet(CROSSINGS.name, "", CROSSINGS.display, rows, _MOST_ROWS).for_terminal(), "", sep="\n")
        shown -= searched  # show the crossing, but not the points played to find it
    for table in reversed(SUMMARIES.values()):  # digests come last, and decide what is shown before them
        if table is CROSSINGS or (table is REPRODUCTION and not brief):
            continue
        if table.display and table.name in names and (rows := _about(folder.summary(table.name), shown)):
            if table.display.digest:
                if lines := [f"  {printable(line)}" for line in table.display.digest(rows.to_pylist())]:
                    blocks.append([table.name, *lines])
                shown.difference_update(*(named_points(rows) if brief else ()))
            else:
                blocks.append([*Sheet(table.name, "", table.display, rows, _MOST_ROWS).for_terminal()])
    for block in reversed(blocks):
        print(*block, "", sep="\n")
    if others := len(folder.points.keys() - ids):
        print(f"The files also hold {plural(others, 'point')} from earlier runs.")
    places = {"Tables": f"{SUMMARY}/", "Trials": "trials/", "Report": "report.html"}
    for label, place in places.items():
        if (folder.path / place).exists():
            print(f"{label}: {folder.path / place}")


def print_plan(asked: Sequence[Request], folder: Store | None) -> None:
    unfinished, standing = 0, carry_over(asked, folder) if folder else asked
    for kind in KINDS.values():
        rows = []
        for request in (request for request in standing if request.kind is kind):
            totals = (folder and folder.totals.get(request.point.id)) or Totals()
            left = 0 if request.is_done(totals) else request.most_left(totals)
            unfinished += left > 0
            up_to = "up to " if (request.precision or request.contest) and left else ""
            counts = {"asked": request.trials, "stored": totals.trials, "left": f"{up_to}{left:,}"}
            rows.append(request.point.row | counts)
        if rows:
            display = Display("", (fields.words("point_id", "point_id"), *kind.point_fields, *_COUNTS))
            sheet = Sheet(kind.name, "", display, pa.Table.from_pylist(rows), len(rows))
            print(*sheet.for_terminal(), "", sep="\n")
    print(f"{plural(len(asked), 'point')}, {unfinished:,} to compute.")
    if any(request.crossings for request in asked):
        print("A search for a crossing begins with these, and chooses further points by their results.")


def _about(table: pa.Table, ids: set[str]) -> pa.Table:
    return table.filter([not ids.isdisjoint(named) for named in named_points(table)])
