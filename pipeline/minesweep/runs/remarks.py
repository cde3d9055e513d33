"""The warnings and error messages that are printed at the end of a run."""

import json
from collections.abc import Iterator, Sequence

from minesweep.base.wording import plural, printable
from minesweep.model.request import Request
from minesweep.model.tally import Totals
from minesweep.runs.execute.scheduler import Failure
from minesweep.runs.order import Order
from minesweep.runs.store import Store

_MOST_LISTED = 5


def remarks(folder: Store, asked: Sequence[Request]) -> Iterator[str]:
    """Yield a message for each thing that the user should know but that does not fail the run."""
    if folder.caveat:
        yield folder.caveat
    held = _held(folder, asked)
    erring = [(request, totals) for request, totals in held if totals.first_error]
    for request, totals in erring[:_MOST_LISTED]:
        assert totals.first_error
        trial, message = totals.first_error
        counted = f"{totals.errors:,} of {totals.trials:,} games ended in an error"
        yield printable(f"{request.point}: {counted}, the first in trial {trial}: {message}")
    if len(erring) > _MOST_LISTED:
        yield f"{len(erring) - _MOST_LISTED:,} more points have errors: see `errors` in the games table."
    if capped := sum(bool(r.precision) and r.is_done(t) and not r.is_precise(t) for r, t in held):
        yield (
            f"{plural(capped, 'point')} reached the cap on trials before the precision. "
            "Raise trials to go on."
        )
    if any(
        r.contest and r.is_done(t) and t.trials >= r.trials and not r.contest.is_decided(r.point.id)
        for r, t in held
    ):
        yield "A contest reached the cap on trials before its verdict. Raise trials to go on."
    with_rows = ((r, t) for r, t in held if r.keep_rows and r.kind.trial_table)
    if rowless := sum(totals.trials_with_rows < totals.trials for _, totals in with_rows):
        yield (
            f"{plural(rowless, 'point')} ran earlier with keep_rows=false, and those games have no rows "
            "under trials/. For all rows, use a new out=."
        )


def problems(
    folder: Store, asked: Sequence[Request], failures: Sequence[Failure], order: Order
) -> Iterator[str]:
    """Yield a message for each thing that fails the run."""
    for point, raised in failures[:_MOST_LISTED]:
        if raised.refused:
            yield f"{point}: {raised.trace}"
            continue
        if raised.lasting:
            yield (
                f"{point} is unfinished.\n{raised.trace}\nThe clicks so far are kept. To go on: {order.again}"
            )
            continue
        what = "The engine is at fault, so the run stopped" if raised.fatal else "The point is unfinished"
        first, last = raised.start, raised.stop - 1
        where = f"trial {first}" if first == last else f"trials {first} to {last}"
        yield (
            f"{point} failed in {where}. {what}.\n"
            f"{raised.trace.rstrip()}\nThe point: {json.dumps(point.columns)}\n"
            f"To repeat it in one process: {order.alone}"
        )
    if len(failures) > _MOST_LISTED:
        yield f"{len(failures) - _MOST_LISTED:,} more points failed."
    held = _held(folder, asked)
    if hopeless := [request for request, totals in held if request.has_given_up(totals)]:
        solvers = ", ".join(dict.fromkeys(request.point.columns["solver"] for request in hopeless))
        yield printable(
            f"{solvers} failed every game in {plural(len(hopeless), 'point')}, and plays no more "
            "there. Mend the solver: an edited one is a new point."
        )
    for fault in folder.damage:
        yield f"{fault}: it changed during the run. To compute its trials again: {order.again}"


def _held(folder: Store, asked: Sequence[Request]) -> list[tuple[Request, Totals]]:
    stored = (folder.requests.get(request.point.id, request) for request in asked)
    pairs = ((request, folder.totals.get(request.point.id, Totals())) for request in stored)
    return [(request, totals) for request, totals in pairs if totals.trials]
