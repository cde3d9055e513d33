"""Three hidden cells in a row under two 1s: either the middle is a mine, or both ends are.

The clues alone leave it even. With `unknown` other hidden cells and `mines` left in all, each reading
weighs as much as the ways it leaves to place the other mines (Yamagishi, paper 924).
"""

from fractions import Fraction
from math import comb
from typing import NamedTuple

_CLUES = ((0, 1), 1), ((1, 2), 1)


class FiftyFiftyOdds(NamedTuple):
    middle: Fraction
    end: Fraction
    rest: Fraction | None  # None if there is no other cell


class Tally(NamedTuple):
    """Counts of mine placements: those visited, and those that fit the clues.

    `middle`, `end` and `rest` count the fitting ones with a mine on the middle cell, on one end cell, and on
    one cell outside the row.
    """

    visited: int
    consistent: int
    middle: int
    end: int
    rest: int


def odds(unknown: int, mines: int) -> FiftyFiftyOdds:
    """Compute by formula the chance of a mine in the middle, at an end, and in any other cell.

    >>> odds(unknown=6, mines=2).middle
    Fraction(6, 7)
    """
    _check(unknown, mines)
    middle = Fraction(unknown - mines + 2, unknown + 1)  # C(U, M-1) / (C(U, M-1) + C(U, M-2))
    elsewhere = middle * (mines - 1) + (1 - middle) * (mines - 2)
    return FiftyFiftyOdds(middle, 1 - middle, elsewhere / unknown if unknown else None)


def placements(unknown: int, mines: int) -> int:
    return comb(unknown + 3, mines)


def count_placements(unknown: int, mines: int, start: int, stop: int) -> Tally:
    """Test the mine placements numbered `start` up to `stop` against the clues, and tally them."""
    from minesweep_engine.census.placements import count_fitting  # planning needs no Numba

    _check(unknown, mines)
    watched = min(unknown + 3, 4)  # the row of three, and one cell that stands for the rest
    consistent, (end, middle, _, *rest) = count_fitting(_CLUES, watched, unknown + 3, mines, start, stop)
    return Tally(stop - start, consistent, middle, end, sum(rest))


def _check(unknown: int, mines: int) -> None:
    if unknown < 0 or not 1 <= mines <= unknown + 2:
        raise ValueError(f"with {unknown} other cells, the clues need 1 to {unknown + 2} mines, not {mines}")
