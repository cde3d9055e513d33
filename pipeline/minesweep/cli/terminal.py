"""Summary tables, and the plan of a dry run, for a person at a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from rich.console import Console

from minesweep.base.wording import p_value_text, plural, printable
from minesweep.kinds import KINDS
from minesweep.kinds.reproduction.terminal import render as render_reproduction
from minesweep.model.kind import Row
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import DEAL_COLUMNS, POINT_ID, SOLVER_COLUMNS, Table
from minesweep.model.tally import Totals
from minesweep.players.naming import abridged, distinctions
from minesweep.runs.store import RunFolder
from minesweep.runs.store.folder import SUMMARY
from minesweep.runs.store.writer import carry_over

_MOST_ROWS = 60
_DEAL = ("board", "convention", "click", "seed")
_SOLVER = ("solver", "solver_version", "solver_params", "logic")
_TOO_LONG_TO_SHOW = ("opening_sizes",)
Cells = dict[str, str]


def print_results(folder: RunFolder, asked: Sequence[Request]) -> None:
    """The rows of the points that this command asked for, and where everything is."""
    ids = pa.array([request.point.id for request in asked])
    names = folder.summary_names
    for table in (table for kind in KINDS.values() for table in kind.summaries):
        if table.name in names and table.name not in _TOO_LONG_TO_SHOW:
            rows = folder.summary(table.name).filter(pc.field("point_id").isin(ids))
            _print_table(table.name, rows, _FIGURES.get(table.name) or _plain_figures(table))
    if "comparisons" in names:
        ours = pc.field("point_a").isin(ids) | pc.field("point_b").isin(ids)
        _print_table("comparisons", folder.summary("comparisons").filter(ours), _comparison)
    if "reproduction" in names:
        wanted = set(ids.to_pylist())
        rows = folder.summary("reproduction").to_pylist()
        if rows := [row for row in rows if wanted.intersection((row["point_ids"] or "").split())]:
            Console(highlight=False).print(render_reproduction(rows))
            print()
    if others := len(folder.points.keys() - set(ids.to_pylist())):
        print(f"The files also hold {plural(others, 'point')} from earlier runs.")
    places = {"Tables": f"{SUMMARY}/", "Trials": "trials/", "Report": "report.html"}
    for label, place in places.items():
        if (folder.path / place).exists():
            print(f"{label}: {folder.path / place}")


def print_plan(asked: Sequence[Request], folder: RunFolder | None) -> None:
    unfinished = 0
    for kind in KINDS.values():
        requests = [request for request in asked if request.point.kind == kind.name]
        lines = []
        for request, labels in zip(requests, _plan_labels([each.point for each in requests]), strict=True):
            totals = (folder and folder.totals.get(request.point.id)) or Totals()
            carried = carry_over(request, folder) if folder else request
            left = 0 if carried.is_done(totals) else max(carried.trials, carried.floor) - totals.trials
            unfinished += left > 0
            up_to = "up to " if request.precision and left else ""
            counts = {"trials": f"{request.trials:,}", "stored": f"{totals.trials:,}"}
            lines.append(labels | counts | {"to compute": f"{up_to}{left:,}"})
        if lines:
            print(kind.name, *_aligned(lines, left=len(lines[0]) - 3), "", sep="\n")
    print(f"{plural(len(asked), 'point')}, {unfinished:,} to compute.")


def _plan_labels(points: Sequence[Point]) -> list[Cells]:
    rows = [point.row for point in points]
    if rows and "board" in rows[0]:
        return [{"point_id": row["point_id"]} | label for row, label in zip(rows, _labels(rows), strict=True)]
    return [{name: _label(row[name]) for name in ("point_id", "unknown", "mines")} for row in rows]


def _print_table(name: str, table: pa.Table, figures: Callable[[Row], Cells]) -> None:
    rows = table.slice(0, _MOST_ROWS).to_pylist()
    if not rows:
        return
    labels = _labels(rows)
    # A setting that all rows share goes in the title, to keep the table narrow.
    shared = {key: text for key, text in labels[0].items() if all(each.get(key) == text for each in labels)}
    shared = {key: text for key, text in shared.items() if key not in ("board", "solver", "a", "b")}
    lines = [
        {key: text for key, text in label.items() if key not in shared} | figures(row)
        for label, row in zip(labels, rows, strict=True)
    ]
    title = " ".join(f"{key}={text}" for key, text in shared.items())
    print(f"{name}  {title}".rstrip(), *_aligned(lines, left=len(labels[0]) - len(shared)), sep="\n")
    if len(table) > len(rows):
        print(f"  ... and {len(table) - len(rows):,} more rows, in {SUMMARY}/{name}.csv")
    print()


def _labels(rows: Sequence[Row]) -> list[Cells]:
    labels = [{name: _label(row[name]) for name in _DEAL if name in row} for row in rows]
    if "solver" in rows[0]:
        for label, row, name in zip(labels, rows, _solver_names(rows), strict=True):
            label |= {"solver": name, "logic": row["logic"]}
    elif "solver_a" in rows[0]:
        sides = [{name: row[f"{name}_{side}"] for name in _SOLVER} for row in rows for side in "ab"]
        names = iter(_solver_names(sides, with_logic=True))
        for label in labels:
            label["a"], label["b"] = islice(names, 2)
    return labels


def _solver_names(rows: Sequence[Row], with_logic: bool = False) -> list[str]:
    """Each solver's name, with whatever tells it from others of that name."""
    told = abridged([row["solver"] for row in rows], distinctions(rows, with_logic))
    return [printable(" ".join([row["solver"], *own])) for row, own in zip(rows, told, strict=True)]


def _label(value: Any) -> str:
    return "none" if value is None else printable(str(value))


def _aligned(lines: Sequence[Cells], left: int) -> Iterator[str]:
    """The first `left` columns are labels; the rest are figures. Nothing is cut to fit the screen."""
    names = list(dict.fromkeys(name for line in lines for name in line))
    widths = [max(len(name), *(len(line.get(name, "")) for line in lines)) for name in names]

    def join(cells: Iterable[str]) -> str:
        sized = enumerate(zip(cells, widths, strict=True))
        return (
            "  "
            + "  ".join(cell.ljust(w) if at < left else cell.rjust(w) for at, (cell, w) in sized).rstrip()
        )

    yield join(names)
    yield join("-" * width for width in widths)
    yield from (join(line.get(name, "") for name in names) for line in lines)


def _with_error(value: float, error: float | None) -> str:
    return f"{value:.3f}" if not error else f"{value:.3f} ± {error:.3f}"


def _interval(row: Row, name: str, sign: str = "") -> Cells:
    if exact := row[f"{name}_fraction"]:
        return {"exactly": exact}
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return {} if low is None else {"95% interval": f"{low:{sign}.2%} to {high:{sign}.2%}"}


def _first_click(row: Row) -> Cells:
    cells = {
        "trials": f"{row['trials']:,}",
        "zero": f"{row['p_zero']:.2%}",
        "formula": f"{row['p_zero_exact']:.2%}",
        "opened ± se": _with_error(row["mean_opened"], row["mean_opened_se"]),
        "20+": f"{row['p_open_20']:.2%}",
    }
    if row["mean_opened_fraction"]:
        cells["opened exactly"] = row["mean_opened_fraction"]
    return cells | ({"mine": f"{row['p_mine']:.2%}"} if row["p_mine_exact"] else {})


def _fifty_fifty(row: Row) -> Cells:
    counted = row["placements_counted"]
    return {
        "unknown": str(row["unknown"]),
        "mines": str(row["mines"]),
        "middle": f"{row['p_middle']:.6f}",
        "end": f"{row['p_end']:.6f}",
        "formula": row["p_middle_fraction"],
        "exhaustive": row["exhaustive_fraction"] or "",
        "placements": "not counted" if counted is None else f"{counted:,}",
    }


def _games(row: Row) -> Cells:
    cells = {
        "games": f"{row['trials']:,}",
        "won": f"{row['win_rate']:.2%}",
        **_interval(row, "win_rate"),
        "no guess": f"{row['no_guess_rate']:.2%}",
        "guesses": f"{row['mean_guesses']:.3f}",
    }
    counts = {"inexact": row["inexact_games"], "errors": row["errors"]}
    return cells | {name: f"{count:,}" for name, count in counts.items() if count}


def _comparison(row: Row) -> Cells:
    cells = {"games": f"{row['trials']:,}", "a - b": f"{row['difference']:+.2%}"}
    cells |= _interval(row, "difference", sign="+")
    return cells | ({} if row["p_value"] is None else {"p": p_value_text(row["p_value"])})


def _plain_figures(table: Table) -> Callable[[Row], Cells]:
    """For a table with no layout of its own: every column that is not the point's."""
    names = [
        column.name for column in table.columns if column not in (POINT_ID, *DEAL_COLUMNS, *SOLVER_COLUMNS)
    ]

    def text(value: Any) -> str:
        return (
            f"{value:.4g}"
            if isinstance(value, float)
            else f"{value:,}"
            if type(value) is int
            else _label(value)
        )

    return lambda row: {name: text(row[name]) for name in names}


_FIGURES: Mapping[str, Callable[[Row], Cells]] = {
    "first_click": _first_click,
    "fifty_fifty": _fifty_fifty,
    "games": _games,
}
