"""Exact sums of floats, so that a mean is the same however its trials were shared out.

Every double is a whole multiple of 2**-1074. Counted in that unit, sums and sums of squares are integers.
"""

from fractions import Fraction
from math import isqrt
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

_UNIT_BITS = 1074


class Moments(NamedTuple):
    trials: int
    sum: int  # in units
    squares: int  # in squared units
    min: float
    max: float

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        total = squares = 0
        for value, count in zip(distinct.tolist(), counts.tolist(), strict=True):
            numerator, denominator = value.as_integer_ratio()
            shift = _UNIT_BITS + 1 - denominator.bit_length()
            total += (count * numerator) << shift
            squares += (count * numerator * numerator) << (2 * shift)
        return cls(len(values), total, squares, float(distinct[0]), float(distinct[-1]))

    @property
    def mean(self) -> Fraction:
        return Fraction(self.sum, self.trials << _UNIT_BITS)

    @property
    def mean_se(self) -> float | None:
        """Return the standard error of the mean, or None if there is only one trial.

        The square root is taken on integers, so a huge variance cannot overflow a float.
        """
        trials = self.trials
        if trials < 2:
            return None
        return isqrt((trials * self.squares - self.sum**2) // (trials**2 * (trials - 1))) / (1 << _UNIT_BITS)

    @property
    def hits(self) -> int | None:
        """Count the values that are 1, or return None if any value is neither 0 nor 1."""
        is_rate = self.min >= 0 and self.max <= 1 and self.squares == self.sum << _UNIT_BITS
        return self.sum >> _UNIT_BITS if is_rate else None
