"""Choosing a guess by what may follow it.

A few promising cells are shortlisted. For each number that one could show, the position is counted
exactly as if it did. That gives the number's chance, and the value function gives the chance of winning
from there. A cell's score is the sum of their products: its estimated chance of winning the game.
"""

import numpy as np

from minesweep_engine.kernels import wide
from minesweep_engine.kernels.bits import popcount
from minesweep_engine.kernels.count import (
    Count,
    begin_count,
    finish_count,
    include,
    include_all,
    layouts,
    risk_at,
)
from minesweep_engine.kernels.features import describe
from minesweep_engine.kernels.jit import inline, kernel
from minesweep_engine.kernels.position import UNKNOWN, is_interior, neighbour, owed, suppose, unknown_around
from minesweep_engine.kernels.safest import TIE
from minesweep_engine.kernels.struct import Floats, Int32s, Struct
from minesweep_engine.kernels.terrain import Terrain, frame, prospects, survey_terrain
from minesweep_engine.kernels.value import Network, win_chance


class Lookahead(Struct):
    supposed: Count
    terrain: Terrain
    network: Network
    listed: int
    cells: Int32s  # the shortlist, most promising first
    promise: Floats
    scores: Floats
    tune: Floats

    def __init__(self, count: Count, network: Network, candidates: int) -> None:
        super().__init__()
        self.supposed, self.network = Count(count.position, count.sweep.budget), network
        self.terrain = Terrain(count.position.size)
        self.cells = np.zeros(candidates + 1, np.int32)
        self.promise, self.scores = np.zeros((2, candidates + 1))
        self.tune = np.array([0.2, 0.5, 0.02, 0.002, 0.15, 0, 0, 0])


@inline
def _promise(lookahead: Lookahead, count: Count, cell: int) -> float:
    """A quick stand-in for the score: safety, raised by the chance of progress and of breaking up a 50/50."""
    position, terrain, stride = count.position, lookahead.terrain, count.position.stride
    fringe = 0
    for direction in range(8):
        word = position.words[neighbour(position, cell, direction)]
        fringe |= (word & UNKNOWN != 0) & (not is_interior(word))
    opens = prospects(terrain, position, cell)[0] if fringe else terrain.opens[cell]
    traps = terrain.across[cell] + terrain.down[cell]
    traps += terrain.across[cell - 1] * (cell - 1 >= terrain.first)
    traps += terrain.down[cell - stride] * (cell - stride >= terrain.first)
    worth = 1 + lookahead.tune[0] * opens + lookahead.tune[2] * fringe if opens else 0.5
    return float((1 - terrain.blind[cell] + lookahead.tune[1] * traps) * worth)


@kernel
def shortlist(lookahead: Lookahead, count: Count, candidates: int) -> None:
    terrain, cells, promise = lookahead.terrain, lookahead.cells, lookahead.promise
    frame(terrain, count.position)
    survey_terrain(terrain, count)
    listed = 0
    for cell in range(terrain.first, terrain.last):
        if count.position.words[cell] & UNKNOWN:
            new = _promise(lookahead, count, cell)
            place = listed
            while place and new > promise[place - 1] * TIE:
                place -= 1
            # Interior cells of equal promise are nearly always alike in all else too.
            if place < candidates and not (
                place
                and is_interior(count.position.words[cell])
                and new * TIE >= promise[place - 1]
                and lookahead.tune[5] == 0
            ):
                for later in range(listed, place, -1):
                    cells[later], promise[later] = cells[later - 1], promise[later - 1]
                cells[place], promise[place] = cell, new
                listed = min(listed + 1, candidates)
    while promise[listed - 1] < promise[0] * (1 - lookahead.tune[4]):
        listed -= 1
    lookahead.listed = listed


@kernel
def foresee(lookahead: Lookahead, count: Count, cell: int, number: int) -> tuple[float, float]:
    """The chance that a cell is safe and shows this number, and then of winning."""
    supposed, chance, value = lookahead.supposed, 0.0, 0.0
    suppose(count.position, cell, number, 1)
    begin_count(supposed)
    include(supposed, cell)
    include_all(supposed)
    if finish_count(supposed) and supposed.exact:
        chance = wide.to_float(wide.over(layouts(supposed), layouts(count)), 0.0)
        survey_terrain(lookahead.terrain, supposed)
        describe(lookahead.network.features, lookahead.terrain, supposed)
        value = win_chance(lookahead.network)
    suppose(count.position, cell, number, -1)
    return chance, value


@kernel
def score(lookahead: Lookahead, count: Count, cell: int) -> float:
    unseen, total = 1 - risk_at(count, cell), 0.0
    word = count.position.words[cell]
    for number in range(-owed(word), popcount(unknown_around(word)) - owed(word) + 1):
        chance, value = foresee(lookahead, count, cell, number)
        total += chance * value
        unseen -= chance
        if unseen < lookahead.tune[3]:
            return total + unseen * value
    return total


@kernel
def best_by_lookahead(lookahead: Lookahead, count: Count, candidates: int) -> int:
    shortlist(lookahead, count, candidates)
    best = 0
    for place in range(lookahead.listed * (lookahead.listed > 1)):
        lookahead.scores[place] = score(lookahead, count, lookahead.cells[place])
        if lookahead.scores[place] > lookahead.scores[best] * TIE:
            best = place
    return int(lookahead.cells[best])


@kernel
def better_of(lookahead: Lookahead, count: Count, one: int, other: int) -> int:
    frame(lookahead.terrain, count.position)
    return other if score(lookahead, count, other) > score(lookahead, count, one) * TIE else one
