"""The `crossings` table: the mine density at which a rate crosses a level.

Each row is computed from a series: the stored sweep points that differ only in their number of mines.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from minesweep.kinds.crossings.curve import Curve
from minesweep.kinds.crossings.series import curve_of, series_of, surveyed
from minesweep.kinds.games.kind import Games
from minesweep.kinds.measure.kind import MEASURE_COLUMNS, Measurement
from minesweep.model.point import Point
from minesweep.model.table import DEAL_COLUMNS, FLOAT, INT, SOLVER_COLUMNS, TEXT, Column, Row, Table
from minesweep.model.tally import Totals
from minesweep.model.topic import CardText, Stored, Topic
from minesweep.players.naming import measure_names, solver_names
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display

_OF_THE_SERIES = (
    *(column for column in DEAL_COLUMNS if column.name not in ("sampling", "board", "mines", "density")),
    *SOLVER_COLUMNS,
    *MEASURE_COLUMNS,
)


def code_names(rows: Sequence[fields.Row]) -> list[str]:
    """Name each row's solver or, if it has none, its measure."""
    solvers = iter(solver_names(row for row in rows if row["solver"]))
    measures = iter(measure_names(row for row in rows if not row["solver"]))
    return [next(solvers if row["solver"] else measures) for row in rows]


CROSSINGS = Table(
    "crossings",
    "The density at which a rate crosses a level: one row per board size, solver or measure, rate and level.",
    (
        Column("point_ids", TEXT, "The points that the row rests on, by their mines, with spaces between."),
        Column("board", TEXT, "The board's size, as WIDTHxHEIGHT."),
        *_OF_THE_SERIES,
        Column("rate", TEXT, "`win_rate`, `no_guess_rate`, or a name that the measure returned."),
        Column("level", FLOAT, "The value that the rate crosses."),
        Column("density", FLOAT, "Where it does, on a straight line between whole mine counts; or null."),
        Column("density_low", FLOAT, "The low end of its 95% interval."),
        Column("density_high", FLOAT, "The high end of that interval."),
        Column("trials", INT, "The trials of all those points."),
        Column("note", TEXT, "Why the row has no density; otherwise null."),
    ),
    Display(
        "Crossings",
        (
            *fields.DEAL,
            fields.Field("solver or measure", code_names, is_number=False, folds=True),
            fields.words("rate", "rate"),
            fields.number("level", "level", "g"),
            fields.rate("density, %", "density"),
            fields.number("trials", "trials"),
            fields.words("", "note"),
        ),
        "Brackets give 95% intervals.",
        headline=True,
    ),
    keys=("point_ids", "rate", "level"),
)


class Crossings(Topic):
    summaries = (CROSSINGS,)

    def summary_rows(self, table: Table, stored: Stored) -> Iterator[Row]:
        sought = defaultdict(set)
        for request in stored.requests.values():
            for crossing in request.crossings:
                sought[series_of(request.point)].add((crossing.rate, crossing.level))
        found = defaultdict(list)
        for kind in (Games.name, Measurement.name) if sought else ():
            for point, totals in stored.results(kind):
                found[series_of(point)].append((point, totals))
        for key, series in found.items():
            for rate, level in sorted(sought[key], key=lambda each: (each[0] != "win_rate", each)):
                yield _row(series, rate, level)

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.crossings.figures import plot_crossings

        rows = results.read(CROSSINGS.name).to_pylist()
        return plot_crossings(rows, code_names(rows))

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        limit = (
            "A search for a crossing chose some points, and their numbers of trials, by the results so far. "
            "The intervals in `crossings` allow for that."
        )
        return CardText(limits=(limit,))


def _row(series: list[tuple[Point, Totals]], rate: str, level: float) -> Row:
    first, curve = series[0][0], curve_of(series, rate, level)
    board = first.deal.board
    row = {column.name: first.columns.get(column.name) for column in _OF_THE_SERIES} | {
        "point_ids": " ".join(point.id for point, _ in series),
        "board": f"{board.cols}x{board.rows}",
        "rate": rate,
        "level": level,
        "trials": sum(totals.trials for _, totals in series),
    }
    if not {point.columns["mines"] for point, _ in series}.issuperset(surveyed(first)):
        return row | {"note": "The search is unfinished."}
    if not curve.crosses_once:
        return row | {"note": _why_not(curve, level, board.cells)}
    mines, (low, high) = curve.crossing()
    ends = {"density": mines, "density_low": low, "density_high": high}
    return row | {name: value / board.cells for name, value in ends.items()}


def _why_not(curve: Curve, level: float, cells: int) -> str:
    def share(mines: int) -> str:
        return f"{100 * mines / cells:.3g}%"

    if not curve.readings:
        return "The measure returned no value of this name."
    if curve.brackets[1:]:
        places = (f"between {share(low.mines)} and {share(high.mines)}" for low, high in curve.brackets)
        return f"It crosses the level more than once: {', and '.join(places)} mines."
    if curve.doubtful:
        places = (share(reading.mines) for reading in curve.doubtful[:3])
        return f"It is too near the level at {', '.join(places)} mines to tell whether it crosses there."
    first, last = curve.readings[0], curve.readings[-1]
    side = "above" if curve.clear[0].mean > level else "below"
    return f"It stays {side} the level from {share(first.mines)} to {share(last.mines)} mines."
