from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare, norm

from engine import naive
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.rules import Board, Convention, Deal, most_mines


def random_deal(rng, longest):
    rows, cols = (int(side) for side in rng.integers(1, longest + 1, 2))
    convention, click = list(Convention)[rng.integers(4)], (int(rng.integers(rows)), int(rng.integers(cols)))
    room = most_mines(Board(rows, cols, 0), convention, click)
    return Deal(Board(rows, cols, int(rng.integers(room + 1))), convention, click, 7)


@pytest.mark.parametrize(("longest", "cases"), [(3, 100), (20, 60), (140, 6)])
def test_layouts_follow_the_documented_function(longest, cases):
    rng = np.random.default_rng(longest)
    for _ in range(cases):
        deal, trial = random_deal(rng, longest), int(rng.integers(2**62))
        board = deal.board
        expected = naive.documented_layout(
            board.rows, board.cols, board.mines, deal.convention, deal.click, deal.seed, trial
        )
        assert naive.cells_of(layout(deal, trial)) == expected, deal


def test_the_documented_example():
    dealt = layout(Deal(Board(9, 9, 10), Convention.SAFE, (0, 0), seed=0), 0)
    assert np.flatnonzero(dealt).tolist() == [3, 4, 12, 16, 26, 41, 47, 49, 68, 71]


@pytest.mark.parametrize("mines", [0, 1, 13000, 65016])
def test_the_largest_board(mines):
    dealt = layout(Deal(Board(255, 255, mines), Convention.OPENING, (127, 64)), 3)
    assert dealt.sum() == mines
    assert not dealt[126:129, 63:66].any()


@pytest.mark.parametrize(
    "deal",
    [
        Deal(Board(3, 3, 3), Convention.SAFE, (1, 1)),
        Deal(Board(3, 4, 6), Convention.OPENING, (0, 0)),
        Deal(Board(1, 66, 1), Convention.UNPROTECTED, (0, 0)),
    ],
)
def test_every_layout_is_equally_likely(deal):
    seen = Counter(layout(deal, trial).tobytes() for trial in range(60 * deal.layouts))
    assert len(seen) == deal.layouts
    assert chisquare(list(seen.values())).pvalue > 1e-4


def test_expert_cells_are_equally_likely_and_trials_are_unrelated():
    deal = Deal(Board(16, 30, 99), Convention.UNPROTECTED, (0, 0))
    dealt, density = np.array([layout(deal, trial) for trial in range(4000)]), 99 / 480
    assert chisquare(dealt.sum(axis=0).ravel()).pvalue > 1e-4
    overlaps = (dealt[1:] & dealt[:-1]).sum(axis=(1, 2))
    assert abs(overlaps.mean() - 99 * density) < norm.isf(5e-5) * overlaps.std() / len(overlaps) ** 0.5


@pytest.mark.parametrize("convention", list(Convention))
def test_ranks_are_every_deal_once_in_order(convention):
    deal = Deal(Board(3, 4, 3), convention, (0, 1), seed=None)
    cells = list(np.ndindex(3, 4))
    deals = [set(mined) for mined in combinations([cell for cell in cells if cell not in deal.protected], 3)]
    if convention == Convention.RELOCATE:
        deals = [naive.relocated(cells, mined, deal.click) for mined in deals]
    assert [naive.cells_of(layout(deal, rank)) for rank in range(deal.layouts)] == deals
    with pytest.raises(ValueError, match="not within"):
        layout(deal, deal.layouts)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Board(0, 5, 0), "from 1 to 255"),
        (lambda: Board(3, 3, 10), "0 to 9 mines"),
        (lambda: Deal(Board(3, 3, 1), Convention.OPENING, (1, 1)), "at most 0 mines"),
        (lambda: Deal(Board(3, 3, 9), Convention.RELOCATE, (1, 1)), "at most 8 mines"),
        (lambda: Deal(Board(3, 3, 1), Convention.SAFE, (3, 0)), "off a 3x3 board"),
    ],
)
def test_impossible_rules_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
