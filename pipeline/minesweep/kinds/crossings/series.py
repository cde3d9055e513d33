"""Series: sweep points that differ only in their number of mines.

A search for a crossing plays along a series, to find where a rate such as the win rate passes a given level.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from minesweep.base.errors import InputError, unknown
from minesweep.kinds.crossings.curve import SURVEY_TRIALS, Curve, RateAtCount, survey
from minesweep.kinds.games.kind import GAMES, Games
from minesweep.kinds.measure.kind import MEASURE, Measurement
from minesweep.model.axes import ALL
from minesweep.model.crossing import Crossing
from minesweep.model.kind import Kind
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import Row
from minesweep.model.tally import Totals
from minesweep_engine.game.rules import most_mines

RATES_OF_GAMES = ("win_rate", "no_guess_rate")

_PRECISION = 0.002
# A nearly full board is easy again, since the first click leaves little to open, so every win rate would
# cross its level twice. A search stops at this share of the most mines that fit, and games at this density.
_FULLEST, _DENSEST_GAMES = 0.9, 0.5


def series_of(point: Point) -> tuple[Any, ...]:
    others = (item for item in point.columns.items() if item[0] not in ("board", "mines", "density"))
    return point.kind, *sorted(others)


def with_mines(point: Point, mines: int) -> Point:
    deal = replace(point.deal, board=replace(point.deal.board, mines=mines))
    return replace(point, columns={**point.columns, **Point.dealt(point.kind, deal).columns})


def surveyed(point: Point) -> list[int]:
    """List the mine counts at which a search along this point's series begins."""
    deal = point.deal
    most = _FULLEST * most_mines(deal.board, deal.convention, deal.click)
    if point.kind == Games.name:
        most = min(most, _DENSEST_GAMES * deal.board.cells)
    return survey(max(1, int(most)))


def first_round(kind: Kind, values: Mapping[str, Any]) -> Iterator[Request]:
    """Yield the requests that begin a search for a crossing, given one value for each sweep key."""
    level, rate = values["crossing"], values["crossing_of"] or RATES_OF_GAMES[0]
    if level is None:
        raise InputError(f"crossing_of={rate} needs a level to cross. Add one, such as crossing=0.5.")
    if rival := next((key for key in ("mines", "density", "decide") if values.get(key) is not None), None):
        raise InputError(f"crossing chooses the mines and the trials itself. Leave out {rival}, or crossing.")
    if values["trials"] == ALL:
        raise InputError(
            "crossing samples its games. With trials=all, sweep mines instead: mines=range(1,8)."
        )
    if kind.name == Games.name and (rate := rate.lower()) not in RATES_OF_GAMES:
        raise unknown("crossing_of", rate, RATES_OF_GAMES)
    if kind.name == Games.name and not 0 < level < 1:
        raise InputError(f"crossing={level:g}: give a rate between 0 and 1, such as 0.5 or 50%.")
    for point, cap in kind.points({**values, "mines": 1}):
        crossings = (Crossing(rate, level, values["precision"] or _PRECISION, cap),)
        asked = Request(kind, point, min(cap, SURVEY_TRIALS), None, values["keep_rows"], crossings=crossings)
        yield from (replace(asked, point=with_mines(point, mines)) for mines in surveyed(point))


def curve_of(series: list[tuple[Point, Totals]], rate: str, level: float) -> Curve:
    """Build the curve of `rate` against the number of mines, from the points that have that rate."""
    rows = {at.columns["mines"]: row for at, totals in series if (row := values_of(at, totals).get(rate))}
    readings = []
    for mines, row in rows.items():
        least_error = (row["max"] - row["min"]) / row["trials"]  # one more trial could move the mean so far
        readings.append(RateAtCount(mines, row["trials"], row["mean"], max(row["mean_se"] or 0, least_error)))
    is_rate = all(row["min"] >= 0 and row["max"] <= 1 for row in rows.values())
    return Curve(readings, surveyed(series[0][0]), level, is_rate)


def values_of(point: Point, totals: Totals) -> dict[str, Row]:
    """Map the name of each rate or measured value at a point to its trials, mean, error and range.

    The win rate is the luck-adjusted one where that is available.
    """
    if not totals.trials:
        return {}
    if point.kind == Measurement.name:
        return {row["name"]: row for row in Measurement().summarize(point, totals)[MEASURE.name]}
    [row] = Games().summarize(point, totals)[GAMES.name]
    columns = ("adjusted_win_rate" if "adjusted_win_rate" in row else "win_rate", "no_guess_rate")
    return {
        rate: {"trials": totals.trials, "mean": row[at], "mean_se": row[f"{at}_se"], "min": 0, "max": 1}
        for rate, at in zip(RATES_OF_GAMES, columns, strict=True)
    }
