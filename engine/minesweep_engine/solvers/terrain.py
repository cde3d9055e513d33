"""The terrain: per-cell estimates, such as the chance of a 50/50 or a zero, from a position's mine
risks.

Cells are taken as independent here. These are rough measures for the value function, never for proofs.
"""

from math import sqrt

import numpy as np

from minesweep_engine.inference.count import Count
from minesweep_engine.inference.local_logic import clues_touching
from minesweep_engine.inference.position import (
    CENTRE,
    CLUE,
    UNKNOWN,
    Position,
    cell_at,
    is_interior,
    neighbour,
    seen_from,
    unknown_around,
    window_cell,
)
from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Float32s, Int32s, Struct

_ZERO, _HALF, _ONE = np.array([0, 0.5, 1], np.float32)  # float64 constants would halve the vectors' width


class Terrain(Struct):
    first: int  # all unknown cells lie from `first` up to `last`
    last: int
    # The frontier
    safe_cells: Int32s
    safe_size: int
    doubtful_cells: Int32s
    doubtful_size: int
    proven_mines: int
    # One entry per cell
    blind: Float32s  # the chance that it never shows a number: 1 for mines and beyond the edge
    clear: Float32s  # the chance that it adds no new mine to a neighbour's number
    split: Float32s  # the root of the chance that it and a twin beside it hold one mine between them
    doubts: Int32s  # its neighbours that are neither proven safe nor proven mines
    opens: Float32s  # for the interior: the chance that no neighbour holds a new mine
    across: Float32s  # the chance of a 50/50 with the next cell in its row
    down: Float32s  # or in its column
    box: Float32s  # or in the 2x2 block that it starts

    def __init__(self, size: int) -> None:
        super().__init__()
        self.safe_cells, self.doubtful_cells, self.doubts = np.zeros((3, size), np.int32)
        self.blind, self.clear, self.split, self.opens = np.zeros((4, size), np.float32)
        self.across, self.down, self.box = np.zeros((3, size), np.float32)


@kernel
def frame(terrain: Terrain, position: Position) -> None:
    """Set `first` and `last` to span the unknown cells. The span also serves for any later position."""
    first, last = cell_at(position, 0, 0), cell_at(position, position.rows, 0)
    while not position.words[first] & UNKNOWN:
        first += 1
    while not position.words[last] & UNKNOWN:
        last -= 1
    terrain.first, terrain.last = first, last + 1


@inline
def _split_of(risk: float, size: int) -> float:
    """Estimate `Terrain.split` for a cell whose group has `size` cells.

    The group's number of mines is taken to be one of the two whole numbers beside its mean.
    """
    if size < 2:
        return sqrt(2 * risk * (1 - risk))
    mean = risk * size
    part = mean - int(mean)
    return sqrt(max(2 * (mean * (size - mean) - part * (1 - part)) / (size * (size - 1)), 0.0))


@kernel
def _fill(terrain: Terrain, count: Count) -> None:
    position, frontier, risk = count.position, count.frontier, count.interior_risk
    reach, split = 2 * position.stride + 2, _split_of(risk, 1)
    clear = 1 - risk if risk < 1 else 1.0
    for cell in range(terrain.first - reach, terrain.last + reach):
        word = position.words[cell]
        terrain.blind[cell] = risk if word & UNKNOWN else 0.0 if word & CLUE else 1.0
        terrain.clear[cell] = clear if word & UNKNOWN else 1.0
        terrain.split[cell] = split if word & UNKNOWN else 0.0
        terrain.doubts[cell] = unknown_around(word)
    terrain.safe_size = terrain.doubtful_size = terrain.proven_mines = 0
    for group in range(frontier.groups):
        members, risk = frontier.members[group], count.sweep.risk[group]
        split = _split_of(risk, popcount(members))
        while members:
            cell = window_cell(position, frontier.first_cell[group], 2, members)
            members &= members - 1
            terrain.safe_cells[terrain.safe_size] = terrain.doubtful_cells[terrain.doubtful_size] = cell
            terrain.safe_size += risk == 0
            terrain.doubtful_size += (risk > 0) & (risk < 1)
            terrain.proven_mines += risk == 1
            terrain.blind[cell], terrain.split[cell] = risk, split
            terrain.clear[cell] = 1 - risk + (risk == 1)
            if (risk == 0) | (risk == 1):
                for direction in range(8):
                    terrain.doubts[neighbour(position, cell, direction)] &= ~seen_from(direction)


@kernel
def _find_traps(terrain: Terrain, stride: int) -> None:
    """Estimate the chance of a 50/50 at each place.

    One forms where two cells hold one mine, and no cell that could tell them apart ever shows a number.
    """
    blind, split = terrain.blind, terrain.split
    for cell in range(terrain.first, terrain.last):
        left = blind[cell - stride - 1] * blind[cell - 1] * blind[cell + stride - 1]
        right = blind[cell - stride + 2] * blind[cell + 2] * blind[cell + stride + 2]
        terrain.across[cell] = left * right * split[cell] * split[cell + 1]
    for cell in range(terrain.first, terrain.last):
        above = blind[cell - stride - 1] * blind[cell - stride] * blind[cell - stride + 1]
        below = blind[cell + 2 * stride - 1] * blind[cell + 2 * stride] * blind[cell + 2 * stride + 1]
        terrain.down[cell] = above * below * split[cell] * split[cell + stride]
    for cell in range(terrain.first, terrain.last):
        above = blind[cell - stride - 1] * blind[cell - stride + 2] * split[cell] * split[cell + 1]
        below = blind[cell + 2 * stride - 1] * blind[cell + 2 * stride + 2] * split[cell + stride]
        terrain.box[cell] = _HALF * above * below * split[cell + stride + 1]


@kernel
def _find_openings(terrain: Terrain, position: Position) -> None:
    for cell in range(terrain.first, terrain.last):
        opens = _ONE
        for direction in range(8):
            opens *= terrain.clear[neighbour(position, cell, direction)]
        terrain.opens[cell] = opens if is_interior(position.words[cell]) & (opens < _ONE) else _ZERO


@kernel
def survey_terrain(terrain: Terrain, count: Count) -> None:
    _fill(terrain, count)
    _find_traps(terrain, count.position.stride)
    _find_openings(terrain, count.position)


@inline
def traps_at(terrain: Terrain, position: Position, cell: int) -> float:
    """Estimate the chance that a cell is one of a pair in a 50/50."""
    left, above = cell - 1, cell - position.stride
    before = terrain.across[left] * (left >= terrain.first) + terrain.down[above] * (above >= terrain.first)
    return float(before + terrain.across[cell] + terrain.down[cell])


@kernel
def prospects(terrain: Terrain, position: Position, cell: int) -> tuple[float, float]:
    """Estimate the chance that a cell's number proves its neighbours safe, and the number's variance.

    A clue whose doubtful cells all touch this one adds a known amount, so they are left out. If none
    remain the cell is dead, and both results are 0.
    """
    ours = terrain.doubts[cell] << 2 * CENTRE  # as a 7x7 window
    itself = 1 << 3 * CENTRE
    clues = clues_touching(position, cell, terrain.doubts[cell])
    while clues:
        theirs = terrain.doubts[window_cell(position, cell, 2, clues)] << lowest_bit(clues) & ~itself
        ours &= ~theirs if theirs & ~ours == 0 else -1
        clues &= clues - 1
    opens, variance = 1.0 if ours else 0.0, 0.0
    while ours:
        clear = terrain.clear[window_cell(position, cell, 3, ours)]
        opens *= clear
        variance += clear * (1 - clear)
        ours &= ours - 1
    return opens, variance
