import random
from collections import Counter, defaultdict
from functools import cache

import pytest

from engine import naive
from minesweep_engine.census.optimal.play import optimal_wins
from minesweep_engine.census.symmetry import mirror_images
from minesweep_engine.game.dealing import layouts
from minesweep_engine.game.rules import Board, Convention, Deal, most_mines

PLENTY = 10**9


def game_tree(deal):
    """Every click in every position, with no pruning. Returns the wins by the first number."""
    shape = deal.board.rows, deal.board.cols
    cells = [(row, col) for row in range(shape[0]) for col in range(shape[1])]
    around = {cell: set(naive.around(shape, cell)) for cell in cells}
    deals = Counter(frozenset(naive.cells_of(mask)) for mask in layouts(deal, 0, deal.layouts))

    def outcomes(fitting, cell):
        by_number = defaultdict(set)
        for mines in fitting:
            if cell not in mines:
                by_number[len(mines & around[cell])].add(mines)
        return {number: frozenset(part) for number, part in by_number.items()}

    @cache
    def wins(fitting):
        if len(fitting) == 1:
            return deals[next(iter(fitting))]
        clicks = (outcomes(fitting, cell).values() for cell in cells)
        return max(sum(map(wins, parts)) for parts in clicks if fitting not in parts)

    return {number: wins(part) for number, part in outcomes(deals, deal.click).items()}


def small_deals(convention):
    rng = random.Random(convention)
    for rows, cols in [(1, 1), (1, 8), (2, 5), (5, 2), (3, 3), (3, 3), (3, 4), (2, 6)]:
        click = rng.randrange(rows), rng.randrange(cols)
        for mines in range(most_mines(Board(rows, cols, 0), convention, click) + 1):
            if rows * cols <= 10 or rng.random() < 0.4:
                yield Deal(Board(rows, cols, mines), convention, click, None)


@pytest.mark.parametrize("convention", Convention)
def test_the_search_wins_what_a_full_game_tree_wins(convention):
    for deal in small_deals(convention):
        expected = game_tree(deal)
        assert {number: optimal_wins(deal, number, PLENTY) for number in expected} == expected, deal


def test_all_64_bits_of_a_layout_count():
    """The last cell is a word's sign bit. Mirror images put it in another place of the game."""
    board = Board(8, 8, 3)
    found = {optimal_wins(Deal(board, Convention.SAFE, click, None), 1, PLENTY) for click in [(0, 0), (7, 7)]}
    assert len(found) == 1
    deal = Deal(Board(1, 64, 1), Convention.RELOCATE, (0, 63), None)
    assert [optimal_wins(deal, number, PLENTY) for number in (0, 1)] == [63, 1]


def test_mirror_images_of_a_click_win_alike():
    board = Board(4, 4, 6)
    deals = [Deal(board, Convention.SAFE, click, None) for click in mirror_images(board, (0, 1))]
    assert len(set(deals)) == 8
    assert len({optimal_wins(deal, 2, PLENTY) for deal in deals}) == 1


def test_a_small_budget_gives_the_true_value_or_none():
    deal = Deal(Board(4, 4, 5), Convention.SAFE, (0, 0), None)
    found = [optimal_wins(deal, 1, int(1.5**power)) for power in range(40)]
    assert set(found) == {None, optimal_wins(deal, 1, PLENTY)}
    assert found == sorted(found, key=bool)
