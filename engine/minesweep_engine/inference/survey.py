"""One position, given as a view: all that a logic proves in it, and every cell's risk."""

import numpy as np

from minesweep_engine.inference.count import Count, risk_at
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.estimate import Beliefs, estimate_skipped
from minesweep_engine.inference.position import MINE, SAFE, UNKNOWN, Position, cell_at, load_view
from minesweep_engine.runtime.jit import entry
from minesweep_engine.runtime.struct import Floats, Int8s, Struct

_LEVELS = tuple(Level)  # Python passes a plain integer: Numba is slow to recognise an enum


class Survey(Struct):
    count: Count
    beliefs: Beliefs
    shown: Int8s  # per cell
    risks: Floats  # in reading order, without the margin

    def __init__(self, rows: int, cols: int, budget: int) -> None:
        super().__init__()
        self.count = Count(Position(rows, cols, 0), budget)
        position = self.count.position
        self.beliefs = Beliefs(position.size)
        self.shown, self.risks = np.full(position.size, -1, np.int8), np.zeros(rows * cols)
        self.shown_grid, self.risk_grid = position.grid(self.shown), self.risks.reshape(rows, cols)


@entry
def survey_view(survey: Survey, mines: int, depth: int) -> bool:
    """Returns whether any layout fits. A revealed cell's risk is NaN."""
    count, position = survey.count, survey.count.position
    position.mines = mines
    load_view(position, survey.shown)
    while deduce(count, _LEVELS[depth]):
        pass
    if position.contradicted:
        return False
    if not count.exact:
        estimate_skipped(survey.beliefs, count)
    for row in range(position.rows):
        for col in range(position.cols):
            cell = cell_at(position, row, col)
            word = position.words[cell]
            known = 1.0 if word & MINE else 0.0 if word & SAFE else np.nan
            survey.risks[row * position.cols + col] = risk_at(count, cell) if word & UNKNOWN else known
    return True
