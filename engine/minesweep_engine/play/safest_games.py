"""The game loop of `safest`. It has its own module so that it compiles without the planner.

Many games begin alike: click after click shows one number and proves nothing. Those numbers are then the
whole view, so the guesses that follow them are kept in a tree, and are counted only once.
"""

import numpy as np

from minesweep_engine.inference.count import risk_at
from minesweep_engine.inference.position import cell_at
from minesweep_engine.play.bitboard import number_at
from minesweep_engine.play.referee import Referee, guess, needs_guess, start_game
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.struct import Floats, Int32s, Struct
from minesweep_engine.solvers.safest import safest_cell

_MOST_NODES = 512
_NUMBERS = 9  # that a cell can show


class Beginnings(Struct):
    """A tree whose root is the first click, and whose other nodes are guesses."""

    nodes: int
    child: Int32s  # for each node and number that its cell shows: the next guess, or 0 if none is known
    cell: Int32s
    risk: Floats

    def __init__(self) -> None:
        super().__init__()
        self.nodes, self.child = 1, np.zeros(_NUMBERS * _MOST_NODES, np.int32)
        self.cell, self.risk = np.zeros(_MOST_NODES, np.int32), np.zeros(_MOST_NODES)


@inline
def _follow(tree: Beginnings, referee: Referee) -> int:
    """Make the guesses that the tree knows. Return the place in `child` where it ends, or -1."""
    position, node = referee.count.position, 0
    cell = cell_at(position, referee.dealer.click_row, referee.dealer.click_col)
    while referee.uses_bits and not referee.lost:
        branch = _NUMBERS * node + number_at(referee.bits, position, cell)
        node = tree.child[branch]
        if not node:
            return branch
        # What `needs_guess` would have recorded.
        opened = referee.last_opened[referee.game] = referee.guesses[referee.game] + 1
        position.unknown_cells = position.rows * position.cols - opened
        referee.count.exact = True
        cell = tree.cell[node]
        guess(referee, cell, tree.risk[node])
    return -1


@inline
def _has_proved_nothing(referee: Referee) -> bool:
    position, clicks = referee.count.position, referee.guesses[referee.game] + 1
    return referee.uses_bits and position.unknown_cells == position.rows * position.cols - clicks


@entry
def play_safest(referee: Referee, tree: Beginnings, games: int) -> None:
    while referee.game + 1 < games and not referee.unsound:
        start_game(referee)
        branch = _follow(tree, referee)
        while needs_guess(referee):
            cell = safest_cell(referee.count)
            risk = risk_at(referee.count, cell)
            if branch >= 0 and _has_proved_nothing(referee) and tree.nodes < _MOST_NODES:
                tree.child[branch], tree.cell[tree.nodes], tree.risk[tree.nodes] = tree.nodes, cell, risk
                tree.nodes += 1
            branch = -1
            guess(referee, cell, risk)
