"""How many trials to compute for a point (one combination of a sweep's settings).

A point that may stop early is judged only at fixed trial counts, its *looks*, and only once every
trial before the look is stored. Nothing past a look is computed until it has been judged. So the count
at which a point stops follows from its results alone, whatever the workers, shards or interruptions.
"""

from dataclasses import dataclass

from minesweep.base.ranges import Ranges
from minesweep.model.contest import Contest
from minesweep.model.crossing import Crossing
from minesweep.model.kind import Kind
from minesweep.model.point import Point
from minesweep.model.tally import Totals

GIVE_UP_AFTER = 20  # a solver that fails half of its games fails 20 in a row once in a million
_FIRST_LOOK = 100


@dataclass(frozen=True, slots=True)
class Request:
    kind: Kind
    point: Point
    trials: int  # an upper limit, if `precision` or `contest` is set
    precision: float | None = None
    keep_rows: bool = True
    floor: int = 0  # the fewest trials to compute, because an earlier request had that many
    run: int = 0  # which of the runs in the manifest made this request
    contest: Contest | None = None  # shared with its rivals' requests
    density: float | None = None  # as the user gave it, before rounding to whole mines
    crossings: tuple[Crossing, ...] = ()  # the searches that chose the point

    def goal(self, totals: Totals) -> int:
        """Return how many trials the point should have, given its results so far.

        The goal may rise once those trials are stored. The point is done when it no longer does.
        """
        if self.has_given_up(totals):
            return totals.trials
        goal = self._goal(totals)
        if self.point.has_own_solver and self.kind.gives_up and totals.trials < GIVE_UP_AFTER:
            # A first few games, or one whole batch, show whether it can play at all.
            return min(goal, max(GIVE_UP_AFTER, self.point.player.batch if self.point.player else 0))
        return goal

    def _goal(self, totals: Totals) -> int:
        cap = max(self.trials, self.floor)
        if self.contest:
            return min(cap, max(self.floor, self.contest.goal(self.point.id)))
        if self.precision is None:
            return cap
        look = self._look_at_or_after(totals.stored.stop)
        if totals.trials == look and not self.is_precise(totals):
            look = self._look_at_or_after(look + 1)
        return min(cap, look)

    def missing(self, totals: Totals) -> Ranges:
        return self.kind.missing(self.point, self.goal(totals), totals)

    def is_done(self, totals: Totals) -> bool:
        return not self.missing(totals)

    def most_left(self, totals: Totals) -> int:
        """Count the trials still to compute, if the point does not stop early."""
        return self.kind.missing(self.point, max(self.trials, self.floor), totals).count

    def is_precise(self, totals: Totals) -> bool:
        return self.precision is not None and self.kind.half_width(self.point, totals) < self.precision

    def has_given_up(self, totals: Totals) -> bool:
        """Tell whether to stop a user's solver because its first games ended in errors.

        Stop if all of them did, or if at least half did and the solver has not shown that it can move.
        """
        enough = totals.stored.stop == totals.trials >= min(GIVE_UP_AFTER, max(self.trials, self.floor))
        if not (self.kind.gives_up and totals.errors and enough):
            return False
        return totals.errors == totals.trials or (
            2 * totals.errors >= totals.trials and not self.kind.has_played(totals)
        )

    def expected(self, totals: Totals) -> int:
        """Estimate the point's final number of trials, for showing progress.

        With `precision`, assume that the interval narrows with the square root of the trials.
        """
        cap = max(self.trials, self.floor)
        if self.contest:
            return max(self.goal(totals), min(cap, self.contest.forecast(self.point.id)))
        if self.precision is None or not totals.trials:
            return totals.trials + self.most_left(totals)
        needed = totals.trials * min(1e9, self.kind.half_width(self.point, totals) / self.precision) ** 2
        return max(self.goal(totals), int(min(cap, needed)))

    def _look_at_or_after(self, trials: int) -> int:
        if self.floor and trials <= self.floor:
            return self.floor
        look = _FIRST_LOOK
        while look < trials:
            look += max(_FIRST_LOOK, look // 8)  # so a point overshoots by an eighth at most
        return look
