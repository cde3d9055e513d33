"""Two predictors that any model should beat."""

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import HIDDEN, Logic


def density(view: NDArray[np.int8], mines: int) -> NDArray[np.float64]:
    """The mines spread evenly over the hidden cells."""
    return np.full(view.shape, mines / np.count_nonzero(view == HIDDEN))


def single_clue(view: NDArray[np.int8], mines: int) -> NDArray[np.float64]:
    """0 or 1 where single clues prove it, and the other mines spread evenly over the other cells."""
    from minesweep_engine.inference.assessment import deduce

    safe, mined = deduce(view, mines, Logic.SINGLE)
    unknown = (view == HIDDEN) & ~safe & ~mined
    return np.where(unknown, (mines - mined.sum()) / max(1, unknown.sum()), mined)


BASELINES = {"density": density, "single clue": single_clue}
