"""The `first_click` experiment: how many cells the first click opens."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import Any

from minesweep.base.errors import InputError
from minesweep.base.ranges import Ranges
from minesweep.base.statistics import mean_half_width, mean_se
from minesweep.kinds.first_click import swept
from minesweep.model.axes import DEAL_AXES, PRECISION_AXIS, Axis, deals, trials_of
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.sample import Sample, fraction_columns, mean_columns, rate_columns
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
from minesweep.model.topic import CardText
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display

_LARGE_OPENING = 20
_FEWEST_FOR_PRECISION = 1000  # openings are skewed: fewer trials can miss the large ones altogether

FIRST_CLICK = Table(
    "first_click",
    "What the first click opens: one row per board, convention and click.",
    (
        *DEALT,
        ASKED_DENSITY,
        Column("trials", INT, "Layouts dealt."),
        Column("p_zero_exact", FLOAT, "The chance that the click shows a zero, by formula."),
        Column("p_zero_exact_fraction", TEXT, "`p_zero_exact` as `n/d`."),
        *rate_columns("p_zero", "The share of clicks that showed a zero."),
        Column("p_mine_exact", FLOAT, "The chance that the click hits a mine, by formula."),
        *mean_columns("p_mine", "The share of clicks that hit a mine."),
        *mean_columns("mean_opened", "The mean number of cells opened. A mine opens none."),
        *rate_columns("p_open_20", "The share of clicks that opened 20 cells or more."),
        *fraction_columns("p_zero", "p_mine", "mean_opened", "p_open_20"),
        CPU_SECONDS,
    ),
    Display(
        "First click",
        (
            *fields.DEAL,
            fields.number("boards", "trials"),
            fields.custom("zero by formula, %", lambda row: f"{100 * row['p_zero_exact']:.2f}"),
            fields.rate("zero, %", "p_zero"),
            fields.custom("mine, %", lambda row: f"{100 * row['p_mine']:.2f}" if row["p_mine_exact"] else ""),
            fields.mean("cells opened", "mean_opened"),
            fields.rate("20 or more, %", "p_open_20"),
        ),
        fields.INTERVALS,
        headline=True,
    ),
)

OPENING_SIZES = Table(
    "opening_sizes",
    "The histogram of cells opened by the first click: one row per point and size that came up.",
    (
        *DEALT,
        Column("opened", INT, "Cells opened; 0 if the click hit a mine."),
        Column("count", INT, "Trials that opened that many."),
    ),
    keys=("point_id", "opened"),
)


class FirstClick(Kind):
    name = "first_click"
    unit = "boards"
    axes = DEAL_AXES | PRECISION_AXIS | {"trials": Axis(DEAL_AXES["trials"].read, "1e6")}
    summaries = (FIRST_CLICK, OPENING_SIZES)
    suits_threads = True

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        for deal in deals(values):
            try:
                trials = deal.layouts if swept.is_swept(deal) else trials_of(deal, values)
            except InputError as error:
                need = swept.unmet_need(deal)
                hint = f" To count layouts without visiting them takes {need}." if need else ""
                raise InputError(f"{error}{hint}") from None
            yield Point.dealt(self.name, deal), trials

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return ("openings",) if swept.is_swept(point.deal) else ("first_click",)

    def missing(self, point: Point, goal: int, totals: Totals) -> Ranges:
        if swept.is_swept(point.deal):
            return swept.missing_passes(point.deal, totals)
        return super().missing(point, goal, totals)

    def unit_of(self, point: Point) -> str:
        return "passes" if swept.is_swept(point.deal) else self.unit

    def is_cut_short(self, point: Point, totals: Totals) -> bool:
        if not point.exhaustive or not totals.trials:
            return False
        return 0 < sum(swept.tally_of_layouts(point.deal, totals)["sizes"]) < point.deal.layouts

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        from minesweep_engine.census.first_click import count_openings

        if point.exhaustive and start >= point.deal.layouts:
            return Computed(swept.tally_passes(point.deal, start, stop))
        sizes, zeros = count_openings(point.deal, start, stop)
        return Computed({"sizes": sizes[: sizes.nonzero()[0][-1] + 1].tolist(), "zeros": int(zeros)})

    def half_width(self, point: Point, totals: Totals) -> float:
        deal, sizes = point.deal, totals.tally["sizes"]
        error = mean_se(*_moments(sizes), totals.trials)
        is_certain = not deal.board.mines or not (deal.p_zero or deal.p_mine)
        if error is None or totals.trials < _FEWEST_FOR_PRECISION or not (error or is_certain):
            return inf
        return mean_half_width(error, 0 if is_certain else len(sizes) - 1, totals.trials)

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        deal, tally = point.deal, swept.tally_of_layouts(point.deal, totals)
        sizes = tally["sizes"]
        if not (trials := sum(sizes)):
            return {}  # the passes of a sweep give no result until all are stored
        sample = Sample.of(point, trials)
        row = {
            "trials": trials,
            "p_zero_exact": float(deal.p_zero),
            "p_zero_exact_fraction": fraction_text(deal.p_zero),
            "p_mine_exact": float(deal.p_mine),
            **sample.rate("p_zero", tally["zeros"]),
            **sample.rate("p_mine", sizes[0]),
            **sample.rate("p_open_20", sum(sizes[_LARGE_OPENING:])),
            **sample.mean("mean_opened", *_moments(sizes)),
            "cpu_seconds": totals.cpu_seconds,
        }
        histogram = [{"opened": size, "count": count} for size, count in enumerate(sizes) if count]
        return {FIRST_CLICK.name: [row], OPENING_SIZES.name: histogram}

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.first_click.figures import OPENING, plot
        from minesweep.present.charts import plots_of

        points = results[FIRST_CLICK.name]
        yield from plots_of(OPENING, points)
        yield plot(points, lambda ids: results.read(OPENING_SIZES.name, ids).to_pandas())

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"{sum(results.read(FIRST_CLICK.name)['trials'].to_pylist()):,} first clicks")


def _moments(sizes: list[int]) -> tuple[int, int]:
    """Sum the cells opened, and their squares, over a histogram of opening sizes."""
    return sum(size * n for size, n in enumerate(sizes)), sum(size * size * n for size, n in enumerate(sizes))
