"""What the first click opens."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import Any

from minesweep.base.statistics import Z95, mean_se
from minesweep.model.axes import DEAL_AXES, PRECISION_AXIS, Axis, deals, trials_of
from minesweep.model.kind import Computed, Kind, Row
from minesweep.model.point import Point
from minesweep.model.sample import Sample
from minesweep.model.table import DEAL_COLUMNS, FLOAT, INT, POINT_ID, TEXT, Column, Table, fraction_text
from minesweep.model.tally import Totals

_LARGE_OPENING = 20
_FEWEST_FOR_PRECISION = 1000  # openings are skewed: fewer trials can miss the large ones altogether
_IF_EXHAUSTIVE = "as `n/d`, once every layout is counted."

FIRST_CLICK = Table(
    "first_click",
    "What the first click opens: one row per board, convention and click.",
    (
        POINT_ID,
        *DEAL_COLUMNS,
        Column("trials", INT, "Layouts dealt."),
        Column("p_zero_exact", FLOAT, "The chance that the click shows a zero, by formula."),
        Column("p_zero_exact_fraction", TEXT, "`p_zero_exact` as `n/d`."),
        Column("p_zero", FLOAT, "The share of clicks that showed a zero."),
        Column("p_zero_se", FLOAT, "The standard error of `p_zero`."),
        Column("p_zero_low", FLOAT, "The low end of its 95% Wilson interval."),
        Column("p_zero_high", FLOAT, "The high end of that interval."),
        Column("p_mine_exact", FLOAT, "The chance that the click hits a mine, by formula."),
        Column("p_mine", FLOAT, "The share of clicks that hit a mine."),
        Column("p_mine_se", FLOAT, "The standard error of `p_mine`."),
        Column("mean_opened", FLOAT, "The mean number of cells opened. A mine opens none."),
        Column("mean_opened_se", FLOAT, "The standard error of `mean_opened`."),
        Column("p_open_20", FLOAT, "The share of clicks that opened 20 cells or more."),
        Column("p_open_20_se", FLOAT, "The standard error of `p_open_20`."),
        Column("p_open_20_low", FLOAT, "The low end of its 95% Wilson interval."),
        Column("p_open_20_high", FLOAT, "The high end of that interval."),
        Column("p_zero_fraction", TEXT, f"`p_zero` {_IF_EXHAUSTIVE}"),
        Column("p_mine_fraction", TEXT, f"`p_mine` {_IF_EXHAUSTIVE}"),
        Column("mean_opened_fraction", TEXT, f"`mean_opened` {_IF_EXHAUSTIVE}"),
        Column("p_open_20_fraction", TEXT, f"`p_open_20` {_IF_EXHAUSTIVE}"),
        Column("cpu_seconds", FLOAT, "Processor time spent on the point."),
    ),
)

OPENING_SIZES = Table(
    "opening_sizes",
    "The histogram of cells opened by the first click: one row per point and size that came up.",
    (
        POINT_ID,
        *DEAL_COLUMNS,
        Column("opened", INT, "Cells opened; 0 if the click hit a mine."),
        Column("count", INT, "Trials that opened that many."),
    ),
)


class FirstClick(Kind):
    name = "first_click"
    unit = "boards"
    axes = DEAL_AXES | PRECISION_AXIS | {"trials": Axis(DEAL_AXES["trials"].read, "1e6")}
    point_columns = DEAL_COLUMNS
    summaries = (FIRST_CLICK, OPENING_SIZES)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        for deal in deals(values):
            yield Point.dealt(self.name, deal), trials_of(deal, values)

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return ("first_click",)

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        from minesweep_engine.census.first_click import count_openings

        sizes, zeros = count_openings(point.deal, start, stop)
        return Computed({"sizes": sizes[: sizes.nonzero()[0][-1] + 1].tolist(), "zeros": int(zeros)})

    def half_width(self, totals: Totals) -> float:
        error = mean_se(*_moments(totals.tally["sizes"]), totals.trials)
        return inf if error is None or totals.trials < _FEWEST_FOR_PRECISION else Z95 * error

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        deal, trials, sizes = point.deal, totals.trials, totals.tally["sizes"]
        sample = Sample.of(point, trials)
        row = {
            "trials": trials,
            "p_zero_exact": float(deal.p_zero),
            "p_zero_exact_fraction": fraction_text(deal.p_zero),
            "p_mine_exact": float(deal.p_mine),
            **sample.rate("p_zero", totals.tally["zeros"]),
            **sample.rate("p_mine", sizes[0]),
            **sample.rate("p_open_20", sum(sizes[_LARGE_OPENING:])),
            **sample.mean("mean_opened", *_moments(sizes)),
            "cpu_seconds": totals.cpu_seconds,
        }
        histogram = [{"opened": size, "count": count} for size, count in enumerate(sizes) if count]
        return {FIRST_CLICK.name: [row], OPENING_SIZES.name: histogram}


def _moments(sizes: list[int]) -> tuple[int, int]:
    """The sum of the cells opened, and of their squares."""
    return sum(size * n for size, n in enumerate(sizes)), sum(size * size * n for size, n in enumerate(sizes))
