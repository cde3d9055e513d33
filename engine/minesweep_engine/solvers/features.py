"""The numbers by which the value function knows a position. Each is of order 1 on any board.

They come in four blocks: how much is left, the 50/50s that may be coming, the safe cells in hand, and
the guesses on offer. Sizes are capped a little above expert's, so a larger board looks like its opening.
"""

from typing import cast

import numpy as np

from minesweep_engine.inference.count import Count, layouts
from minesweep_engine.inference.position import Position, is_interior, neighbour
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Float32s
from minesweep_engine.solvers.terrain import Terrain, prospects, traps_at

_CELL_FEATURES = 6
_SIZES, _TRAPS, _SAFE, _GUESSES = 0, 10, 18, 24 + 2 * _CELL_FEATURES
FEATURES = _GUESSES + 12 + 2 * _CELL_FEATURES

# Sums of whole numbers can be vectorized without changing the result.
_FIXED_POINT = cast(float, np.float32(2**30))
_CELL_BITS = 17

Leaders = tuple[int, int]  # the two best cells so far, each below its merit


@inline
def _log(amount: float) -> float:
    return wide.log2((1 + amount, 0.0)) / 4


@inline
def _saturated(amount: float) -> float:
    return 2 * amount / (1 + amount)


@inline
def _ranked(leaders: Leaders, merit: float, cell: int) -> Leaders:
    new = int(merit * _FIXED_POINT) << _CELL_BITS | cell if merit > 0 else 0
    return max(leaders[0], new), max(leaders[1], min(leaders[0], new))


@inline
def _shortfall(leader: int) -> float:
    return 4 * min(1 - (leader >> _CELL_BITS) / _FIXED_POINT, 0.6)


@inline
def _interior_around(position: Position, cell: int) -> int:
    interior = 0
    for direction in range(8):
        interior += is_interior(position.words[neighbour(position, cell, direction)])
    return interior


@kernel
def _describe_cell(out: Float32s, at: int, terrain: Terrain, position: Position, leader: int) -> None:
    cell = leader & (1 << _CELL_BITS) - 1
    for feature in range(_CELL_FEATURES):
        out[at + feature] = 0.0
    if cell:
        interior, beyond = _interior_around(position, cell), 0
        for direction in range(8):
            beyond += is_interior(position.words[2 * neighbour(position, cell, direction) - cell])
        out[at], out[at + 1] = prospects(terrain, position, cell)
        out[at + 2] = interior / 3
        out[at + 3] = (popcount(terrain.doubts[cell]) - interior) / 3
        out[at + 4] = beyond / 4
        out[at + 5] = (
            4 * (terrain.blind[cell] + traps_at(terrain, position, cell) / 2) * (terrain.blind[cell] > 0)
        )


@kernel
def _describe_grids(out: Float32s, terrain: Terrain) -> int:
    """Returns the interior cell that is likeliest to open, below that chance."""
    pairs = sure_pairs = boxes = nooks = best_opening = 0
    for cell in range(terrain.first, terrain.last):
        across, down, opens = terrain.across[cell], terrain.down[cell], terrain.opens[cell]
        # AVX2 converts vectors only to int32, which holds the largest amount here, 2, only when negated.
        pairs -= int(np.int32(-_FIXED_POINT * (across + down)))
        sure_pairs -= int(np.int32(-_FIXED_POINT * (across * across + down * down)))
        boxes += int(np.int32(_FIXED_POINT * terrain.box[cell]))
        nooks += int(np.int32(_FIXED_POINT * (opens * opens * (opens * opens))))
        best_opening = max(best_opening, int(np.int32(_FIXED_POINT * opens)) << _CELL_BITS | cell)
    out[_TRAPS] = 2 * pairs / _FIXED_POINT
    out[_TRAPS + 1] = 2 * sure_pairs / _FIXED_POINT
    out[_TRAPS + 2] = 5 * boxes / _FIXED_POINT
    out[_TRAPS + 3] = _log(min(4 * nooks / _FIXED_POINT, 12.0))
    return best_opening


@kernel
def _describe_safe_cells(out: Float32s, terrain: Terrain, count: Count) -> None:
    position = count.position
    live = reach = 0
    stuck, variances, leaders = 1.0, 0.0, (0, 0)
    for place in range(terrain.safe_size):
        cell = terrain.safe_cells[place]
        opens, variance = prospects(terrain, position, cell)
        live += opens > 0
        stuck *= 1 - opens
        variances += variance
        reach += _interior_around(position, cell)
        leaders = _ranked(leaders, opens, cell)
    if count.interior_cells and count.interior_risk == 0:
        live, stuck = live + count.interior_cells, 0.0
    out[_SAFE], out[_SAFE + 1], out[_SAFE + 2] = live == 0, live == 1, _saturated(live / 3)
    out[_SAFE + 3], out[_SAFE + 4], out[_SAFE + 5] = stuck, _saturated(variances), _saturated(reach / 4)
    _describe_cell(out, _SAFE + 6, terrain, position, leaders[0])
    _describe_cell(out, _SAFE + 6 + _CELL_FEATURES, terrain, position, leaders[1])


@kernel
def _describe_guesses(out: Float32s, terrain: Terrain, count: Count, best_opening: int) -> None:
    """Guesses are ranked three ways: by safety, and with a little and a lot of weight on opening."""
    position = count.position
    safest = prudent = bold = (0, 0)
    opening = (best_opening >> _CELL_BITS) / _FIXED_POINT
    if opening > 0 and count.interior_risk > 0:
        cell, safety = best_opening & (1 << _CELL_BITS) - 1, 1 - count.interior_risk
        safest = _ranked(safest, safety, cell)
        prudent = _ranked(prudent, safety * (0.88 + 0.12 * opening), cell)
        bold = _ranked(bold, safety * (0.65 + 0.35 * opening), cell)
    expected = doubt = enclosed = cramped = dead = options = rich = 0.0
    for place in range(terrain.doubtful_size):
        cell = terrain.doubtful_cells[place]
        risk, interior = terrain.blind[cell], _interior_around(position, cell)
        opens = prospects(terrain, position, cell)[0]
        safety, variance = (1 - risk) * (opens > 0), risk * (1 - risk)
        expected += risk
        doubt += variance
        enclosed += variance * (interior == 0)
        cramped += variance * (interior == 1)
        dead += variance * (opens == 0)
        fourth = safety * safety * (safety * safety)
        options += fourth * fourth * opens
        rich += fourth * fourth * (fourth * fourth)
        safest = _ranked(safest, safety, cell)
        prudent = _ranked(prudent, safety * (0.88 + 0.12 * opens), cell)
        bold = _ranked(bold, safety * (0.65 + 0.35 * opens), cell)
    out[_SIZES + 8] = 2 * _log(min(doubt, 30.0))
    out[_SIZES + 9] = _saturated(expected / (count.interior_cells * count.interior_risk + 0.5))
    out[_TRAPS + 4], out[_TRAPS + 5] = 2 * _log(enclosed), 2 * _log(min(cramped, 8.0))
    out[_TRAPS + 6], out[_TRAPS + 7] = dead, 2 * opening
    out[_GUESSES], out[_GUESSES + 1] = _shortfall(safest[0]), _shortfall(safest[1])
    out[_GUESSES + 2], out[_GUESSES + 3] = _shortfall(prudent[0]), _shortfall(prudent[1])
    out[_GUESSES + 4], out[_GUESSES + 5] = _shortfall(bold[0]), _shortfall(bold[1])
    for ranking in range(3):  # the next guess matters most when there is nothing else to do
        out[_GUESSES + 6 + ranking] = out[_SAFE] * out[_GUESSES + 2 * ranking]
    out[_GUESSES + 9] = out[_SAFE + 3] * out[_GUESSES + 2]
    out[_GUESSES + 10], out[_GUESSES + 11] = _saturated(options), _saturated(rich)
    _describe_cell(out, _GUESSES + 12, terrain, position, prudent[0])
    _describe_cell(out, _GUESSES + 12 + _CELL_FEATURES, terrain, position, prudent[1])


@kernel
def describe(out: Float32s, terrain: Terrain, count: Count) -> None:
    """Fill `out` from a count and its surveyed terrain."""
    entropy = min(wide.log2(layouts(count)), 400.0)
    out[_SIZES], out[_SIZES + 1], out[_SIZES + 2] = entropy / 150, _log(entropy), 8 / (4 + entropy)
    out[_SIZES + 3] = _log(min(count.interior_cells, 500))
    out[_SIZES + 4] = 4 * count.interior_risk
    out[_SIZES + 5] = _log(min(terrain.doubtful_size, 150))
    out[_SIZES + 6] = _log(min(count.position.mines_left - terrain.proven_mines, 110))
    out[_SIZES + 7] = 2 * _log(min(count.components, 12))
    _describe_safe_cells(out, terrain, count)
    _describe_guesses(out, terrain, count, _describe_grids(out, terrain))
