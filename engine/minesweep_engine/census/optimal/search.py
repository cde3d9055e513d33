"""The branch-and-bound search for the guess that wins the most layouts.

A *part* is a position: a list of *groups* of layouts that no click can tell apart. A group's *worth* is the
most deals that can be won in it. A guess splits a part into smaller ones: see `parts`.

A guess wins the sum of what its parts win, and a part wins as much as its best guess. Most of the work is
to prove that a guess is no better than one already found, by lowering the bounds of its parts until their
sum is small enough. Each part is first asked for its share of the excess, in proportion to its bound: many
loose proofs are far cheaper than a few tight ones. Only if that fails is each asked for all that is missing.

Guesses are tried safest first. Two kinds are never needed: a cell that can show only one number, as it can
wait, and a cell whose safety would prove one that was already tried.
"""

import numpy as np

from minesweep_engine.census.optimal.memory import Memory, name, recall, remember
from minesweep_engine.census.optimal.parts import (
    ALL_MINED,
    ANY_MINED,
    BOUND,
    EVERY,
    EXACT,
    PART,
    START,
    STOP,
    Parts,
    has_room,
    open_up,
    survivors,
    worth,
)
from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.struct import Int32s, Struct

_CELLS = 64


class Search(Struct):
    parts: Parts
    memory: Memory
    losses: Int32s  # per depth and cell: the worth of the groups that a click there wipes out
    budget: int  # of groups looked at; set to 0 to stop the search

    def __init__(self, parts: Parts, memory: Memory, budget: int) -> None:
        super().__init__()
        self.parts, self.memory, self.budget = parts, memory, budget
        self.losses = np.zeros(_CELLS * _CELLS, np.int32)


@inline
def _count_losses(search: Search, part: int, hidden: int, row: int) -> tuple[int, int]:
    """Fill a row of `losses` with the worth that a click on each cell would lose.

    Return the total worth of the part's groups, and the greatest worth of one group.
    """
    parts, total, most = search.parts, 0, 0
    for cell in range(_CELLS):
        search.losses[row + cell] = 0
    for place in range(parts.parts[part + START], parts.parts[part + STOP]):
        mined, value = parts.groups[parts.lists[place] + EVERY] & hidden, worth(parts, parts.lists[place])
        total, most = total + value, max(most, value)
        for cell in range(32):  # in halves, which are vectorized as 32-bit words
            search.losses[row + cell] += value & -(np.uint32(mined) >> np.uint32(cell) & np.uint32(1))
        if hidden >> 32:
            for cell in range(32):
                search.losses[row + 32 + cell] += value & -(mined >> 32 + cell & 1)
    parts.looked_at += parts.parts[part + STOP] - parts.parts[part + START]
    return total, most


@inline
def _safest(search: Search, cells: int, hidden: int, row: int) -> int:
    """Return the cell of `cells` with the least entry in `losses`.

    Ties go to the cell with the fewest hidden neighbours, since its number tells more.
    """
    best = 1 << 62
    while cells:
        cell = lowest_bit(cells)
        cells &= cells - 1
        neighbours = popcount(search.parts.around[cell] & hidden)
        best = min(best, (search.losses[row + cell] << 12) | (neighbours << 6) | cell)
    return best & 63


@inline
def _recall_all(search: Search, first: int) -> int:
    """Lower the bounds of the parts from `first` on to those in `memory`. Return the total reduction."""
    parts, gain = search.parts, 0
    for part in range(first, parts.parts_top, PART):
        name(search.memory, parts, part)
    for part in range(first, parts.parts_top, PART):  # apart, so that the cache misses overlap
        gain += parts.parts[part + BOUND]
        recall(search.memory, parts, part)
        gain -= parts.parts[part + BOUND]
    return gain


@inline
def _smallest_first(parts: Parts, first: int) -> int:
    """Sort the parts from `first` on by bound, drop the exact ones, and return the sum of the bounds left."""
    total, top = 0, first
    for part in range(first, parts.parts_top, PART):
        if parts.parts[part + EXACT]:
            continue
        total += parts.parts[part + BOUND]
        _swap(parts, top, part)
        place, top = top, top + PART
        while place > first and parts.parts[place - PART + BOUND] > parts.parts[place + BOUND]:
            _swap(parts, place - PART, place)
            place -= PART
    parts.parts_top = top
    return total


@inline
def _swap(parts: Parts, one: int, other: int) -> None:
    for field in range(PART):
        kept = parts.parts[one + field]
        parts.parts[one + field], parts.parts[other + field] = parts.parts[other + field], kept


@kernel
def _wins(search: Search, part: int, top: int, depth: int, to_beat: int) -> int:
    """Count a part's wins if they exceed `to_beat`. Otherwise return an upper bound of at most `to_beat`."""
    parts, row = search.parts, _CELLS * depth
    size, opened = parts.parts[part + STOP] - parts.parts[part + START], ~parts.parts[part + ANY_MINED]
    untried = hidden = ~opened & ~parts.parts[part + ALL_MINED]
    total, best = _count_losses(search, part, hidden, row)
    tried, first, groups_top, layouts_top = 0, parts.parts_top, parts.groups_top, parts.layouts_top
    if not has_room(parts, top, size):
        search.budget = 0
    while untried and parts.looked_at <= search.budget:
        # 1. Take the safest cell left. If even surviving it is not enough, no other will do.
        cell, goal = _safest(search, untried, hidden, row), max(best, to_beat)
        untried ^= 1 << cell
        if not parts.around[cell] & hidden:
            continue
        if total - search.losses[row + cell] <= goal:
            best = max(best, total - search.losses[row + cell])
            break
        # 2. Click it, unless it is needless, and open all that follows.
        parts.parts_top, parts.groups_top, parts.layouts_top = first, groups_top, layouts_top
        stop, any_mined, numbers = survivors(parts, part, cell, top)
        if popcount(numbers) == 1 or tried & ~any_mined:
            continue
        tried |= 1 << cell
        wins = open_up(parts, top, stop, cell, opened) - _recall_all(search, first)
        # 3. Lower the parts' bounds, until the guess is refuted or all are exact.
        unasked = _smallest_first(parts, first) if wins > goal else 0
        for _ in range(2):
            for child in range(first, parts.parts_top, PART):
                if wins > goal and not parts.parts[child + EXACT]:
                    bound = parts.parts[child + BOUND]
                    target = bound + (goal - wins) * bound // max(unasked, bound)
                    found = _wins(search, child, stop, depth + 1, target)
                    parts.parts[child + BOUND], parts.parts[child + EXACT] = found, found > target
                    remember(search.memory, parts, child)
                    wins, unasked = wins + found - bound, unasked - bound
        best = max(best, wins)
    parts.parts_top, parts.groups_top, parts.layouts_top = first, groups_top, layouts_top
    return best


@entry
def solve(search: Search, groups: int, click: int) -> int:
    """Count the wins among all the groups after a safe first click, or return -1 if the budget runs out."""
    parts = search.parts
    wins = open_up(parts, 0, groups, click, 0)
    for part in range(0, parts.parts_top, PART):
        wins += _wins(search, part, groups, 0, 0) - parts.parts[part + BOUND]
    return wins if parts.looked_at <= search.budget else -1
