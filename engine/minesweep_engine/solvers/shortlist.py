"""The few cells that are worth looking ahead from."""

import numpy as np

from minesweep_engine.inference.position import UNKNOWN, Position, is_interior, neighbour
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Floats, Int32s, Struct
from minesweep_engine.solvers.safest import TIE
from minesweep_engine.solvers.terrain import Terrain, prospects, traps_at

# Rough weights, set by judgement. They only need to keep the best cell on the list, and a list three times
# as long wins no more games.
_OPENING, _NEAR_CLUES, _TRAP, _DEAD = 0.2, 0.02, 0.5, 0.5
_CONTENDER = 0.85  # of the leader's promise


class Shortlists(Struct):
    """A stack of shortlists, each with its most promising cell first."""

    top: int
    cells: Int32s
    promise: Floats
    safety: Floats

    def __init__(self, room: int) -> None:
        super().__init__()
        self.cells = np.zeros(room + 1, np.int32)
        self.promise, self.safety = np.zeros((2, room + 1))


@inline
def _promise(terrain: Terrain, position: Position, cell: int, to_beat: float) -> float:
    """A quick stand-in for the score: safety, raised by the chance of progress and of breaking up a 50/50."""
    safety = 1 - terrain.blind[cell] + _TRAP * traps_at(terrain, position, cell)
    if safety * (1 + _OPENING + _NEAR_CLUES) < to_beat:
        return 0.0
    near_clues = False
    for direction in range(8):
        word = position.words[neighbour(position, cell, direction)]
        near_clues |= (word & UNKNOWN != 0) & (not is_interior(word))
    opens = prospects(terrain, position, cell)[0] if near_clues else terrain.opens[cell]
    return float(safety * (1 + _OPENING * opens + _NEAR_CLUES * near_clues if opens else _DEAD))


@kernel
def push_guesses(lists: Shortlists, terrain: Terrain, position: Position, most: int) -> None:
    cells, promise, first = lists.cells, lists.promise, lists.top
    last = first
    for cell in range(terrain.first, terrain.last):
        if position.words[cell] & UNKNOWN and terrain.blind[cell] < 1:
            full = last - first == most
            new = _promise(terrain, position, cell, promise[last - 1] if full else 0.0)
            place = last
            while place > first and new > promise[place - 1] * TIE:
                place -= 1
            # Interior cells of equal promise are nearly always alike in all else too.
            repeat = place > first and is_interior(position.words[cell]) and new * TIE >= promise[place - 1]
            if place - first < most and not repeat:
                for later in range(last, place, -1):
                    cells[later], promise[later] = cells[later - 1], promise[later - 1]
                cells[place], promise[place] = cell, new
                last += not full
    while last > first and promise[last - 1] < promise[first] * _CONTENDER:
        last -= 1
    for place in range(first, last):
        lists.safety[place] = 1 - terrain.blind[cells[place]]
    lists.top = last


@kernel
def push_safe_cell(lists: Shortlists, terrain: Terrain, position: Position) -> int:
    """List the live safe cell that is likeliest to open, if there is one. Returns how many there are."""
    live, best = 0, 0.0
    for place in range(terrain.safe_size):
        opens = prospects(terrain, position, terrain.safe_cells[place])[0]
        live += opens > 0
        if opens > best * TIE:
            best, lists.cells[lists.top], lists.safety[lists.top] = opens, terrain.safe_cells[place], 1.0
    lists.top += live > 0
    return live
