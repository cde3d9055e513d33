"""A built-in solver's move in one position, with its reason."""

from enum import StrEnum
from typing import NamedTuple

from minesweep_engine.game.rules import HIDDEN, Cell
from minesweep_engine.inference.assessment import View, survey_of
from minesweep_engine.play.deep import guesser_for
from minesweep_engine.solvers.planner import planner_for, solve_endgame
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.safest import safest_cell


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


def choose(view: View, mines: int, solver: Solver) -> Choice:
    """Choose a solver's next click. Raise ValueError if the game is already won."""
    if solver.design.is_naive:
        raise ValueError("naive plays only whole games, since its random guesses depend on the trial")
    count = survey_of(view, mines, solver.logic, solver.params["node_budget"]).count
    position = count.position
    if (view == HIDDEN).sum() == mines:
        raise ValueError("every hidden cell is a mine, so there is nothing left to open")
    planner = planner_for(count, solver)
    if position.safe_count:
        cell, reason = position.safe[: position.safe_count].min(), Reason.SAFE
    elif planner is None:
        cell, reason = safest_cell(count), Reason.SAFEST if count.exact else Reason.ESTIMATE
    else:
        cell, reason = guesser_for(planner, solver)(), Reason[planner.tactic.name]
    if planner is not None and reason in (Reason.SAFE, Reason.FIFTY_FIFTY, Reason.SEALED_REGION):
        solve_endgame(planner)
    win_chance = planner.win_chance if planner else 0.0
    return Choice(position.coordinates(cell), reason, win_chance or None)
