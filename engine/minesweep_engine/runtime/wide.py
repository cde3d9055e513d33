"""Non-negative floats of unlimited range: a 255x255 board can have 10**19000 layouts.

A number is a pair (mantissa, exponent) worth mantissa * UNIT**exponent, with a mantissa of 0 or from 1 up
to UNIT. The unit is so large that on the standard boards the exponent stays 0 and these are plain floats.
"""

from functools import lru_cache

import numpy as np

from minesweep_engine.runtime.jit import inline
from minesweep_engine.runtime.struct import Floats

Wide = tuple[float, float]

_UNIT_BITS = 500
_UNIT = 2.0**_UNIT_BITS
_NO_EXPONENT = -1e9  # the exponent of zero: below any other, so that adding zero changes nothing
ZERO = (0.0, _NO_EXPONENT)
ONE = (1.0, 0.0)


@lru_cache(maxsize=8)
def factorials(up_to: int) -> Floats:
    table = np.zeros(2 * (up_to + 1))
    mantissa, exponent = ONE
    for number in range(up_to + 1):
        mantissa *= max(number, 1)
        if mantissa >= _UNIT:
            mantissa, exponent = mantissa / _UNIT, exponent + 1
        table[2 * number], table[2 * number + 1] = mantissa, exponent
    return table


@inline
def load(table: Floats, index: int) -> Wide:
    return table[2 * index], table[2 * index + 1]


@inline
def store(table: Floats, index: int, number: Wide) -> None:
    table[2 * index], table[2 * index + 1] = number


@inline
def scaled(mantissa: float, exponent: float) -> Wide:
    """Normalise a number whose mantissa is out of range by at most one factor of the unit."""
    if mantissa >= _UNIT:
        return mantissa / _UNIT, exponent + 1
    if mantissa >= 1:
        return mantissa, exponent
    return (mantissa * _UNIT, exponent - 1) if mantissa else ZERO


@inline
def times(left: Wide, right: Wide) -> Wide:
    return scaled(left[0] * right[0], left[1] + right[1])


@inline
def over(left: Wide, right: Wide) -> Wide:
    return scaled(left[0] / right[0], left[1] - right[1])


@inline
def plus(left: Wide, right: Wide) -> Wide:
    if left[1] < right[1]:
        left, right = right, left
    gap = left[1] - right[1]
    return scaled(left[0] + right[0] * (1.0 if gap == 0 else 1 / _UNIT if gap == 1 else 0.0), left[1])


@inline
def to_float(number: Wide, least: float) -> float:
    """Convert to the nearest float that is finite and, unless the number is zero, at least `least`."""
    mantissa, exponent = number
    if exponent >= 0:
        return mantissa if exponent == 0 else _UNIT
    if exponent >= -2:
        return max(mantissa / _UNIT if exponent == -1 else mantissa / _UNIT / _UNIT, least)
    return least if mantissa else 0.0


@inline
def log2(number: Wide) -> float:
    """Approximate the logarithm to within 0.01. Unlike the C library's, it is the same on every machine."""
    bits = int(np.float64(number[0]).view(np.int64))
    fraction = (bits & (1 << 52) - 1) / (1 << 52)
    return (bits >> 52) - 1023 + fraction * (1.3466 - 0.3466 * fraction) + _UNIT_BITS * number[1]
