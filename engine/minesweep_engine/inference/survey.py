"""Analyse one view: find the cells that a level of logic proves, and every cell's chance of a mine."""

import numpy as np

from minesweep_engine.inference.count import Count, count_afresh, risk_at
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.estimate import Beliefs, estimate_skipped
from minesweep_engine.inference.position import (
    MINE,
    SAFE,
    UNKNOWN,
    Position,
    cell_at,
    drop_finished_clues,
    load_view,
    settle,
)
from minesweep_engine.runtime.bits import shift_down
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Floats, Int8s, Struct

_ROUNDING_BITS = 10  # equal risks come out up to some tens of last places apart
_LEVELS = tuple(Level)  # Python passes a plain integer: Numba is slow to recognise an enum


class Survey(Struct):
    count: Count
    beliefs: Beliefs
    shown: Int8s  # per cell
    risks: Floats  # in reading order, without the margin
    distinct: Floats  # a hash table of the risks handed out
    slots: int

    def __init__(self, rows: int, cols: int, budget: int) -> None:
        super().__init__()
        self.count = Count(Position(rows, cols, 0), budget)
        position = self.count.position
        self.beliefs = Beliefs(position.size)
        self.shown, self.risks = np.full(position.size, -1, np.int8), np.zeros(rows * cols)
        self.distinct = np.zeros(4 * position.size)
        self.shown_grid, self.risk_grid = position.grid(self.shown), self.risks.reshape(rows, cols)


@inline
def _slot(survey: Survey, bucket: int) -> int:
    """Find the table's slot for the risk that falls in a bucket, or else an empty slot."""
    slot = shift_down(random_word(0, bucket), 32) * survey.slots >> 32
    while survey.distinct[slot] > 0 and _bucket(survey.distinct[slot]) != bucket:
        slot = slot + 1 if slot + 1 < survey.slots else 0
    return slot


@inline
def _bucket(risk: float) -> int:
    return int(np.float64(risk).view(np.int64)) >> _ROUNDING_BITS


@kernel
def _shared(survey: Survey, risk: float) -> float:
    """Return an earlier risk that differs from `risk` only by rounding, or else record and return `risk`.

    This makes equal risks compare equal.
    """
    for bucket in range(_bucket(risk) - 1, _bucket(risk) + 2):
        slot = _slot(survey, bucket)
        if survey.distinct[slot] > 0:
            return float(survey.distinct[slot])
    survey.distinct[_slot(survey, _bucket(risk))] = risk
    return risk


@entry
def survey_view(survey: Survey, mines: int, depth: int) -> bool:
    """Fill `risks` for the view in `shown`, with NaN where revealed, and return whether any layout fits."""
    count, position = survey.count, survey.count.position
    position.mines = mines
    load_view(position, survey.shown)
    while deduce(count, _LEVELS[depth]):
        pass
    if position.contradicted:
        return False
    if not count.exact:
        estimate_skipped(survey.beliefs, count)
    survey.slots = 4 * (count.frontier.groups + 1)
    for slot in range(survey.slots):
        survey.distinct[slot] = 0.0
    last = shared = 0.0
    for row in range(position.rows):
        for col in range(position.cols):
            cell = cell_at(position, row, col)
            word = position.words[cell]
            known = 1.0 if word & MINE else 0.0 if word & SAFE else np.nan
            risk = risk_at(count, cell) if word & UNKNOWN else known
            if 0 < risk < 1:
                last, shared = risk, shared if risk == last else _shared(survey, risk)
                risk = shared
            survey.risks[row * position.cols + col] = risk
    return True


@entry
def count_unopened(survey: Survey) -> bool:
    """Count the layouts again, leaving the proven safe cells unknown. Return whether the count is exact.

    The look-ahead needs them unknown in order to try the numbers that they may show.
    """
    count, position = survey.count, survey.count.position
    load_view(position, survey.shown)
    for row in range(position.rows):
        for col in range(position.cols):
            if survey.risks[row * position.cols + col] == 1:
                settle(position, cell_at(position, row, col), True)
    drop_finished_clues(position)
    return count_afresh(count)
