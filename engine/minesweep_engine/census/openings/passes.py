"""Recover the distribution of opening sizes from the results of several passes. This needs no Numba.

Write the distribution as a polynomial in x, whose term x**n counts the layouts that open n cells. Pass
number i gives it modulo x**TERMS - (i + 2): that is, TERMS polynomials in x**TERMS, each at one point.
Passes are independent, and interpolating through them all gives every count, modulo a larger prime.
"""

from collections.abc import Sequence
from itertools import pairwise

from minesweep_engine.game.rules import Board

TERMS = 8
PRIME = 2**62 - 57
WIDEST = 9


def pass_count(board: Board) -> int:
    return (board.cells - board.mines) // TERMS + 1


def point_of(index: int) -> int:
    return index + 2


def remainder(counts: Sequence[int], index: int) -> list[int]:
    """Return the `TERMS` numbers that pass `index` would give if the distribution were `counts`."""
    point = point_of(index)
    return [
        sum(count * pow(point, power, PRIME) for power, count in enumerate(counts[term::TERMS])) % PRIME
        for term in range(TERMS)
    ]


def distribution(remainders: Sequence[int]) -> list[int]:
    """Recover the count of layouts for each opening size, from all the passes' results laid end to end."""
    counts = [0] * len(remainders)
    for term in range(TERMS):
        counts[term::TERMS] = _interpolate(list(remainders[term::TERMS]))
    return counts


def _interpolate(values: list[int]) -> list[int]:
    """Find a polynomial's coefficients from its values, by Newton's divided differences."""
    for order in range(1, len(values)):
        inverse = pow(order, -1, PRIME)
        values[order:] = [(b - a) * inverse % PRIME for a, b in pairwise(values[order - 1 :])]
    for order in reversed(range(len(values) - 1)):
        values[order:-1] = [(a - point_of(order) * b) % PRIME for a, b in pairwise(values[order:])]
    return values
