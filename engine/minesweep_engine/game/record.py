"""What is kept of a played game. Importing this module does not load Numba."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import HIDDEN, Cell


class Move(NamedTuple):
    """One click of a solver."""

    cell: Cell
    guess: bool  # the solver's logic had not proved the cell safe
    risk: float  # the chance of a mine, as it stood before the click


class Action(NamedTuple):
    """One thing that a player did: open a cell, open several at once (a chord), or set or lift a flag."""

    cells: Sequence[Cell]
    flag: bool = False
    seconds: float | None = None  # on the game's clock


class Record(NamedTuple):
    """A layout, and all that a player did on it."""

    layout: NDArray[np.bool_]
    actions: Sequence[Action]
    relocated: bool = False  # dealt under `relocate`, which makes some layouts likelier than others
    error: str | None = None  # the solver's error that ended the game, after the last action

    @property
    def first_click(self) -> Cell:
        return next(action.cells[0] for action in self.actions if not action.flag)

    @property
    def hits_a_mine(self) -> bool:
        return any(self.layout[cell] for action in self.actions if not action.flag for cell in action.cells)

    def is_won(self, last_view: NDArray[np.int8]) -> bool:
        """Tell whether the game was won, given the view that it ended with."""
        return not (self.error or self.hits_a_mine) and np.array_equal(last_view == HIDDEN, self.layout)
