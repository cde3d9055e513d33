"""What can be known about one position."""

import threading
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import HIDDEN, Board, Cell, ContradictionError, Logic
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import MINE, SAFE
from minesweep_engine.inference.survey import Survey, survey_view
from minesweep_engine.inference.whole_count import whole_layouts
from minesweep_engine.solvers.planner import plan, solve_endgame
from minesweep_engine.solvers.planning import planner_for
from minesweep_engine.solvers.registry import NODE_BUDGET, Solver
from minesweep_engine.solvers.safest import safest_cell

View = NDArray[np.int8]

_LEVELS = {logic: Level[logic.name].value for logic in Logic}
_last_used = threading.local()


class Assessment(NamedTuple):
    """Where `exact` is false the probabilities are estimates, and some proofs may be missing."""

    probability: NDArray[np.float64]  # NaN where revealed
    safe: NDArray[np.bool_]
    certain_mines: NDArray[np.bool_]
    exact: bool


class Deductions(NamedTuple):
    safe: NDArray[np.bool_]
    certain_mines: NDArray[np.bool_]


class Reason(StrEnum):
    SAFE = "safe"  # proven
    SAFEST = "safest"
    LOOKAHEAD = "lookahead"
    FIFTY_FIFTY = "fifty_fifty"
    SEALED_REGION = "sealed_region"
    ENDGAME = "endgame"
    ESTIMATE = "estimate"  # the safest by an inexact count


class Choice(NamedTuple):
    cell: Cell
    reason: Reason
    win_probability: float | None  # only when the game is solved exactly


def assess(view: View, mines: int, node_budget: int = NODE_BUDGET) -> Assessment:
    survey = _survey(view, mines, Logic.EXACT, node_budget)
    probability = survey.risk_grid.copy()
    return Assessment(probability, probability == 0, probability == 1, survey.count.exact)


def deduce(view: View, mines: int, logic: Logic, node_budget: int = NODE_BUDGET) -> Deductions:
    """All that a logic proves without opening a cell."""
    position = _survey(view, mines, logic, node_budget).count.position
    words = position.grid(position.words)
    return Deductions(words & SAFE != 0, words & MINE != 0)


def count_layouts(view: View, mines: int, node_budget: int = NODE_BUDGET) -> int | None:
    """How many layouts fit, or None past the budget."""
    count = _survey(view, mines, Logic.EXACT, node_budget).count
    return whole_layouts(count) if count.exact else None


def choose(view: View, mines: int, solver: Solver) -> Choice:
    """The solver's next click. Raises ValueError if the game is already won."""
    count = _survey(view, mines, solver.logic, int(solver.params["node_budget"])).count
    position = count.position
    if np.count_nonzero(view == HIDDEN) == mines:
        raise ValueError("every hidden cell is a mine, so there is nothing left to open")
    planner = None if solver.name == "safest" else planner_for(count, solver)
    if position.safe_count:
        cell, reason = position.safe[: position.safe_count].min(), Reason.SAFE
    elif planner is None:
        cell, reason = safest_cell(count), Reason.SAFEST if count.exact else Reason.ESTIMATE
    else:
        cell, reason = plan(planner), Reason[planner.step.name]
    if planner is not None and reason in (Reason.SAFE, Reason.FIFTY_FIFTY, Reason.SEALED_REGION):
        solve_endgame(planner)
    win_chance = planner.win_chance if planner else 0.0
    return Choice(position.coordinates(cell), reason, win_chance or None)


def _survey(view: View, mines: int, logic: Logic, node_budget: int) -> Survey:
    key = (*view.shape, node_budget)
    if getattr(_last_used, "key", None) != key:  # making the workspace costs far more than using it
        rows, cols = view.shape
        Board(rows, cols, 0)
        _last_used.survey, _last_used.key = Survey(rows, cols, node_budget), key
    survey: Survey = _last_used.survey
    survey.shown_grid[:] = view
    if not survey_view(survey, mines, _LEVELS[logic]):
        raise ContradictionError(f"no layout of {mines} mines fits these clues")
    return survey
