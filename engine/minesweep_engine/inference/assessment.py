"""Mine probabilities, proofs and layout counts for one position, called from Python."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import NODE_BUDGET, Board, ContradictionError, Logic
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import MINE, SAFE
from minesweep_engine.inference.survey import Survey, survey_view
from minesweep_engine.inference.whole_count import whole_layouts

View = NDArray[np.int8]

_LEVELS = {logic: Level[logic.name].value for logic in Logic}
_last_used = threading.local()


class Assessment(NamedTuple):
    """Each cell's chance of a mine, and the cells that are proven safe or mined.

    Where `exact` is false the probabilities are estimates, and some proofs may be missing.
    """

    probability: NDArray[np.float64]  # NaN where revealed
    safe: NDArray[np.bool_]
    certain_mines: NDArray[np.bool_]
    exact: bool


class Deductions(NamedTuple):
    safe: NDArray[np.bool_]
    certain_mines: NDArray[np.bool_]


def assess(view: View, mines: int, node_budget: int = NODE_BUDGET) -> Assessment:
    survey = survey_of(view, mines, Logic.EXACT, node_budget)
    probability = survey.risk_grid.copy()
    return Assessment(probability, probability == 0, probability == 1, survey.count.exact)


def deduce(view: View, mines: int, logic: Logic, node_budget: int = NODE_BUDGET) -> Deductions:
    """Find the safe cells and the mines that a logic proves without opening a cell."""
    position = survey_of(view, mines, logic, node_budget).count.position
    words = position.grid(position.words)
    return Deductions(words & SAFE != 0, words & MINE != 0)


def count_layouts(view: View, mines: int, node_budget: int = NODE_BUDGET) -> int | None:
    """Count the layouts that fit a view, or return None if that takes more than the budget."""
    count = survey_of(view, mines, Logic.EXACT, node_budget).count
    return whole_layouts(count) if count.exact else None


def survey_of(view: View, mines: int, logic: Logic, node_budget: int) -> Survey:
    """Run deduction and the layout count on a view, and return the workspace that holds the results.

    This thread's next call overwrites them. Raise `ContradictionError` if no layout fits.
    """
    key = (*view.shape, node_budget)
    if getattr(_last_used, "key", None) != key:  # making the workspace costs far more than using it
        rows, cols = view.shape
        Board(rows, cols, 0)  # refuses a view that is too large
        _last_used.survey, _last_used.key = Survey(rows, cols, node_budget), key
    survey: Survey = _last_used.survey
    survey.shown_grid[:] = view
    if not survey_view(survey, mines, _LEVELS[logic]):
        raise ContradictionError(f"no layout of {mines} mines fits these clues")
    return survey
