"""The inputs of version 2's network: a row of numbers, or *portrait*, for each undecided frontier cell.

A portrait has the traits of the cell's group, their sums over its neighbours and over eight cells two steps
away, what its number could tell, and a few facts about its component. Traits are kept once for each group,
so summing them over a cell's surroundings takes one vector addition a neighbour.
"""

import numpy as np

from minesweep_engine.inference.count import Count, is_loose
from minesweep_engine.inference.position import CLUE, UNKNOWN, clues_around, neighbour, window_cell
from minesweep_engine.runtime import vector
from minesweep_engine.runtime.bits import popcount, shift_down, wrapping_mul
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.stream import GOLDEN
from minesweep_engine.runtime.struct import Float32s, Int8s, Int32s, Struct, reserve
from minesweep_engine.solvers.features import (
    CELL_BITS,
    FIXED_POINT,
    describe_grids,
    describe_sizes,
    log_scale,
    saturated,
)
from minesweep_engine.solvers.terrain import Terrain, prospects, traps_at

# A group's traits. Those before IS_INTERIOR are also the start of a portrait.
RISK, VARIANCE, LIKELY_SAFE, NEARLY_SAFE, LIKELY_MINE, SHARE_OF_GROUP = range(6)
SPLIT, GROUP_VARIANCE, CLUES, TIGHTEST_CLUE, LINKED_CELLS = range(6, 11)
IS_INTERIOR, IS_SAFE, IS_DOUBTFUL, IS_BLIND, INTERIOR_RISK, TRAITS = range(11, 17)
# The rest of a portrait
NEAR = IS_INTERIOR  # all the traits, summed over the neighbours
FAR = NEAR + TRAITS  # the four that say what a cell is, summed two steps away
OPENS, TELLS, IS_DEAD, TRAPS, PROMISE = range(FAR + 4, FAR + 9)
COMPONENT_CELLS, COMPONENT_SAFE_CELLS, FRONTAGE, IS_LOOSE, PORTRAIT = range(FAR + 9, FAR + 14)
# The portrait of a guess has these four in place of the four above.
GUESS_IS_INTERIOR, GUESS_INTERIOR_RISK, GUESS_CELLS_LEFT, GUESS_GROUPS = range(FAR + 9, PORTRAIT)
# The position as a whole. The places between these hold version 1's sizes and grid sums.
BEST_OPENING, INTERIOR_IS_SAFE, STUCK_CHANCE, MUST_GUESS, OVERVIEW = 8, 9, 14, 15, 16

_OPEN, _BLIND, _INTERIOR, _GROUPS = (TRAITS * place for place in range(4))  # where their traits start
_BUCKET_BITS = 10


class Portraits(Struct):
    size: int
    rows: Float32s
    is_safe: Int8s  # per portrait
    traits: Float32s
    traits_of: Int32s  # per cell: where its traits start
    alike: Int32s  # cells by a hash of their variance. Those that share one nearly always decide each other

    def __init__(self, size: int) -> None:
        super().__init__()
        self.rows, self.traits = reserve(PORTRAIT * size, np.float32), reserve(TRAITS * size, np.float32)
        self.is_safe, self.traits_of = np.zeros(size, np.int8), np.zeros(size, np.int32)
        self.alike = np.zeros(1 << _BUCKET_BITS, np.int32)
        self.traits[_BLIND + IS_BLIND] = 1


@inline
def _bucket(risk: float) -> int:
    return shift_down(wrapping_mul(int(risk * (1 - risk) * 1e9 + 0.3), GOLDEN), 64 - _BUCKET_BITS)


@inline
def _describe_group(portraits: Portraits, terrain: Terrain, count: Count, group: int) -> None:
    position, traits, at = count.position, portraits.traits, _GROUPS + TRAITS * group
    cell, risk = count.frontier.first_cell[group], count.sweep.risk[group]
    size, clues = popcount(count.frontier.members[group]), clues_around(position.words[cell])
    vector.store(traits, at, vector.load(traits, _OPEN, TRAITS))
    traits[at + CLUES] = popcount(clues) / 3
    if risk == 0:
        traits[at + IS_SAFE] = 1.0
        return
    fewest = 8
    while clues:
        fewest = min(fewest, popcount(terrain.doubts[window_cell(position, cell, 1, clues)]))
        clues &= clues - 1
    squared, part = (1 - risk) * (1 - risk), risk * size - int(risk * size)
    likely_safe = squared * squared * squared
    traits[at + RISK], traits[at + VARIANCE] = 2 * risk, 4 * risk * (1 - risk)
    traits[at + LIKELY_SAFE] = 2 * likely_safe
    traits[at + NEARLY_SAFE] = 4 * likely_safe * likely_safe * likely_safe
    traits[at + LIKELY_MINE], traits[at + SHARE_OF_GROUP] = 2 * risk * risk * (risk * risk), 1 / size
    traits[at + SPLIT], traits[at + GROUP_VARIANCE] = terrain.split[cell], 4 * part * (1 - part)
    traits[at + TIGHTEST_CLUE], traits[at + IS_DOUBTFUL] = 1 / max(fewest - 1, 1), 1.0
    traits[at + LINKED_CELLS] = saturated((portraits.alike[_bucket(risk)] - size) / 4)


@kernel
def find_traits(portraits: Portraits, terrain: Terrain, count: Count) -> None:
    position, frontier, risks = count.position, count.frontier, count.sweep.risk
    reach, interior = 2 * position.stride + 2, _INTERIOR if count.interior_risk < 1 else _BLIND
    for cell in range(terrain.first - reach, terrain.last + reach):
        word = position.words[cell]
        portraits.traits_of[cell] = interior if word & UNKNOWN else _OPEN if word & CLUE else _BLIND
    portraits.traits[_INTERIOR + IS_INTERIOR] = 1.0
    portraits.traits[_INTERIOR + INTERIOR_RISK] = 4 * count.interior_risk
    for group in range(frontier.groups):
        portraits.alike[_bucket(risks[group])] += popcount(frontier.members[group])
    for group in range(frontier.groups):
        members, at = frontier.members[group], _GROUPS + TRAITS * group if risks[group] < 1 else _BLIND
        if at != _BLIND:
            _describe_group(portraits, terrain, count, group)
        while members:
            portraits.traits_of[window_cell(position, frontier.first_cell[group], 2, members)] = at
            members &= members - 1
    for group in range(frontier.groups):
        portraits.alike[_bucket(risks[group])] = 0


@inline
def _portray(portraits: Portraits, terrain: Terrain, count: Count, cell: int, at: int) -> None:
    position, rows, traits, traits_of = count.position, portraits.rows, portraits.traits, portraits.traits_of
    near, far = vector.load(traits, _OPEN, TRAITS), vector.load(traits, _OPEN, 4)
    for direction in range(8):
        other = neighbour(position, cell, direction)
        near += vector.load(traits, traits_of[other], TRAITS)
        far += vector.load(traits, traits_of[2 * other - cell] + IS_INTERIOR, 4)
    vector.store(rows, at, vector.load(traits, traits_of[cell], TRAITS))
    vector.store(rows, at + NEAR, near * 0.25)
    vector.store(rows, at + FAR, far * 0.25)
    opens, variance = prospects(terrain, position, cell)
    rows[at + OPENS], rows[at + TELLS], rows[at + IS_DEAD] = opens, 2 * variance, opens == 0
    rows[at + TRAPS] = 4 * traps_at(terrain, position, cell)
    rows[at + PROMISE] = 2 * opens * traits[traits_of[cell] + LIKELY_SAFE]


@kernel
def _portray_component(portraits: Portraits, terrain: Terrain, count: Count, component: int) -> None:
    frontier, rows = count.frontier, portraits.rows
    first = size = portraits.size
    safe_cells, frontage = 0, 0.0
    for group in range(count.first_group[component], count.first_group[component + 1]):
        risk = count.sweep.risk[group]
        members = frontier.members[group] if risk < 1 else 0
        while members:
            cell, at = window_cell(count.position, frontier.first_cell[group], 2, members), PORTRAIT * size
            _portray(portraits, terrain, count, cell, at)
            portraits.is_safe[size] = risk == 0
            safe_cells += (risk == 0) & (rows[at + OPENS] > 0)
            frontage += rows[at + NEAR + IS_INTERIOR]
            size += 1
            members &= members - 1
    cells, frontage = log_scale(min(size - first, 100)), log_scale(min(4 * frontage, 200.0))
    for at in range(PORTRAIT * first, PORTRAIT * size, PORTRAIT):
        rows[at + COMPONENT_CELLS], rows[at + COMPONENT_SAFE_CELLS] = cells, saturated(safe_cells / 2)
        rows[at + FRONTAGE], rows[at + IS_LOOSE] = frontage, is_loose(count, component)
    portraits.size = size


@kernel
def portray_guess(portraits: Portraits, terrain: Terrain, count: Count, cell: int) -> None:
    """Write the portrait of any unknown cell into the first row. Call `find_traits` first."""
    rows, position = portraits.rows, count.position
    _portray(portraits, terrain, count, cell, 0)
    rows[RISK], rows[GUESS_IS_INTERIOR] = 2 * terrain.blind[cell], portraits.traits_of[cell] == _INTERIOR
    rows[GUESS_INTERIOR_RISK], rows[GUESS_GROUPS] = (
        4 * count.interior_risk,
        saturated(count.frontier.groups / 20),
    )
    rows[GUESS_CELLS_LEFT] = saturated(min(position.unknown_cells, 500) / 100)


@kernel
def portray(portraits: Portraits, overview: Float32s, terrain: Terrain, count: Count) -> None:
    """Write a portrait of each undecided frontier cell, and the whole position's features into `overview`.

    Call `survey_terrain` first.
    """
    find_traits(portraits, terrain, count)
    portraits.size = 0
    for component in range(count.components):
        _portray_component(portraits, terrain, count, component)
    describe_sizes(overview, terrain, count)
    overview[BEST_OPENING] = 2 * (describe_grids(overview, terrain) >> CELL_BITS) / FIXED_POINT
    interior_is_safe = count.interior_cells > 0 and count.interior_risk == 0
    stuck = 1.0 - interior_is_safe
    for place in range(portraits.size):
        stuck *= 1 - portraits.is_safe[place] * portraits.rows[PORTRAIT * place + OPENS]
    overview[INTERIOR_IS_SAFE], overview[STUCK_CHANCE], overview[MUST_GUESS] = (
        interior_is_safe,
        stuck,
        stuck == 1,
    )
