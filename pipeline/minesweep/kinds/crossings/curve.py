"""Where a noisy curve crosses a level, and at which mine counts to play next to find out.

A survey of evenly spaced mine counts shows whether the curve crosses once. Rounds then play on both sides of
the estimate, ever closer, with up to four times the trials each time. The estimate is the root of a straight
line through the nearest points, and its interval is Fieller's: the mine counts at which that line does not
differ significantly from the level. That interval is widened a little, because the points were chosen by the
results. `benchmarks/crossing.py` measures how often it covers the truth.

All here follows from the readings, and nothing is remembered. So a search resumes from its stored points, and
a merged folder gives the same answer as one run.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import ceil, floor, inf, log, sqrt
from typing import NamedTuple

import numpy as np

from minesweep.base.statistics import Interval

SURVEY_POINTS, SURVEY_TRIALS = 16, 64

_Z = 2.1  # standard errors of a 95% interval. With 1.96, choosing points by the results leaves 93% to 94%
_CLEAR = 4.0  # standard errors from the level. One reading in 30,000 is so far on the wrong side
_MOST_DOUBT = 32_768  # trials spent on a survey point that is away from the crossing, yet near the level
_FEWEST_EVENTS = 400  # trials * p * (1 - p) behind a line, so that its error is close to normal
# How far the points of such a line may spread, in standard errors of its height. The bend of a win rate then
# moves the root by about a fifth of its error. For that, the limit grows as the fourth root of the trials.
_MOST_SPREAD = 6.0
_AIM = 0.6  # the share of that spread at which a round plays, since a wider pair tells the slope better
_WIDEST = 1.3  # the factor on an interval's width that a round allows for not knowing the slope
_MOST_GROWTH, _LEAST_GROWTH = 4.0, 1.15  # of a line's trials in a round
_LEAST_SHARE = 0.2  # of a round for each side, so that the slope stays known


class RateAtCount(NamedTuple):
    """The mean of a value over the trials at one mine count."""

    mines: int
    trials: int
    mean: float
    error: float


class _Fit(NamedTuple):
    """A fit of the distance from the level: `height + slope * (mines - centre)`."""

    centre: float
    height: float
    slope: float
    covariance: tuple[float, float, float]  # of the height, of the height with the slope, of the slope
    trials: int
    is_local: bool  # whether its points are so close that the curve is straight between them

    @property
    def significance(self) -> float:
        return abs(self.slope) / sqrt(self.covariance[2])

    @property
    def root(self) -> float:
        return self.centre - self.height / self.slope if self.slope else self.centre

    @property
    def interval(self) -> Interval:
        """Return the range of mine counts at which the line is within `_Z` standard errors of the level."""
        of_height, of_both, of_slope = (_Z**2 * each for each in self.covariance)
        a, b, c = self.slope**2 - of_slope, self.height * self.slope - of_both, self.height**2 - of_height
        if a <= 0:
            return Interval(-inf, inf)
        reach = sqrt(max(0.0, b * b - a * c))
        return Interval(self.centre - (b + reach) / a, self.centre - (b - reach) / a)


def survey(most_mines: int) -> list[int]:
    return sorted({round(each) for each in np.linspace(1, most_mines, SURVEY_POINTS)})


class Curve:
    """A value against the number of mines, as far as it has been read, and the level that it may cross."""

    def __init__(
        self, readings: Sequence[RateAtCount], surveyed: Sequence[int], level: float, is_rate: bool
    ) -> None:
        self.readings, self._level = sorted(readings), level
        self._is_rate = is_rate and 0 < level < 1
        self.clear = [at for at in self.readings if self._is_clear(at)]  # clearly above or below the level
        self.brackets = [pair for pair in pairwise(self.clear) if self._side(pair[0]) != self._side(pair[1])]
        # Next to the crossing, a reading is bound to be near the level. Elsewhere that may hide another one.
        low, high = (at.mines for at in self.brackets[0]) if self.brackets else (inf, -inf)
        away = (at for at in self.readings if at.mines in surveyed and not low <= at.mines <= high)
        self.doubtful = [at for at in away if at not in self.clear and not self._is_beside(at, surveyed)]

    @property
    def crosses_once(self) -> bool:
        return len(self.brackets) == 1 and not self.doubtful

    def crossing(self) -> tuple[float, Interval]:
        """Return the estimated number of mines at the crossing, and its 95% interval.

        If no reliable line can be fitted yet, the interval runs between the nearest readings that are clearly
        on opposite sides of the level.
        """
        low, high = (at.mines for at in self.brackets[0])
        line, guide = self._lines()
        is_sound = line.is_local and line.trials >= self._fewest_trials
        ends = line.interval if is_sound else Interval(low, high)
        root, first, last = np.clip([(line if is_sound else guide).root, *ends], low, high).tolist()
        return root, Interval(first, last)

    def wanted(self, half_width: float) -> dict[int, int]:
        """Map mine counts to the extra trials to play there next. An empty result ends the search."""
        if self.brackets[1:]:
            return {}
        if not self.crosses_once:
            return {at.mines: at.trials for at in self.doubtful if at.trials < _MOST_DOUBT}
        line, guide = self._lines()
        root, interval = self.crossing()
        if interval.half_width <= half_width and line.is_local and line.trials >= self._fewest_trials:
            return {}
        # A trial's standard deviation, in mines. The interval is far wider than it implies while the slope
        # is weak, which the next round will mend.
        scatter = sqrt(line.covariance[0] * line.trials) / max(abs(guide.slope), 1e-300)
        reached = min(line.interval.half_width, _WIDEST * _Z * scatter / sqrt(line.trials))
        needed = max(line.trials * (reached / half_width) ** 2, self._fewest_trials)
        trials = min(max(needed, _LEAST_GROWTH * line.trials), _MOST_GROWTH * line.trials)
        reach = _AIM * self._most_spread(trials) * scatter / sqrt(trials)
        high = self.brackets[0][1].mines
        below = min(floor(root), high - 1)
        left = max(min(round(root - reach), below), self.readings[0].mines)
        right = min(max(round(root + reach), below + 1), self.readings[-1].mines)
        share = np.clip((root - left) / (right - left), _LEAST_SHARE, 1 - _LEAST_SHARE)
        more = trials - line.trials
        return {left: ceil(more * (1 - share)), right: ceil(more * share)}

    @property
    def _fewest_trials(self) -> float:
        return _FEWEST_EVENTS / (self._level * (1 - self._level) if self._is_rate else 0.25)

    def _most_spread(self, trials: float) -> float:
        return _MOST_SPREAD * sqrt(sqrt(max(1, trials / self._fewest_trials)))

    def _side(self, reading: RateAtCount) -> int:
        return 1 if reading.mean > self._level else -1

    def _is_clear(self, reading: RateAtCount) -> bool:
        at_level = sqrt(self._level * (1 - self._level) / reading.trials) if self._is_rate else 0
        return abs(reading.mean - self._level) > _CLEAR * max(reading.error, at_level)

    def _is_beside(self, reading: RateAtCount, surveyed: Sequence[int]) -> bool:
        """Tell whether `reading` is next to the crossing, with no surveyed mine count in between."""
        if not self.brackets:
            return False
        first, last = sorted((reading.mines, sum(at.mines for at in self.brackets[0]) / 2))
        return not any(first < mines < last for mines in surveyed)

    def _lines(self) -> tuple[_Fit, _Fit]:
        """Fit two lines near the crossing: one for the estimate, and one to guide the next round.

        The first uses as many readings as still lie on a straight stretch of the curve. The guide is the same
        line or, if that line's slope is too uncertain, a fit through one more reading.
        """
        readings, (low, high) = self.readings, self.brackets[0]
        # The crossing lies where the trials before it, all together, are furthest on their side of the level.
        inside = readings[readings.index(low) : readings.index(high) + 1]
        leads = list(accumulate(self._side(low) * at.trials * (at.mean - self._level) for at in inside[:-1]))
        pair = inside[leads.index(max(leads)) :][:2]
        lines = [self._fit(pair)]
        centre = min(max(lines[0].root, pair[0].mines), pair[1].mines)
        others = sorted((at for at in readings if at not in pair), key=lambda at: abs(at.mines - centre))
        for count in range(1, len(others) + 1):
            if not lines[-1].is_local:
                break
            lines.append(self._fit([*pair, *others[:count]]))
        line = lines[-1] if lines[-1].is_local or not lines[1:] else lines[-2]
        return line, line if line.significance >= _MOST_SPREAD else lines[-1]

    def _fit(self, readings: Sequence[RateAtCount]) -> _Fit:
        mines, trials, means, errors = np.array(readings, float).T
        are_neighbours = np.ptp(mines) == 1  # between which the curve is straight by definition
        heights = means - self._level
        if self._is_rate and not are_neighbours:  # a rate bends less on the logit scale
            rates = np.clip(means, 0.5 / trials, 1 - 0.5 / trials)
            heights = np.log(rates / (1 - rates)) - log(self._level / (1 - self._level))
            errors = errors / (self._level * (1 - self._level))
        shares = trials / trials.sum()
        offsets = mines - (centre := float(shares @ mines))
        levers = shares * offsets / (shares @ offsets**2)
        variances = np.maximum(errors**2, 1e-100)
        covariance = variances @ shares**2, variances @ (shares * levers), variances @ levers**2
        height, total = shares @ heights, int(trials.sum())
        spread = sqrt(shares @ (heights - height) ** 2 / covariance[0])
        is_local = bool(are_neighbours or spread <= self._most_spread(total))
        return _Fit(centre, height, levers @ heights, covariance, total, is_local)
