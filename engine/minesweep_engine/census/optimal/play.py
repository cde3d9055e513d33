"""Optimal play after a first click that shows a given number."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from minesweep_engine.census.optimal.lookalikes import group_lookalikes
from minesweep_engine.census.optimal.memory import Memory
from minesweep_engine.census.optimal.parts import Parts
from minesweep_engine.census.optimal.search import Search, solve
from minesweep_engine.census.symmetry import mirror_images
from minesweep_engine.game.rules import Cell, Convention, Deal
from minesweep_engine.runtime.struct import Int64s


def optimal_wins(deal: Deal, number: int, budget: int) -> int | None:
    """Count the most deals that any strategy wins, among the deals whose first click shows `number`.

    Return None if the search needs more than `budget` nodes: a node is one group of layouts, looked at once.
    """
    board = deal.board
    cells = [(row, col) for row in range(board.rows) for col in range(board.cols)]
    click, near = cells.index(deal.click), board.neighbours(deal.click)
    far = [cell for cell in cells if cell != deal.click and cell not in near]

    def bits(chosen: list[Cell]) -> Int64s:
        return 1 << np.array([cells.index(cell) for cell in chosen], np.int64)

    around = np.array([bits(board.neighbours(cell)).sum() for cell in cells])
    layouts = np.sort(_subsets(bits(near), number)[:, None] | _subsets(bits(far), board.mines - number), None)
    relocates = deal.convention == Convention.RELOCATE
    groups = group_lookalikes(layouts, around, click)
    parts = Parts(layouts, groups, around, int(bits([deal.click])[0]) * relocates)
    mirrors = np.array([[cells.index(image) for image in mirror_images(board, cell)] for cell in cells]).T
    search = Search(parts, Memory(mirrors[:1] if relocates else mirrors, parts.group_count), budget)
    with ThreadPoolExecutor(1) as thread:  # so that Ctrl-C gets through
        try:
            wins = thread.submit(solve, search, parts.group_count, click).result()
        finally:
            search.budget = 0
    return None if wins < 0 else wins


def _subsets(bits: Int64s, size: int) -> Int64s:
    """List every way to choose `size` of the bits, each as one word."""
    none = np.zeros(0, np.int64)
    ways = {0: np.zeros(1, np.int64)}
    for passed, bit in enumerate(bits, 1):
        useful = range(max(size - (len(bits) - passed), 0), size + 1)
        ways = {k: np.concatenate([ways.get(k, none), ways.get(k - 1, none) | bit]) for k in useful}
    return ways[size]
