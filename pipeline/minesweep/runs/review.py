"""Planning `minesweep review`: finding the stored games that can be reviewed, and requesting that."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minesweep.base.ranges import Ranges
from minesweep.base.wording import plural, printable
from minesweep.kinds import KINDS
from minesweep.kinds.games.clicks import Recorded
from minesweep.kinds.review.kind import Review
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.players.player import stored_player
from minesweep.runs.order import Order
from minesweep.runs.plan.config import places_of
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.store import Store
from minesweep_engine.solvers.registry import Solver


class ReviewSettings(NamedTuple):
    games: int
    against: Solver
    rollouts: int

    @property
    def words(self) -> list[str]:
        return [f"--games={self.games}", f"--against={self.against.label}", f"--rollouts={self.rollouts}"]


def order_for(store: Store, overrides: Overrides, settings: ReviewSettings) -> Order:
    stored, typed = (shlex.split(overrides.command(private))[2:] for private in (False, True))
    command = shlex.join(["minesweep", "review", "RUN", *stored, *settings.words])
    again = shlex.join(["minesweep", "review", store.name, *typed, *settings.words])
    return Order("review", store.path, *places_of(overrides.values), command, again, f"{again} workers=0")


def requests_for(
    store: Store, points: Sequence[Point], settings: ReviewSettings, notes: list[str]
) -> Iterator[Request]:
    """Yield a request to review each point's games. Append to `notes` why any games are left out."""
    for point in points:
        stored, builtin = store.totals[point.id].stored, stored_player(point.columns)
        usable = stored if builtin else _with_clicks(store, point)
        # Layouts under trials=all come in order, so only all of them are a fair sample.
        whole = not point.exhaustive or usable.count == point.deal.layouts
        if lacking := stored.count - usable.count:
            why = (
                "stored without clicks"
                if point.has_own_solver
                else "of a solver version that this release lacks"
            )
            notes.append(printable(f"{point}: {plural(lacking, 'game')} {why}, not reviewed."))
        if usable and not whole:
            notes.append(
                printable(f"{point}: under trials=all a review needs every layout, so it is left out.")
            )
        if usable and whole:
            start, stop = next(iter(usable))
            stop = stop if point.exhaustive else min(stop, start + settings.games)
            reach = max([stop, *(totals.stored.stop for _, totals in store.results(Review.name))])
            player = builtin or Recorded.of(point, store, reach)
            yield Request(KINDS[Review.name], Review().point_for(point, player, *settings[1:], start), stop)


def _with_clicks(store: Store, point: Point) -> Ranges:
    shards = store.shards("games", point.id)
    return Ranges((at.start, at.stop) for at in shards if at.rows and at.tally.get("games_with_clicks"))
