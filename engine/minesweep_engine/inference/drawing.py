"""Draw layouts uniformly from all that fit a position, by walking its exact layout count backwards.

First the number of mines on the frontier is drawn, then each component's share of them, then each group's,
each in proportion to the layouts that it leaves. The interior takes the rest.
"""

import numpy as np

from minesweep_engine.inference.count import Count, is_loose
from minesweep_engine.inference.position import MINE, is_interior, window_cell
from minesweep_engine.inference.sweep import mines_used, ways_to_choose
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import popcount, shift_down
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int8s, Int32s, Struct


class Drawing(Struct):
    count: Count
    seed: int
    draws: int
    interior: Int32s
    known_mines: Int8s  # per cell
    mined: Int8s  # per cell: the layout last drawn

    def __init__(self, count: Count, seed: int) -> None:
        super().__init__()
        self.count, self.seed, self.interior = count, seed, np.zeros(count.position.size, np.int32)
        self.known_mines, self.mined = np.zeros((2, count.position.size), np.int8)


@inline
def uniform(drawing: Drawing) -> float:
    drawing.draws += 1
    return shift_down(random_word(drawing.seed, drawing.draws), 11) / 2.0**53


@inline
def _displaces(drawing: Drawing, weight: wide.Wide, total: wide.Wide) -> bool:
    """Decide at random whether an option replaces the one chosen so far, as in reservoir sampling.

    `total` is the sum of this option's `weight` and the weights of all earlier ones.
    """
    return weight[0] > 0 and uniform(drawing) < wide.to_float(wide.over(weight, total), 0.0)


@entry
def begin_drawing(drawing: Drawing) -> None:
    """List the position's known mines and interior cells. Call this whenever the count has changed."""
    position, listed = drawing.count.position, 0
    for cell in range(position.size):
        drawing.known_mines[cell], drawing.interior[listed] = position.words[cell] & MINE != 0, cell
        listed += is_interior(position.words[cell])


@kernel
def _draw_component(drawing: Drawing, component: int, node: int) -> None:
    count, sweep, frontier = drawing.count, drawing.count.sweep, drawing.count.frontier
    for group in range(count.first_group[component + 1] - 1, count.first_group[component] - 1, -1):
        members = frontier.members[group]
        left, chosen = uniform(drawing) * sweep.ways[node], 0
        for edge in range(sweep.first_edge[group], sweep.first_edge[group + 1]):
            if sweep.target[edge] == node and left >= 0:
                left -= sweep.ways[sweep.source[edge]] * ways_to_choose(popcount(members), sweep.mines[edge])
                chosen = edge
        node, mines = sweep.source[chosen], sweep.mines[chosen]
        while members:
            is_mine = uniform(drawing) * popcount(members) < mines
            drawing.mined[window_cell(count.position, frontier.first_cell[group], 2, members)] = is_mine
            mines -= is_mine
            members &= members - 1


@entry
def draw_layout(drawing: Drawing) -> None:
    count, sweep = drawing.count, drawing.count.sweep
    for cell in range(count.position.size):
        drawing.mined[cell] = drawing.known_mines[cell]
    start, total, extra = count.first_term[count.components], wide.ZERO, 0  # mines beyond the fewest
    for term in range(start, count.first_term[count.components + 1]):
        weight = wide.times(wide.load(count.before, term), wide.load(count.after, term))
        total = wide.plus(total, weight)
        if _displaces(drawing, weight, total):
            extra = term - start
    mines = count.position.mines_left
    for component in range(count.components - 1, -1, -1):
        chosen = count.end[component]
        if is_loose(count, component):
            start, total = count.first_term[component], wide.ZERO
            for node in range(count.end[component], count.root[component + 1]):
                term = start + extra - mines_used(sweep, node) + count.fewest[component]
                if start <= term < count.first_term[component + 1]:
                    weight = wide.times(wide.load(count.before, term), wide.scaled(sweep.ways[node], 0.0))
                    total = wide.plus(total, weight)
                    if _displaces(drawing, weight, total):
                        chosen = node
            extra -= mines_used(sweep, chosen) - count.fewest[component]
        mines -= mines_used(sweep, chosen)
        _draw_component(drawing, component, chosen)
    interior = drawing.interior
    for place in range(mines):
        other = place + int(uniform(drawing) * (count.interior_cells - place))
        interior[place], interior[other] = interior[other], interior[place]
        drawing.mined[interior[place]] = 1
