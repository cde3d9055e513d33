"""Compute the chance of winning the game after each of some given clicks.

Where the endgame can be solved, a click's worth is exact: the position is solved again for each number that
it could show. Elsewhere it is the look-ahead's estimate, searched equally deep for every click.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from minesweep_engine.game.rules import NODE_BUDGET, Cell, ContradictionError, Logic
from minesweep_engine.inference.assessment import View, survey_of
from minesweep_engine.inference.survey import count_unopened
from minesweep_engine.inference.whole_count import whole_layouts
from minesweep_engine.solvers.planner import Planner, estimate_click, planner_for, solve_endgame
from minesweep_engine.solvers.registry import Solver

ADVISER = Solver("best", version="2")  # one position can afford its wider search, whose endgames are exact
EFFORT = 30.0  # about what `best` spends on each of its close rivals


class Worth(NamedTuple):
    win_chance: float | None  # None if the position is too large to count
    exact: bool


_UNKNOWN = Worth(None, False)


def appraise(view: View, mines: int, cells: Sequence[Cell], deeply: bool = True) -> dict[Cell, Worth]:
    """Return the chance of winning after a click on each of the hidden `cells`.

    Unless `deeply` is set, the estimates look only one click ahead.
    """
    survey = survey_of(view, mines, Logic.EXACT, NODE_BUDGET)
    planner, risks = planner_for(survey.count, ADVISER), survey.risk_grid.copy()
    assert planner
    worths = {cell: Worth(0.0, True) if risks[cell] == 1 else _UNKNOWN for cell in cells}
    if not survey.count.exact:
        return worths
    solve_endgame(planner)
    if planner.win_chance:
        layouts, at_best = whole_layouts(survey.count), planner.win_chance
        for cell in cells:
            if risks[cell] == 0:
                worths[cell] = Worth(at_best, True)
            elif risks[cell] < 1 and (wins := _wins_after(planner, view, mines, cell)):
                worths[cell] = Worth(wins / layouts, True)
        survey_of(view, mines, Logic.EXACT, NODE_BUDGET)
    unsolved = [cell for cell in cells if not worths[cell].exact]
    if unsolved and count_unopened(survey):
        worths |= {cell: Worth(estimate_click(planner, *cell, deeply * EFFORT), False) for cell in unsolved}
    return worths


def _wins_after(planner: Planner, view: View, mines: int, cell: Cell) -> int | None:
    """Count the layouts that perfect play wins after a click. Return None if a search runs out of budget."""
    after, wins = view.copy(), 0
    for number in range(9):
        after[cell] = number
        with suppress(ContradictionError):
            count = survey_of(after, mines, Logic.EXACT, NODE_BUDGET).count
            solve_endgame(planner)
            if not planner.win_chance:
                return None
            wins += round(planner.win_chance * whole_layouts(count))
    return wins
