"""95% intervals for scores over positions, allowing for correlation between positions of one game.

Games are independent, so the variance of a mean is estimated from each game's summed residuals. This is
the cluster-robust variance of survey sampling.
"""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from minesweep.base.statistics import wilson


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def clustered_rate(hits: NDArray[np.bool_], games: NDArray[np.intp]) -> Estimate:
    """Estimate a rate, with Wilson's interval at the effective number of independent positions."""
    rate, sizes = float(hits.mean()), np.bincount(games)
    if 0 < rate < 1 and np.count_nonzero(sizes) > 1:
        effective = rate * (1 - rate) / max(_variance(hits - rate, games), rate * (1 - rate) / len(hits))
    else:  # nothing shows how alike a game's positions are, so take them for copies
        effective = len(hits) ** 2 / float(sizes @ sizes)
    return Estimate(rate, *wilson(rate * effective, effective))


def clustered_mean(values: NDArray[np.float64], games: NDArray[np.intp]) -> Estimate:
    """Estimate the mean of non-negative values, with Student's interval (NaN for under two games)."""
    mean, count = float(values.mean()) if len(values) else nan, len(np.unique(games))
    if count < 2:
        return Estimate(mean, nan, nan)
    reach = float(stdtrit(count - 1, 0.975)) * sqrt(_variance(values - mean, games))
    return Estimate(mean, max(0.0, mean - reach), mean + reach)


def _variance(residuals: NDArray[np.floating], games: NDArray[np.intp]) -> float:
    sums, count = np.bincount(games, residuals), len(np.unique(games))
    return float(sums @ sums) * count / (count - 1) / len(games) ** 2
