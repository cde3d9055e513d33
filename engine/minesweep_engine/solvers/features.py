"""The input features of version 1 of the value network. Each is of order 1 on any board.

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

ENTROPY, LOG_ENTROPY, NEAR_END, INTERIOR_CELLS, INTERIOR_RISK = range(5)
DOUBTFUL_CELLS, MINES_LEFT, COMPONENTS, FRONTIER_VARIANCE, FRONTIER_SHARE_OF_MINES = range(5, 10)
PAIRS, SURE_PAIRS, BOXES, NOOKS, ENCLOSED, CRAMPED, DEAD, BEST_OPENING = range(10, 18)
NO_SAFE_CELL, ONE_SAFE_CELL, SAFE_CELLS, STUCK_CHANCE, SAFE_VARIANCE, SAFE_REACH = range(18, 24)
SAFEST, NEXT_SAFEST, PRUDENT, NEXT_PRUDENT, BOLD, NEXT_BOLD = range(36, 42)
SAFEST_IF_FORCED, PRUDENT_IF_FORCED, BOLD_IF_FORCED, PRUDENT_IF_STUCK, OPTIONS, NEARLY_SAFE = range(42, 48)
# Four cells are described one by one, each by six features from its start.
SAFE_CELL, NEXT_SAFE_CELL, GUESS, NEXT_GUESS, FEATURES = 24, 30, 48, 54, 60
OPENS, VARIANCE, INTERIOR_NEIGHBOURS, FRONTIER_NEIGHBOURS, INTERIOR_BEYOND, DANGER = range(6)

# Sums of whole numbers can be vectorized without changing the result.
FIXED_POINT = cast(float, np.float32(2**30))
CELL_BITS = 17

Leaders = tuple[int, int]  # the two best so far, each a merit in the high bits and a cell in the low


@inline
def log_scale(amount: float) -> float:
    return wide.log2((1 + amount, 0.0)) / 4


@inline
def saturated(amount: float) -> float:
    return 2 * amount / (1 + amount)


@inline
def _ranked(leaders: Leaders, merit: float, cell: int) -> Leaders:
    new = int(merit * FIXED_POINT) << CELL_BITS | cell if merit > 0 else 0
    return max(leaders[0], new), max(leaders[1], min(leaders[0], new))


@inline
def _shortfall(leader: int) -> float:
    return 4 * min(1 - (leader >> CELL_BITS) / FIXED_POINT, 0.6)


@inline
def _interior_around(position: Position, cell: int) -> int:
    interior = 0
    for direction in range(8):
        interior += is_interior(position.words[neighbour(position, cell, direction)])
    return interior


@kernel
def _describe_cell(out: Float32s, at: int, terrain: Terrain, position: Position, leader: int) -> None:
    cell = leader & (1 << CELL_BITS) - 1
    for feature in range(DANGER + 1):
        out[at + feature] = 0.0
    if cell:
        interior, beyond = _interior_around(position, cell), 0
        for direction in range(8):
            beyond += is_interior(position.words[2 * neighbour(position, cell, direction) - cell])
        out[at + OPENS], out[at + VARIANCE] = prospects(terrain, position, cell)
        out[at + INTERIOR_NEIGHBOURS] = interior / 3
        out[at + FRONTIER_NEIGHBOURS] = (popcount(terrain.doubts[cell]) - interior) / 3
        out[at + INTERIOR_BEYOND] = beyond / 4
        risk = terrain.blind[cell]
        out[at + DANGER] = 4 * (risk + traps_at(terrain, position, cell) / 2) * (risk > 0)


@kernel
def describe_grids(out: Float32s, terrain: Terrain) -> int:
    """Write the features that sum a grid of the terrain, such as the 50/50s to be expected.

    Return the interior cell that is likeliest to show a zero, packed with that chance as in `Leaders`.
    """
    pairs = sure_pairs = boxes = nooks = best_opening = 0
    for cell in range(terrain.first, terrain.last):
        across, down, opens = terrain.across[cell], terrain.down[cell], terrain.opens[cell]
        # AVX2 converts vectors only to int32, which holds the largest amount here, 2, only when negated.
        pairs -= int(np.int32(-FIXED_POINT * (across + down)))
        sure_pairs -= int(np.int32(-FIXED_POINT * (across * across + down * down)))
        boxes += int(np.int32(FIXED_POINT * terrain.box[cell]))
        nooks += int(np.int32(FIXED_POINT * (opens * opens * (opens * opens))))
        best_opening = max(best_opening, int(np.int32(FIXED_POINT * opens)) << CELL_BITS | cell)
    out[PAIRS] = 2 * pairs / FIXED_POINT
    out[SURE_PAIRS] = 2 * sure_pairs / FIXED_POINT
    out[BOXES] = 5 * boxes / FIXED_POINT
    out[NOOKS] = log_scale(min(4 * nooks / FIXED_POINT, 12.0))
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
    out[NO_SAFE_CELL], out[ONE_SAFE_CELL], out[SAFE_CELLS] = live == 0, live == 1, saturated(live / 3)
    out[STUCK_CHANCE] = stuck
    out[SAFE_VARIANCE], out[SAFE_REACH] = saturated(variances), saturated(reach / 4)
    _describe_cell(out, SAFE_CELL, terrain, position, leaders[0])
    _describe_cell(out, NEXT_SAFE_CELL, terrain, position, leaders[1])


@kernel
def _describe_guesses(out: Float32s, terrain: Terrain, count: Count, best_opening: int) -> None:
    """Write the features of the best guesses under three rankings.

    `safest` ranks by safety alone. `prudent` adds a little weight on the chance of opening more cells, and
    `bold` a lot.
    """
    position = count.position
    safest = prudent = bold = (0, 0)
    opening = (best_opening >> CELL_BITS) / FIXED_POINT
    if opening > 0 and count.interior_risk > 0:
        cell, safety = best_opening & (1 << CELL_BITS) - 1, 1 - count.interior_risk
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
    out[FRONTIER_VARIANCE] = 2 * log_scale(min(doubt, 30.0))
    out[FRONTIER_SHARE_OF_MINES] = saturated(expected / (count.interior_cells * count.interior_risk + 0.5))
    out[ENCLOSED], out[CRAMPED] = 2 * log_scale(enclosed), 2 * log_scale(min(cramped, 8.0))
    out[DEAD], out[BEST_OPENING] = dead, 2 * opening
    out[SAFEST], out[NEXT_SAFEST] = _shortfall(safest[0]), _shortfall(safest[1])
    out[PRUDENT], out[NEXT_PRUDENT] = _shortfall(prudent[0]), _shortfall(prudent[1])
    out[BOLD], out[NEXT_BOLD] = _shortfall(bold[0]), _shortfall(bold[1])
    forced = out[NO_SAFE_CELL]  # the next guess matters most when there is nothing else to do
    out[SAFEST_IF_FORCED], out[PRUDENT_IF_FORCED] = forced * out[SAFEST], forced * out[PRUDENT]
    out[BOLD_IF_FORCED] = forced * out[BOLD]
    out[PRUDENT_IF_STUCK] = out[STUCK_CHANCE] * out[PRUDENT]
    out[OPTIONS], out[NEARLY_SAFE] = saturated(options), saturated(rich)
    _describe_cell(out, GUESS, terrain, position, prudent[0])
    _describe_cell(out, NEXT_GUESS, terrain, position, prudent[1])


@kernel
def describe_sizes(out: Float32s, terrain: Terrain, count: Count) -> None:
    entropy = min(wide.log2(layouts(count)), 400.0)
    out[ENTROPY], out[LOG_ENTROPY], out[NEAR_END] = entropy / 150, log_scale(entropy), 8 / (4 + entropy)
    out[INTERIOR_CELLS] = log_scale(min(count.interior_cells, 500))
    out[INTERIOR_RISK] = 4 * count.interior_risk
    out[DOUBTFUL_CELLS] = log_scale(min(terrain.doubtful_size, 150))
    out[MINES_LEFT] = log_scale(min(count.position.mines_left - terrain.proven_mines, 110))
    out[COMPONENTS] = 2 * log_scale(min(count.components, 12))


@kernel
def describe(out: Float32s, terrain: Terrain, count: Count) -> None:
    """Write all the features of a counted position into `out`. Call `survey_terrain` first."""
    describe_sizes(out, terrain, count)
    _describe_safe_cells(out, terrain, count)
    _describe_guesses(out, terrain, count, describe_grids(out, terrain))
