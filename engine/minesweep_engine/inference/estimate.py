"""Estimate mine probabilities by loopy belief propagation, where an exact count would cost too much.

Each clue tells each of its cells how the odds of a mine there must change, given the beliefs about its
other cells. A prior shared by all cells is steered so that the expected mines match the mines left. The
cost is linear in the clues. An estimate is never 0 or 1, so it cannot be taken for a proof.
"""

from math import sqrt

import numpy as np

from minesweep_engine.inference.count import SKIPPED, Count
from minesweep_engine.inference.position import UNKNOWN, Position, neighbour, owed
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Floats, Struct

_ROUNDS = 30  # the error left on lattices of clues comes from their loops, so more would not help
_SUREST = 1e6  # odds


class Beliefs(Struct):
    prior: float
    evidence: Floats  # per cell: the product of its messages
    messages: Floats  # per clue and direction
    chances: Floats  # of each number of mines

    def __init__(self, size: int) -> None:
        super().__init__()
        self.evidence, self.messages, self.chances = np.zeros(size), np.zeros(8 * size), np.zeros(10)


@inline
def _bounded(odds: float) -> float:
    return min(max(odds, 1 / _SUREST), _SUREST)


@inline
def _chance(odds: float) -> float:
    return 1 - 1 / (1 + _bounded(odds))


@kernel
def _send(beliefs: Beliefs, position: Position, clue: int, towards: int) -> None:
    chances = beliefs.chances  # shifted by one, so that -1 mines has a place
    for mines in range(10):
        chances[mines] = mines == 1
    for direction in range(8):
        other = neighbour(position, clue, direction)
        if direction != towards and position.words[other] & UNKNOWN:
            risk = _chance(beliefs.prior * beliefs.evidence[other] / beliefs.messages[8 * clue + direction])
            for mines in range(9, 0, -1):
                chances[mines] = chances[mines] * (1 - risk) + chances[mines - 1] * risk
    due, old = owed(position.words[clue]), beliefs.messages[8 * clue + towards]
    new = sqrt(old * _bounded(chances[due] / chances[due + 1]))  # half a step, or loops oscillate
    beliefs.messages[8 * clue + towards] = new
    beliefs.evidence[neighbour(position, clue, towards)] *= new / old


@kernel
def _propagate(beliefs: Beliefs, position: Position) -> None:
    for place in range(position.clue_count):
        clue = position.clues[place]
        for direction in range(8):
            if position.words[neighbour(position, clue, direction)] & UNKNOWN:
                _send(beliefs, position, clue, direction)
    expected = 0.0
    for cell in range(position.size):
        if position.words[cell] & UNKNOWN:
            expected += _chance(beliefs.prior * beliefs.evidence[cell])
    cells, mines = position.unknown_cells, position.mines_left
    beliefs.prior = _bounded(beliefs.prior * (mines / expected) * ((cells - expected) / (cells - mines)))


@kernel
def estimate_skipped(beliefs: Beliefs, count: Count) -> None:
    """Estimate the mine probabilities that an inexact layout count could not give, and store them in it.

    These are for the components that were over its budget, and for the cells that touch no clue.
    """
    position = count.position
    if count.interior_risk == 0 or count.interior_risk == 1:
        return
    beliefs.prior = position.mines_left / (position.unknown_cells - position.mines_left)
    for cell in range(position.size):
        beliefs.evidence[cell] = 1.0
    for message in range(8 * position.size):
        beliefs.messages[message] = 1.0
    for _ in range(_ROUNDS):
        _propagate(beliefs, position)
    count.interior_risk = _chance(beliefs.prior)
    for component in range(count.components):
        if count.end[component] == SKIPPED:
            for group in range(count.first_group[component], count.first_group[component + 1]):
                cell = count.frontier.first_cell[group]
                count.sweep.risk[group] = _chance(beliefs.prior * beliefs.evidence[cell])
