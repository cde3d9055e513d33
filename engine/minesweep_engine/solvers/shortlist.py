"""Shortlist the few cells that the look-ahead will search, ranked by a quick rating called promise."""

import numpy as np

from minesweep_engine.inference.count import Count
from minesweep_engine.inference.position import UNKNOWN, Position, is_interior, neighbour
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Floats, Int8s, Int32s, Struct
from minesweep_engine.solvers.portraits import find_traits
from minesweep_engine.solvers.safest import TIE
from minesweep_engine.solvers.terrain import Terrain, prospects, traps_at
from minesweep_engine.solvers.value import Network, glance

# Rough weights, set by judgement. Version 2 takes a long list by them, and lets its network shorten it.
_OPENING, _NEAR_CLUES, _TRAP, _DEAD = 0.2, 0.02, 0.5, 0.5
_CONTENDER = 0.85  # of the leader's promise
LONG_LIST = 24
_ALIKE = 1 + 2e-6  # cells of so nearly one promise are mirror images, as far as the network can tell


class Shortlists(Struct):
    """A stack of shortlists, each with its most promising cell first."""

    top: int
    cells: Int32s
    promise: Floats
    safety: Floats
    # One entry per cell of the position last ranked
    on_frontier: Int8s
    near_clues: Int8s
    at_most: Floats  # the cell's promise; near clues, an upper limit that is cheaper to find

    def __init__(self, room: int, size: int) -> None:
        super().__init__()
        self.cells = np.zeros(room + LONG_LIST, np.int32)
        self.promise, self.safety = np.zeros((2, room + LONG_LIST))
        self.on_frontier, self.near_clues = np.zeros((2, size), np.int8)
        self.at_most = np.zeros(size)


@inline
def _promise(terrain: Terrain, position: Position, cell: int, opens: float, near_clues: int) -> float:
    """Rate a guess quickly: its safety, raised by the chances of progress and of breaking up a 50/50."""
    safety = 1 - terrain.blind[cell] + _TRAP * traps_at(terrain, position, cell)
    return float(safety * (1 + _OPENING * opens + _NEAR_CLUES * near_clues if opens else _DEAD))


@kernel
def _limit_promises(lists: Shortlists, terrain: Terrain, position: Position) -> None:
    for cell in range(terrain.first - position.stride - 1, terrain.last + position.stride + 1):
        word = position.words[cell]
        lists.on_frontier[cell] = (word & UNKNOWN != 0) & (not is_interior(word))
    for cell in range(terrain.first, terrain.last):
        near_clues = 0
        for direction in range(8):
            near_clues |= lists.on_frontier[neighbour(position, cell, direction)]
        lists.near_clues[cell] = near_clues
    for cell in range(terrain.first, terrain.last):
        near_clues = lists.near_clues[cell]
        promise = _promise(terrain, position, cell, max(terrain.opens[cell], 1.0 * near_clues), near_clues)
        lists.at_most[cell] = promise * ((position.words[cell] & UNKNOWN != 0) & (terrain.blind[cell] < 1))


@kernel
def push_guesses(lists: Shortlists, terrain: Terrain, position: Position, most: int) -> None:
    _limit_promises(lists, terrain, position)
    cells, promise, first = lists.cells, lists.promise, lists.top
    last, to_beat, plain = first, 0.0, 0.0
    for cell in range(terrain.first, terrain.last):
        new = lists.at_most[cell]
        if new <= to_beat or new == plain:
            continue
        if lists.near_clues[cell]:
            new = _promise(terrain, position, cell, prospects(terrain, position, cell)[0], 1)
        elif is_interior(position.words[cell]) and terrain.opens[cell]:
            plain = new
        place = last
        while place > first and new > promise[place - 1] * TIE:
            place -= 1
        # Interior cells of equal promise are nearly always alike in all else too.
        repeat = place > first and is_interior(position.words[cell]) and new * TIE >= promise[place - 1]
        if place - first < most and not repeat:
            for later in range(last, place, -1):
                cells[later], promise[later] = cells[later - 1], promise[later - 1]
            cells[place], promise[place] = cell, new
            last += last - first < most
            to_beat = max(promise[last - 1] * (last - first == most), promise[first] * _CONTENDER / TIE)
    while last > first and promise[last - 1] < promise[first] * _CONTENDER:
        last -= 1
    for place in range(first, last):
        lists.safety[place] = 1 - terrain.blind[cells[place]]
    lists.top = last


@kernel
def push_by_network(lists: Shortlists, network: Network, terrain: Terrain, count: Count, most: int) -> None:
    cells, promise, first = lists.cells, lists.promise, lists.top
    push_guesses(lists, terrain, count.position, max(most, LONG_LIST))
    find_traits(network.portraits, terrain, count)
    last = first
    for listed in range(first, lists.top):
        cell, place = cells[listed], last
        new = lists.safety[listed] * glance(network, terrain, count, cell)
        while place > first and new > promise[place - 1] * _ALIKE:
            place -= 1
        if place == first or new * _ALIKE < promise[place - 1]:
            for later in range(last, place, -1):
                cells[later], promise[later] = cells[later - 1], promise[later - 1]
            cells[place], promise[place] = cell, new
            last += 1
    lists.top = min(last, first + most)
    for place in range(first, lists.top):
        lists.safety[place] = 1 - terrain.blind[cells[place]]


@kernel
def push_safe_cell(lists: Shortlists, terrain: Terrain, position: Position) -> int:
    """Push the safe cell that is likeliest to prove others safe, if there is one.

    Return the number of safe cells whose number could tell anything new.
    """
    live, best = 0, 0.0
    for place in range(terrain.safe_size):
        opens = prospects(terrain, position, terrain.safe_cells[place])[0]
        live += opens > 0
        if opens > best * TIE:
            best, lists.cells[lists.top], lists.safety[lists.top] = opens, terrain.safe_cells[place], 1.0
    lists.top += live > 0
    return live
