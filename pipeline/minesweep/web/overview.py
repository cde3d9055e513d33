"""What the Runs screen shows of one run or dataset: its state, its tables and the report's figures."""

import base64
import hashlib
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pydantic import Field, NonNegativeInt

from minesweep.kinds import SUMMARIES
from minesweep.kinds.games.kind import Games
from minesweep.kinds.games.leaderboard import LEADERBOARD
from minesweep.model.table import DEAL_COLUMNS, conform
from minesweep.present.results import Results
from minesweep.present.sheet import Display, Sheet
from minesweep.runs.public import PublicView
from minesweep.runs.public.rules import error_kind
from minesweep.runs.store import Store
from minesweep.runs.store.activity import Activity, is_running
from minesweep.web.sources import RunBody

PAGE_ROWS = 200
_FAILURE = re.compile(r".*?\(point (\w+)\) failed: (.*)", re.DOTALL)
_OUR_LEAD_IN = re.compile(
    r"^.*?(, in trial \d+:|counts as lost[.:]) "
)  # what comes before a user's own error
_PLACE = re.compile(r" \(\w+\.py:\d+\)$")


class OverviewBody(RunBody):
    version: str | None = None  # of the tables that the page has, which are then not sent again
    first_rows: dict[str, NonNegativeInt] = Field(default_factory=dict)  # of each table that was paged


def overview(store: Store, asked: OverviewBody) -> dict[str, Any]:
    running = not store.seal and is_running(store.path)
    activity = Activity() if store.seal else Activity.read(store.path)
    unfinished = None if running or store.seal else store.unfinished
    version, failures = _version(store), _public_failures(store, activity.failures)
    return {
        "name": store.name,
        "running": running,
        "progress": activity.progress if running else [],
        "warnings": list(filter(None, [*failures, *store.damage, store.caveat, unfinished])),
        "version": version,
        "tables": None if asked.version == version else _tables(store, asked.first_rows),
    }


def figures(store: Store, _: RunBody) -> list[dict[str, str]]:
    return _drawn(store)


@lru_cache(maxsize=1)
def _drawn(store: Store) -> list[dict[str, str]]:
    from minesweep.present.style import house_style  # Matplotlib is slow to import
    from minesweep.runs.report import plots

    with house_style():
        return [
            {"title": plot.title, "caption": plot.caption, "png": base64.b64encode(plot.render()).decode()}
            for plot in plots(Results(store.summary_files))
        ]


def _public_failures(store: Store, lines: list[str]) -> Iterator[str]:
    """Yield a run's failure messages, cutting errors from a user's code down to their type and line.

    The full text of such an error may hold secrets.
    """
    if not (lines and isinstance(store, PublicView) and any(at.has_own_code for at in store.points.values())):
        yield from lines
        return
    for failure in filter(None, map(_FAILURE.fullmatch, lines)):
        if point := store.shown.get(failure[1]):
            yield f"{point} failed: {_kind_and_place(failure[2]) if point.has_own_code else failure[2]}"
    yield f"Your code's messages may hold secrets. Read them with: minesweep status {shlex.quote(store.name)}"


def _kind_and_place(cause: str) -> str:
    """Cut a message such as `mine:size, in trial 0: KeyError: 'x' (mine.py:2)` to `KeyError (mine.py:2)`."""
    place = _PLACE.search(cause)
    return error_kind(_OUR_LEAD_IN.sub("", _PLACE.sub("", cause))) + (place[0] if place else "")


def _version(store: Store) -> str:
    """Hash the checksums of the store's files into a string that changes whenever its results do."""
    checksums = store.seal.checksums.values() if store.seal else [at.sha256 for at in store.manifest.files]
    return hashlib.sha256("".join(map(str, checksums)).encode()).hexdigest()


def _tables(store: Store, first_rows: dict[str, int]) -> list[dict[str, Any]]:
    results, pages = Results(store.summary_files), []
    with_games = {point.id for point, _ in store.results(Games.name)}
    for name, table in SUMMARIES.items():
        if table.display and name in results:
            rows = conform(results.read(name), table.schema)
            if len(rows := _where_solvers_meet(rows) if table is LEADERBOARD else rows):
                pages.append(_page(name, table.display, rows, first_rows.get(name, 0), with_games))
    return pages


def _page(name: str, display: Display, rows: pa.Table, first: int, with_games: set[str]) -> dict[str, Any]:
    first = first if first < len(rows) else 0
    shown = rows.slice(first, PAGE_ROWS)
    sheet = Sheet(name, "", replace(display, findings=None), shown, PAGE_ROWS)
    findings = display.findings(rows.to_pylist()) if display.findings else ()  # of all the rows
    return {
        "name": name,
        "title": display.title,
        "note": " ".join([sheet.note, *findings]),
        "columns": [{"heading": field.heading, "is_number": field.is_number} for field in sheet.fields],
        "rows": sheet.rows,
        "points": [
            row["point_id"] if row.get("point_id") in with_games else None for row in shown.to_pylist()
        ],
        "first": first,
        "total": len(rows),
        "page_rows": PAGE_ROWS,
    }


def _where_solvers_meet(leaderboard: pa.Table) -> pa.Table:
    deals = list(zip(*(leaderboard[column.name].to_pylist() for column in DEAL_COLUMNS), strict=True))
    entries = Counter(deals)
    return leaderboard.filter(pa.array([entries[deal] > 1 for deal in deals], pa.bool_()))
