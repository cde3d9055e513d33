import random

import numpy as np
import pytest

from minesweep_engine.census.first_click import count_openings
from minesweep_engine.census.openings import passes
from minesweep_engine.census.openings.sweep import sweep
from minesweep_engine.game.rules import Board, Convention, Deal, most_mines


def swept(deal):
    points = map(passes.point_of, range(passes.pass_count(deal.board)))
    return passes.distribution([term for point in points for term in sweep(deal.board, deal.click, point)])


@pytest.mark.parametrize("width", range(1, passes.WIDEST + 1))
def test_a_sweep_gives_what_visiting_every_layout_gives(width):
    rng = random.Random(width)
    for _ in range(6):
        rows, cols = rng.sample([width, rng.randint(width, 10)], 2)
        click = rng.randrange(rows), rng.randrange(cols)
        counts = range(most_mines(Board(rows, cols, 0), Convention.OPENING, click) + 1)
        deals = [Deal(Board(rows, cols, mines), Convention.OPENING, click, None) for mines in counts]
        deal = rng.choice([deal for deal in deals if deal.layouts < 300_000])
        visited = count_openings(deal, 0, deal.layouts).sizes.tolist()
        assert np.trim_zeros(swept(deal), "b") == np.trim_zeros(visited, "b"), deal


def test_counts_near_the_prime_do_not_overflow():
    deal = Deal(Board(3, 23, 31), Convention.OPENING, (0, 5), None)
    assert 9e17 < deal.layouts == sum(swept(deal))


def test_interpolation_undoes_the_remainders():
    counts = [random.Random(seed).randrange(passes.PRIME) for seed in range(20 * passes.TERMS)]
    assert passes.distribution([term for at in range(20) for term in passes.remainder(counts, at)]) == counts
