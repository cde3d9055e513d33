"""Standard errors, 95% intervals and the paired test, all from whole-number counts."""

from math import sqrt
from typing import NamedTuple

Z95 = 1.959963984540054  # the normal distribution's 97.5% point


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


def rate_se(hits: int, trials: int) -> float:
    return sqrt(hits * (trials - hits) / trials**3)


def mean_se(total: int, squares: int, trials: int) -> float | None:
    """Compute the standard error of a mean, or None for one trial. Integers keep the subtraction exact."""
    if trials < 2:
        return None
    return sqrt((trials * squares - total * total) / (trials * trials * (trials - 1)))


def mean_half_width(error: float, spread: float, trials: int) -> float:
    """Estimate the half-width of a mean's 95% interval, to decide whether a run may stop.

    The standard error `error` is too small while a rare value has not come up yet. So the result is at least
    the shift in the mean that 3.84 more values at a distance of `spread` would cause.
    """
    return Z95 * max(error, Z95 * spread / trials)


def wilson(hits: float, trials: float) -> Interval:
    """Compute Wilson's score interval for a rate, which holds up near 0 and 1."""
    centre = (hits + Z95**2 / 2) / (trials + Z95**2)
    reach = Z95 * sqrt(hits * (trials - hits) / trials + Z95**2 / 4) / (trials + Z95**2)
    return Interval(0.0 if hits == 0 else centre - reach, 1.0 if hits == trials else centre + reach)


def paired_interval(only_a: int, only_b: int, trials: int) -> Interval:
    """Compute Tango's score interval for a's win rate less b's, from the games that only one won.

    Like Wilson's, it holds the differences that a score test would not reject. So it keeps a width
    when the solvers never disagree, where the Wald interval would claim certainty.
    """
    return Interval(0.0 - _paired_limit(only_b, only_a, trials), _paired_limit(only_a, only_b, trials))


def _paired_limit(only_a: int, only_b: int, trials: int) -> float:
    """Find the upper limit by bisection: the score falls as the supposed difference rises."""
    accepted, rejected = (only_a - only_b) / trials, 1.0
    for _ in range(60):
        supposed = (accepted + rejected) / 2
        # The likeliest share of games won by b alone, given that difference, is a quadratic's root.
        linear = (2 * trials - only_a + only_b) * supposed - only_a - only_b
        constant = -only_b * supposed * (1 - supposed)
        share_b = (sqrt(max(0.0, linear**2 - 8 * trials * constant)) - linear) / (4 * trials)
        variance = trials * (2 * share_b + supposed * (1 - supposed))
        if trials * supposed - (only_a - only_b) > Z95 * sqrt(max(0.0, variance)):
            rejected = supposed
        else:
            accepted = supposed
    return accepted


def paired_p_value(only_a: int, only_b: int) -> float:
    """Run McNemar's exact two-sided test: between equal solvers, each disagreement is a coin's toss."""
    from scipy.special import betainc

    if only_a == only_b:
        return 1.0
    fewer, more = sorted((only_a, only_b))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))
