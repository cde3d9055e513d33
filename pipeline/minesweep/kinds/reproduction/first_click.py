"""The first-click paper's figures beside ours."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.kinds.reproduction import published
from minesweep.kinds.reproduction.agreement import Check
from minesweep.kinds.reproduction.points import best_point
from minesweep.kinds.reproduction.published import BOARDS, CLICKS, FIRST_CLICK_TRIALS
from minesweep.model.table import Row


def checks(table: pa.Table | None, exact_sizes: pa.Table | None) -> Iterator[Check]:
    """Yield a comparison for each published first-click figure that `table` has a measurement of.

    `exact_sizes` has the histograms of opening sizes for the rows that cover every layout.
    """
    if table is not None:  # drop unfinished exhaustive counts, which are not random samples
        table = table.filter((pc.field("sampling") == "random") | pc.field("mean_opened_se").is_valid())
    points = {
        (board, convention, click): point | {"deviation": _deviation(point, exact_sizes)}
        for board, convention, click in product(BOARDS, ("safe", "opening"), CLICKS)
        if (point := best_point(table, board=board, convention=convention, click=click))
    }
    for board, text in published.MINE_CHANCE.items():
        if point := best_point(table, board=board, convention="unprotected"):
            yield _check("mine under the click", text, point["p_mine"], point).as_share(None, _drawn(point))
    for (board, convention, click), point in points.items():
        if convention == "safe":
            text = published.ZERO_BY_FORMULA[board][CLICKS.index(click)]
            yield replace(_check("zero, by formula", text, point["p_zero_exact"], point), enough_trials=True)
    for (board, convention, click), point in points.items():
        text = published.ZERO_SHARE[board, convention][CLICKS.index(click)]
        yield _share("zero, sampled", text, "p_zero", point)
    for (board, convention, click), point in points.items():
        text, error = published.MEAN_OPENED[board, convention][CLICKS.index(click)]
        check = _check("mean cells opened", text, point["mean_opened"], point)
        yield _with_errors(check, error, (point["mean_opened_se"] or 0.0))
    for (board, convention, click), point in points.items():
        if click != "edge":
            text = published.OPENS_20[board, convention][click == "centre"]
            yield _share("opens 20 or more", text, "p_open_20", point)
    for convention, compare in product(("safe", "opening"), (_contrast, _gap_in_errors)):
        for board in BOARDS:
            corner, centre = (points.get((board, convention, click)) for click in ("corner", "centre"))
            if corner and centre:
                yield compare(board, convention, corner, centre)


def _drawn(point: Row) -> int | None:
    return point["trials"] if point["sampling"] == "random" else None


def _deviation(point: Row, exact_sizes: pa.Table | None) -> float:
    """Find the standard deviation of the cells opened."""
    if _drawn(point) or exact_sizes is None:
        return float(point["mean_opened_se"] or 0.0) * math.sqrt(point["trials"])
    sizes = exact_sizes.filter(pc.field("point_id") == point["point_id"]).to_pylist()
    squares = math.fsum(size["count"] * (size["opened"] - point["mean_opened"]) ** 2 for size in sizes)
    return math.sqrt(squares / point["trials"])


def _check(claim: str, text: str, measured: float, *points: Row) -> Check:
    first = points[0]
    setting = [first["board"], first["convention"]] + [first["click"]] * (len(points) == 1)
    return Check(
        published.FIRST_CLICK_PAPER,
        claim,
        " ".join(setting),
        text,
        measured,
        point_id=" ".join(point["point_id"] for point in points),
        enough_trials=all(point["trials"] >= FIRST_CLICK_TRIALS for point in points),
    )


def _share(claim: str, text: str, column: str, point: Row) -> Check:
    return _check(claim, text, point[column], point).as_share(FIRST_CLICK_TRIALS, _drawn(point))


def _with_errors(check: Check, theirs: float, ours: float) -> Check:
    return replace(check, published_se=theirs, measured_se=ours, sampled=True)


def _contrast(board: str, convention: str, corner: Row, centre: Row) -> Check:
    """Check the published difference or ratio between a corner click and a centre click.

    The two clicks are dealt independently, so errors add in quadrature: relative ones for a ratio.
    """
    their_corner, _, their_centre = published.MEAN_OPENED[board, convention]
    theirs = [(float(mean), error) for mean, error in (their_corner, their_centre)]
    ours = [(point["mean_opened"], (point["mean_opened_se"] or 0.0)) for point in (corner, centre)]
    if convention == "safe":
        text = published.CORNER_MINUS_CENTRE[board]
        check = _check("corner − centre", text, ours[0][0] - ours[1][0], corner, centre)
        return _with_errors(check, *(math.hypot(*(error for _, error in side)) for side in (theirs, ours)))
    check = _check(
        "centre / corner", published.CENTRE_OVER_CORNER[board], ours[1][0] / ours[0][0], corner, centre
    )
    return _with_errors(check, _ratio_error(theirs), _ratio_error(ours))


def _ratio_error(means: list[tuple[float, float]]) -> float:
    (below, below_error), (above, above_error) = means
    return above / below * math.hypot(below_error / below, above_error / above)


def _gap_in_errors(board: str, convention: str, corner: Row, centre: Row) -> Check:
    """Check a published t statistic against what a sample of the paper's size should give."""
    wider, narrower = (corner, centre) if convention == "safe" else (centre, corner)
    error = math.hypot(corner["deviation"], centre["deviation"]) / math.sqrt(FIRST_CLICK_TRIALS)
    gap = (wider["mean_opened"] - narrower["mean_opened"]) / error if error else 0.0
    claim = f"{wider['click']} − {narrower['click']}, in errors"
    check = _check(claim, published.GAP_IN_ERRORS[board, convention], gap, corner, centre)
    # A two-sample t statistic has variance 1 + t^2 / (2 df), with df near twice the trials.
    theirs = math.sqrt(1 + gap**2 / (4 * FIRST_CLICK_TRIALS))
    ours = theirs * math.sqrt(FIRST_CLICK_TRIALS / min(_drawn(at) or math.inf for at in (corner, centre)))
    return _with_errors(check, theirs, ours)
