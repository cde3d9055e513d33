"""The numbers by which the value function knows a position. Each is of order 1 on any board."""

from minesweep_engine.kernels import wide
from minesweep_engine.kernels.count import Count, layouts
from minesweep_engine.kernels.jit import inline, kernel
from minesweep_engine.kernels.position import is_interior, neighbour
from minesweep_engine.kernels.struct import Floats
from minesweep_engine.kernels.terrain import Terrain, prospects

FEATURES = 36
_FIXED_POINT = 2.0**30  # sums of whole numbers can be vectorized without changing the result


@inline
def _log(amount: float) -> float:
    return wide.log2((1 + amount, 0.0)) / 4


@inline
def _saturated(amount: float) -> float:
    return amount / (1 + amount)


@inline
def _rank(first: float, second: float, third: float, new: float) -> tuple[float, float, float]:
    return max(first, new), max(second, min(first, new)), max(third, min(second, new))


@kernel
def describe(out: Floats, terrain: Terrain, count: Count) -> None:
    position = count.position
    traps = squares = boxes = best_opening = openings = 0
    for cell in range(terrain.first, terrain.last):
        across, down = terrain.across[cell], terrain.down[cell]
        traps += int((across + down) * _FIXED_POINT)
        squares += int((across * across + down * down) * _FIXED_POINT)
        boxes += int(terrain.box[cell] * _FIXED_POINT)
        best_opening = max(best_opening, int(terrain.opens[cell] * _FIXED_POINT))
        openings += int(
            terrain.opens[cell]
            * terrain.opens[cell]
            * terrain.opens[cell]
            * terrain.opens[cell]
            * _FIXED_POINT
        )
    interior = count.interior_cells
    risk = count.interior_risk if interior else 0.0
    opening = best_opening / _FIXED_POINT
    s1 = s2 = s3 = a1 = a2 = a3 = b1 = b2 = b3 = 0.0
    if opening > 0 and risk > 0:
        s1, a1, b1 = 1 - risk, (1 - risk) * (0.88 + 0.12 * opening), (1 - risk) * (0.65 + 0.35 * opening)
        if interior > 1:
            s2, a2, b2 = s1, a1 * 0.99, b1 * 0.97
    live = doubtful = mines = reach = 0
    stuck = 1.0
    best = info = spread = dead = enclosed = expected = cramped = options = 0.0
    for place in range(terrain.frontier_size):
        cell = terrain.frontier_cells[place]
        p = terrain.blind[cell]
        if p == 1:
            mines += 1
            continue
        opens, variance = prospects(terrain, position, cell)
        outer = 0
        for direction in range(8):
            outer += is_interior(position.words[neighbour(position, cell, direction)])
        if p == 0:
            live += opens > 0
            stuck *= 1 - opens
            best = max(best, opens)
            info += variance
            reach += outer
            continue
        doubtful += 1
        expected += p
        spread += p * (1 - p)
        enclosed += p * (1 - p) * (outer == 0)
        cramped += p * (1 - p) * (outer == 1)
        dead += p * (1 - p) * (opens == 0)
        s = (1 - p) * (opens > 0)
        s4 = s * s * s * s
        options += s4 * s4 * opens
        s1, s2, s3 = _rank(s1, s2, s3, s)
        a1, a2, a3 = _rank(a1, a2, a3, s * (0.88 + 0.12 * opens))
        b1, b2, b3 = _rank(b1, b2, b3, s * (0.65 + 0.35 * opens))
    if interior and risk == 0:
        live += interior
        stuck = 0.0
        best = 1.0
    entropy = wide.log2(layouts(count))
    must = live == 0
    out[0] = min(entropy, 400.0) / 150
    out[1] = _log(min(entropy, 400.0))
    out[2] = _log(min(interior, 500))
    out[3] = 4 * risk
    out[4] = _log(min(doubtful, 150))
    out[5] = _log(min(spread, 30.0)) * 2
    out[6] = _log(min(position.mines_left - mines, 110))
    out[7] = must
    out[8] = 2 * _saturated(live / 2)
    out[9] = stuck
    out[10] = best
    out[11] = 2 * _saturated(info)
    out[12] = _saturated(reach / 4) * 2
    out[13] = 5 * (1 - max(s1, 0.4))
    out[14] = 4 * (1 - max(s2, 0.4))
    out[15] = 4 * (1 - max(s3, 0.4))
    out[16] = 5 * (1 - max(a1, 0.4))
    out[17] = 4 * (1 - max(a2, 0.4))
    out[18] = 4 * (1 - max(b1, 0.4))
    out[19] = 4 * (1 - max(b2, 0.4))
    out[20] = must * out[13]
    out[21] = must * out[16]
    out[22] = must * out[18]
    out[23] = 2 * traps / _FIXED_POINT
    out[24] = 2 * squares / _FIXED_POINT
    out[25] = 5 * boxes / _FIXED_POINT
    out[26] = _log(enclosed) * 2
    out[27] = _log(cramped) * 2
    out[28] = dead
    out[29] = 2 * opening
    out[30] = _log(4 * openings / _FIXED_POINT)
    out[31] = 2 * _saturated(options)
    out[32] = _log(min(count.components, 12)) * 2
    out[33] = _saturated(mines / 2)
    out[34] = 2 / (1 + entropy / 4)
    out[35] = _saturated(expected / (1e-9 + interior * risk + 0.5))
