"""The best move of a position: the one that the solver `deep` plays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.ledger import cells_of
from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError
from minesweep_engine.game.rules import Cell
from minesweep_engine.solvers.registry import MOST_ROLLOUTS, Solver

_DEEP = Solver("deep")
ROLLOUTS = _DEEP.params["rollouts"]


class Question(NamedTuple):
    """A position to advise on, with each cell's mine probability. Its game is not yet won."""

    view: NDArray[np.int8]
    mines: int
    probability: NDArray[np.float64]
    rollouts: int | None  # None for the default


class Advice(NamedTuple):
    best: Cell | None = None
    reason: str | None = None
    win_probability: float | None = None


def checked_rollouts(rollouts: object) -> int | None:
    if rollouts is None:
        return None
    if isinstance(rollouts, int | np.integer) and rollouts != 1 and 0 <= rollouts <= MOST_ROLLOUTS:
        return int(rollouts)
    raise InputError(
        f"rollouts={rollouts!r}: give a whole number from 2 to {MOST_ROLLOUTS:,}, or 0 for a quick estimate."
    )


def advise(question: Question, counted: bool) -> Advice:
    """Choose the best move. `counted` says whether the question's odds come from an exact count."""
    from minesweep_engine.play.choice import Reason, choose

    view, mines, probability, rollouts = question
    lowest = np.nanmin(probability)
    solver = Solver(_DEEP.name, params={"rollouts": ROLLOUTS if rollouts is None else rollouts})
    if lowest > 0 and rollouts != 0:
        compile_engine(["chances"])
    cell, reason, win_probability = choose(view, mines, solver)
    # The solver counts with a smaller budget, so it may have missed what is known here.
    if reason == Reason.ESTIMATE or (lowest == 0 and probability[cell] > 0):
        reason = Reason.SAFE if lowest == 0 else Reason.SAFEST if counted else Reason.ESTIMATE
        return Advice(cells_of(probability == lowest)[0], reason.value)
    return Advice((int(cell[0]), int(cell[1])), reason.value, win_probability)
