"""Whether a whole layout can be cleared from its first click without a guess.

Opening a safe cell never spoils a proof, so the order of play does not matter: each level of logic opens
all that it can, and the next takes over where it sticks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import Board, Cell, Logic


class Clearing(NamedTuple):
    no_guess: bool | None = None  # None if play sticks where the clues are too many to count
    logic_needed: Logic | None = None
    stuck_view: NDArray[np.int8] | None = None


def clear(layout: NDArray[np.bool_], first_click: Cell) -> Clearing:
    from minesweep_engine.play.assist import Assistant
    from minesweep_engine.play.batch import Batch, click

    board = Board(layout.shape[0], layout.shape[1], int(layout.sum()))
    game = Batch(board, games=1)
    game.layouts[0] = game.field.pack(layout)
    click(game, 0, first_click[0] * board.cols + first_click[1])
    for logic in Logic:
        assistant = Assistant(board, logic)
        assistant.open_proven(game)
        if game.opened[0] == game.safe_cells:
            return Clearing(True, logic)
    return Clearing(False if assistant.count.exact else None, None, game.views[0].copy())
