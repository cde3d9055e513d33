from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from minesweep_engine.census.fifty_fifty import count_placements, odds, placements


def naive_tally(chosen):
    fitting = [one for one in chosen if (0 in one) + (1 in one) == 1 == (1 in one) + (2 in one)]
    return (len(chosen), len(fitting), *(sum(cell in one for one in fitting) for cell in (1, 0, 3)))


@pytest.mark.parametrize("unknown", [*range(9), 15])
def test_any_range_of_ranks_matches_itertools_and_the_whole_matches_the_formula(unknown):
    rng = np.random.default_rng(unknown)
    for mines in range(1, unknown + 3):
        every = list(combinations(range(unknown + 3), mines))
        start, stop = sorted(rng.integers(len(every) + 1, size=2).tolist())
        assert count_placements(unknown, mines, start, stop) == naive_tally(every[start:stop])
        tally = count_placements(unknown, mines, 0, placements(unknown, mines))
        assert tally == naive_tally(every)
        rest = Fraction(tally.rest, tally.consistent) if unknown else None
        shares = Fraction(tally.middle, tally.consistent), Fraction(tally.end, tally.consistent), rest
        assert odds(unknown, mines) == shares


@pytest.mark.parametrize("mines", [0, 9])
def test_a_mine_count_that_cannot_fit_is_refused(mines):
    with pytest.raises(ValueError, match="need 1 to 8 mines"):
        odds(6, mines)


@pytest.mark.parametrize(("unknown", "mines"), [(40, 4), (300, 2), (1000, 1)])
def test_a_range_of_ranks_on_a_wide_board(unknown, mines):
    every = list(combinations(range(unknown + 3), mines))
    start, stop = len(every) // 1000, len(every) // 2
    assert count_placements(unknown, mines, start, stop) == naive_tally(every[start:stop])
