"""The chance that any of several cells holds a mine, as when a chord opens them at once.

By the chain rule, the chance that all are safe is the product of each cell's chance of being safe, given that
the cells before it are. So each cell in turn is taken as safe, with no number, and the rest is counted again.
"""

from collections.abc import Iterable

from minesweep_engine.game.rules import NODE_BUDGET, Cell, Logic
from minesweep_engine.inference.assessment import View, survey_of
from minesweep_engine.inference.count import risk_at
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.estimate import estimate_skipped
from minesweep_engine.inference.position import MINE, UNKNOWN, cell_at, settle
from minesweep_engine.inference.survey import Survey
from minesweep_engine.runtime.jit import entry


def joint_risk(view: View, mines: int, cells: Iterable[Cell]) -> float:
    survey, all_safe = survey_of(view, mines, Logic.EXACT, NODE_BUDGET), 1.0
    for row, col in cells:
        all_safe *= 1 - _suppose_safe(survey, row, col)
    return 1 - all_safe


@entry
def _suppose_safe(survey: Survey, row: int, col: int) -> float:
    """Return a hidden cell's risk. If that is in doubt, count the position again with the cell safe."""
    count, position = survey.count, survey.count.position
    cell = cell_at(position, row, col)
    if not position.words[cell] & UNKNOWN:
        return 1.0 if position.words[cell] & MINE else 0.0
    risk = risk_at(count, cell)
    settle(position, cell, False)
    while deduce(count, Level.EXACT):
        pass
    if not count.exact:
        estimate_skipped(survey.beliefs, count)
    return risk
