"""The `optimal` experiment: the most layouts of a small board that any strategy wins.

Each trial searches the games in which the first click shows one particular number.
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.boards.names import board_label
from minesweep.model.axes import ALL, DEAL_AXES, Axis, deals, whole
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.table import (
    ASKED_DENSITY,
    CPU_SECONDS,
    DEALT,
    FLOAT,
    INT,
    TEXT,
    Column,
    Row,
    Table,
    fraction_text,
)
from minesweep.model.tally import Totals
from minesweep.model.topic import CardText, Stored
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display
from minesweep_engine.census.symmetry import first_mirror
from minesweep_engine.game.rules import Convention, Deal

MOST_CELLS = 64  # a layout is one word
MOST_LAYOUTS = 15_000_000  # they are all listed, which then takes about 2 GB

_SECONDS_PER_LAYOUT = 2e-4  # of one search; on the high side for most boards
_POINT_COLUMNS = (*DEALT, Column("budget", INT, "Nodes allowed for each number under the first click."))
_POINT_FIELDS = (
    *fields.DEAL[:3],
    fields.custom(
        "budget", lambda row: f"a budget of {plural(row['budget'], 'node')}", is_number=False, folds=True
    ),
)

OPTIMAL = Table(
    "optimal",
    "The most layouts that any strategy wins: one row per board, convention and click.",
    (
        *_POINT_COLUMNS,
        ASKED_DENSITY,
        Column("layouts", INT, "Equally likely deals."),
        Column("wins", INT, "Those that perfect play wins; null if the search ran out of its budget."),
        Column("win_rate", FLOAT, "`wins` over `layouts`."),
        Column("win_rate_fraction", TEXT, "`win_rate` as `n/d`."),
        CPU_SECONDS,
    ),
    Display(
        "Optimal play",
        (
            *_POINT_FIELDS,
            fields.number("layouts", "layouts"),
            fields.custom("wins", lambda row: "raise budget" if row["wins"] is None else f"{row['wins']:,}"),
            fields.rate("win rate, %", "win_rate", ".4f"),
        ),
        "Every figure is exact.",
        headline=True,
    ),
)


class Optimal(Kind):
    name = "optimal"
    unit = "searches"
    has_long_trials = True
    axes = {key: DEAL_AXES[key] for key in ("mines", "density", "convention", "click")} | {
        "board": DEAL_AXES["board"]._replace(default="4x4/4"),
        "budget": Axis(whole(1), "3e10"),
    }
    point_columns = _POINT_COLUMNS
    point_fields = _POINT_FIELDS
    summaries = (OPTIMAL,)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        for deal in deals({**values, "trials": ALL}):
            _check_limits(deal)
            mirrors_another = values["click"] == ALL and deal != first_mirror(deal)
            point = Point.dealt(self.name, deal, budget=values["budget"])
            yield point, 0 if mirrors_another else len(_first_numbers(deal))

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return ("optimal",)

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        from minesweep_engine.census.optimal.play import optimal_wins

        deal, budget = _problem(point)
        found = [optimal_wins(deal, number, budget) for number in _first_numbers(deal)[start:stop]]
        return Computed({"wins": sum(filter(None, found)), "unsolved": found.count(None)})

    def slow_trial_seconds(self, point: Point) -> float:
        return point.deal.layouts * _SECONDS_PER_LAYOUT

    def is_cut_short(self, point: Point, totals: Totals) -> bool:
        return False  # an unfinished point has no summary row at all

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        if not _is_whole(point, totals):
            return {}
        layouts = point.deal.layouts
        row: Row = {"layouts": layouts, "cpu_seconds": totals.cpu_seconds}
        if not totals.tally.get("unsolved"):
            rate = Fraction(wins := totals.tally.get("wins", 0), layouts)
            row |= {"wins": wins, "win_rate": float(rate), "win_rate_fraction": fraction_text(rate)}
        return {OPTIMAL.name: [row]}

    def summary_rows(self, table: Table, stored: Stored) -> Iterator[Row]:
        """Yield a row for each point. A click that was not searched takes the result of its mirror image."""
        results = list(stored.results(self.name))
        solved = {_problem(point): totals for point, totals in results if _is_whole(point, totals)}
        for point, own in results:
            for row in self.summarize(point, solved.get(_problem(point), own)).get(table.name, ()):
                yield (
                    point.row
                    | row
                    | {"cpu_seconds": own.cpu_seconds, ASKED_DENSITY.name: stored.asked_density(point)}
                )

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.present.charts import plots_of
        from minesweep.present.quantity import Quantity

        rate = Quantity(self.name, "win_rate", "optimal", "Optimal win rate", interval=None, is_rate=True)
        yield from plots_of(
            rate, results[self.name].drop_duplicates(["board", "convention", "click", "wins"])
        )

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"{plural(rows[self.name], 'result')} of optimal play")


def _problem(point: Point) -> tuple[Deal, int]:
    """Return a key for the search that a point needs. Mirror-image clicks with equal budgets share one."""
    return first_mirror(point.deal), point.columns["budget"]


def _first_numbers(deal: Deal) -> range:
    near = len(deal.board.neighbours(deal.click))
    far, mines = deal.board.cells - 1 - near, deal.board.mines
    return range(max(mines - far, 0), 1 + (0 if deal.convention == Convention.OPENING else min(near, mines)))


def _is_whole(point: Point, totals: Totals) -> bool:
    return totals.trials == len(_first_numbers(point.deal))


def _check_limits(deal: Deal) -> None:
    board = f"board={board_label(deal.board)}"
    if deal.board.cells > MOST_CELLS:
        raise InputError(
            f"{board} has {deal.board.cells:,} cells, and optimal play is searched on at most {MOST_CELLS}. "
            "Take a smaller board, or measure a solver with experiment=games."
        )
    if deal.layouts > MOST_LAYOUTS:
        raise InputError(
            f"{board} has {Decimal(deal.layouts):.4g} layouts, and optimal play is searched over at most "
            f"{MOST_LAYOUTS:,}. Take fewer mines or cells, or measure a solver with experiment=games."
        )
