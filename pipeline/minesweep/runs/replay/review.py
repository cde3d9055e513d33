"""A replayed guess beside the move that `best` would have made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.moves import Odds, ValuedMove, value_moves
from minesweep_engine.game.rules import Cell
from minesweep_engine.inference.assessment import Assessment
from minesweep_engine.solvers.choice import choose
from minesweep_engine.solvers.registry import Solver


class Review(NamedTuple):
    played: ValuedMove
    best: ValuedMove

    @property
    def cost(self) -> float | None:
        return 0.0 if self.played.cell == self.best.cell else self.played.cost(self.best)


def review(view: NDArray[np.int8], mines: int, truth: Assessment, cell: Cell) -> Review:
    best = choose(view, mines, Solver("best")).cell
    moves = value_moves(Odds(view, mines, truth.probability, best), [cell])
    return Review(moves[-1], moves[0])
