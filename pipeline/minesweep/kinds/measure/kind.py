"""The mean of each value that a user's function returns."""

from collections.abc import Iterator, Mapping, Sequence
from math import floor, inf, log10
from typing import Any

import numpy as np
import pyarrow as pa

from minesweep.base.statistics import Z95, Interval, mean_half_width, wilson
from minesweep.kinds.measure.moments import Moments
from minesweep.model.axes import DEAL_AXES, KEEP_ROWS_AXIS, MEASURE_AXIS, PRECISION_AXIS, deals, trials_of
from minesweep.model.crossing import CROSSING_AXES
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point, naturally
from minesweep.model.sample import Sample, fraction_columns, mean_columns
from minesweep.model.table import (
    ASKED_DENSITY,
    DEALT,
    FLOAT,
    INT,
    TEXT,
    TRIAL,
    Column,
    Row,
    Table,
    fraction_text,
)
from minesweep.model.tally import Tally, Totals
from minesweep.model.topic import CardText
from minesweep.play.measure import Measure
from minesweep.play.measuring import MOST_NAMES
from minesweep.players.naming import measure_names
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display

MEASURE_COLUMNS = (
    Column("measure", TEXT, "The user's function."),
    Column("measure_version", TEXT, "A hash of its code, and of the files that its parameters name."),
    Column("measure_params", TEXT, "Its parameters, as JSON."),
)
_MEASURED = (*DEALT, *MEASURE_COLUMNS)
_FIELDS = (*fields.DEAL_WITH_DENSITY, fields.Field("measure", measure_names, is_number=False, folds=True))
_NAME = Column("name", TEXT, "A key of what the function returned.")
_LONGEST_FRACTION = 40  # letters; a longer one is left to the table's file


def _shows_fraction(row: fields.Row) -> bool:
    return 0 < len(row["mean_fraction"] or "") <= _LONGEST_FRACTION


def _mean_note(rows: Sequence[fields.Row]) -> str:
    return fields.EXACT if any(map(_shows_fraction, rows)) else ""


def _mean_text(row: fields.Row) -> str:
    if _shows_fraction(row):
        return f"{row['mean']:.6g} ({row['mean_fraction']})"
    low, high = row["mean_low"], row["mean_high"]
    if {row["min"], row["max"]} <= {0, 1} and low != high:  # a rate's interval is lopsided
        decimals = 1 - floor(log10(high - low))  # two digits of its width
        return f"{row['mean']:.6g} [{low:.{decimals}f}, {high:.{decimals}f}]"
    return f"{row['mean']:.6g}" + (f" ± {Z95 * row['mean_se']:.3g}" if row["mean_se"] else "")


MEASURE = Table(
    "measure",
    "A user's own measurement: one row per point and name.",
    (
        *_MEASURED,
        ASKED_DENSITY,
        _NAME,
        Column("trials", INT, "Trials that returned this name."),
        *mean_columns("mean", "The mean of their values. True counts as 1."),
        Column("mean_low", FLOAT, "The low end of its 95% interval: Wilson's if every value is 0 or 1."),
        Column("mean_high", FLOAT, "The high end of that interval."),
        Column("min", FLOAT, "The least value."),
        Column("max", FLOAT, "The greatest value."),
        *fraction_columns("mean"),
    ),
    Display(
        "Measurements",
        (
            *_FIELDS,
            fields.words("name", "name"),
            fields.number("trials", "trials"),
            fields.custom("mean", _mean_text)._replace(note=_mean_note),
            fields.number("min", "min", ".6g"),
            fields.number("max", "max", ".6g"),
        ),
        fields.INTERVALS,
        headline=True,
    ),
    keys=("point_id", "name"),
)

MEASURE_RESULTS = Table(
    "measure_results",
    "Every value that a user's function returned: one row per trial and name.",
    (*_MEASURED, TRIAL, _NAME, Column("value", FLOAT, "The value. True is 1, and false 0.")),
    keys=("point_id", "trial", "name"),
)


class Measurement(Kind):
    name = "measure"
    axes = MEASURE_AXIS | DEAL_AXES | PRECISION_AXIS | CROSSING_AXES | KEEP_ROWS_AXIS
    point_columns = _MEASURED
    point_fields = _FIELDS
    summaries = (MEASURE,)
    trial_table = MEASURE_RESULTS

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        measure = values["measure"]
        for deal in deals(values):
            columns = {**Point.dealt(self.name, deal).columns, **measure.columns}
            yield Point(self.name, columns, measure=measure), trials_of(deal, values)

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return "batch", *_measure(point).solvers

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        found = _measure(point).take(point.deal, start, stop)
        names = pa.array(found.names, TEXT).take(np.asarray(found.name))
        rows = pa.table([np.asarray(found.trial), names, np.asarray(found.value)], schema=self.trial_schema)
        return self.from_rows(point, rows)

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        groups = rows.group_by("name", use_threads=False).aggregate([("value", "list")])
        named = zip(groups["name"].to_pylist(), groups["value_list"], strict=True)
        return {"values": {name: Moments.of(each.values.to_numpy())._asdict() for name, each in named}}

    def excess(self, totals: Totals) -> str | None:
        if len(totals.tally.get("values", ())) > MOST_NAMES:
            return f"it has returned over {MOST_NAMES:,} names. Use fewer."
        return None

    def half_width(self, point: Point, totals: Totals) -> float:
        """Return the largest half-width among the confidence intervals of the measured values."""
        return max(map(_half_width, _moments(totals).values()), default=inf)

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        sample, rows = Sample.of(point, totals.trials), []
        for name, each in sorted(_moments(totals).items(), key=lambda item: (naturally(item[0]), item[0])):
            row = {
                "name": name,
                "trials": each.trials,
                "mean": float(each.mean),
                "min": each.min,
                "max": each.max,
            }
            if sample.random:
                row["mean_se"] = each.mean_se
                row["mean_low"], row["mean_high"] = _interval(each) or (None, None)
            elif sample.exact:
                row |= {"mean_se": 0.0, "mean_fraction": fraction_text(each.mean)}
                row["mean_low"] = row["mean_high"] = row["mean"]
            rows.append(row)
        return {MEASURE.name: rows}

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.measure.figures import plots

        return plots(results[MEASURE.name])

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        limit = (
            "`measure` holds what its author's own functions returned. They are not included, so `verify` "
            "checks the means against the rows, and cannot compute the rows again."
        )
        return CardText(f"{results[MEASURE.name]['trials'].sum():,} measured values", (limit,))


def _measure(point: Point) -> Measure:
    assert isinstance(point.measure, Measure), f"{point} was read from storage, which holds no function"
    return point.measure


def _moments(totals: Totals) -> dict[str, Moments]:
    return {name: Moments(**each) for name, each in totals.tally.get("values", {}).items()}


def _interval(moments: Moments) -> Interval | None:
    """Return the mean's 95% interval: Wilson's if every value is 0 or 1, otherwise the normal one.

    Return None if the normal interval is needed and there is only one trial.
    """
    if moments.hits is not None:
        return wilson(moments.hits, moments.trials)
    if (error := moments.mean_se) is None:
        return None
    return Interval(float(moments.mean) - Z95 * error, float(moments.mean) + Z95 * error)


def _half_width(moments: Moments) -> float:
    """Return the half-width of the confidence interval of one measured value.

    Return infinity while all trials gave the same value, since a rare outcome may not have been seen yet.
    """
    if moments.mean_se is None or moments.min == moments.max:
        return inf
    if moments.hits is not None:
        return wilson(moments.hits, moments.trials).half_width
    return mean_half_width(moments.mean_se, moments.max - moments.min, moments.trials)
