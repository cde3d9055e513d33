"""Count the layouts of one frontier component by dynamic programming, without listing them.

A *group* is the unknown cells that touch the same clues, and a *component* is the groups that clues link
together. A clue is *open* while only some of its groups are decided. See `frontier`.

Groups are decided one at a time. A *node* is all that the rest of the sweep needs to know: the mines
that each open clue is still owed, and the mines used. Partial layouts that agree on it merge, and the
node keeps their number. Each edge gives the next group a number of mines. One pass back over the edges
then weighs every choice by all the ways to finish it. The cost is the number of edges.

Counts going forward are at least 1, and weights going back are only ever added or multiplied by at
least 1. So nothing underflows, and a risk of 0 or 1 is a proof.
"""

from math import comb

import numpy as np

from minesweep_engine.inference.frontier import GUARDS, MOST_CELLS, USED_AT, Frontier, slots_in_use
from minesweep_engine.runtime.bits import bit_length, lowest_bit, popcount, shift_down, wrapping_mul
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.stream import GOLDEN
from minesweep_engine.runtime.struct import Floats, Int8s, Int32s, Int64s, Struct, reserve

_CHOOSE = np.array([comb(size, mines) for size in range(9) for mines in range(9)], np.float64)
_EDGES_PER_NODE = 3
_MOST_WAYS = 1e250  # so few that rounding a weight up to SMALLEST_WEIGHT moves no probability
SMALLEST_WEIGHT = 1e-300
_ALMOST_ONE = 1 - 2.0**-53


class FrontierSweep(Struct):
    budget: int
    nodes: int
    state: Int64s
    ways: Floats  # partial layouts that reach the node
    weight: Floats  # of all the ways to go on from it
    edges: int
    source: Int32s
    target: Int32s
    mines: Int8s
    first_edge: Int32s  # per group
    risk: Floats  # per group: the chance of a mine in each of its cells
    table: Int64s  # from a hash of a state to its node, plus `epoch`
    epoch: int  # grows so that old entries need no clearing

    def __init__(self, size: int, budget: int) -> None:
        super().__init__()
        edges = _EDGES_PER_NODE * budget + 16
        self.budget, self.epoch = budget, 1
        self.state = reserve(edges + 2, np.int64)
        self.ways, self.weight = reserve(edges + 2, float), reserve(edges + 2, float)
        self.source, self.target = reserve(edges, np.int32), reserve(edges, np.int32)
        self.mines = reserve(edges, np.int8)
        self.first_edge, self.risk = np.zeros(size + 1, np.int32), np.zeros(size)
        self.table = reserve(1 << max(10, edges.bit_length() + 1), np.int64)


@inline
def mines_used(sweep: FrontierSweep, node: int) -> int:
    return int(sweep.state[node] >> USED_AT)


@inline
def ways_to_choose(size: int, mines: int) -> float:
    return float(_CHOOSE[np.uint64(9 * size + mines)])


@inline
def risk_of(mined: float, clear: float) -> float:
    """Turn two weights into the chance of a mine, which is exactly 0 or 1 only if one weight is zero."""
    if mined == 0 or clear == 0:
        return 1.0 if mined else 0.0
    return min(max(mined / (mined + clear), SMALLEST_WEIGHT), _ALMOST_ONE)


@inline
def _try_edge(
    sweep: FrontierSweep, edge: int, node: int, mines: int, state: int, ways: float, limits: int
) -> bool:
    """Write an edge and its target node. Return whether the node can satisfy the clues, and so is kept."""
    new = sweep.nodes + edge - sweep.edges
    sweep.source[edge], sweep.target[edge], sweep.mines[edge] = node, new, mines
    sweep.state[new], sweep.ways[new] = state, ways
    # A slot keeps its guard bit in both sums only if its clue needs from 0 mines to as many as it has cells
    # left.
    return bool(((state + GUARDS) & (limits - state) & GUARDS == GUARDS) & (state <= limits))


@inline
def _branch(sweep: FrontierSweep, frontier: Frontier, group: int, layer: int, mines_left: int) -> int:
    """Add an edge for each number of mines that each node of the layer can give the group."""
    size, edge = popcount(frontier.members[group]), sweep.edges
    newly_owed, per_mine = frontier.newly_owed[group], frontier.per_mine[group]
    # The highest state that fits, with every guard bit set.
    limits = frontier.room[group] | GUARDS | max(-1, min(mines_left, MOST_CELLS)) << USED_AT
    closed = per_mine << 3 & GUARDS & ~slots_in_use(frontier.room[group])
    if closed:  # a clue with no room left must get all that it is owed
        slot_at = lowest_bit(closed) - 3
        for node in range(layer, sweep.nodes):
            state, ways = sweep.state[node] + newly_owed, sweep.ways[node]
            mines = min(state >> slot_at & 15, size)
            ways *= ways_to_choose(size, mines)
            edge += _try_edge(sweep, edge, node, mines, state - mines * per_mine, ways, limits)
        return edge
    # One flat loop over nodes and mines, since the processor often mispredicts the end of a short loop.
    node, mines = layer, 0
    for _ in range((sweep.nodes - layer) * (size + 1)):
        state, ways = sweep.state[node] + newly_owed, sweep.ways[node] * ways_to_choose(size, mines)
        edge += _try_edge(sweep, edge, node, mines, state - mines * per_mine, ways, limits)
        node += mines == size
        mines = (mines + 1) * (mines != size)
    return edge


@inline
def _merge(sweep: FrontierSweep, last_edge: int) -> int:
    """Merge the new nodes that have the same state, and return where the remaining nodes end."""
    first, layer, epoch = sweep.edges, sweep.nodes, sweep.epoch
    hash_bits = max(10, bit_length(last_edge - first) + 1)
    nodes = layer
    for edge in range(first, last_edge):
        state, ways = sweep.state[layer + edge - first], sweep.ways[layer + edge - first]
        sweep.state[nodes], sweep.ways[nodes] = state, 0.0
        place = shift_down(wrapping_mul(state, GOLDEN), 64 - hash_bits)
        while True:
            node = sweep.table[place] - epoch
            node = node if node >= layer else nodes
            if sweep.state[node] == state:
                break
            place = place + 1 & (1 << hash_bits) - 1
        sweep.table[place] = node + epoch
        nodes += node == nodes
        sweep.target[edge] = node
        sweep.ways[node] += ways
    return nodes


@inline
def rewind(sweep: FrontierSweep, nodes: int, edges: int) -> None:
    sweep.epoch += sweep.nodes
    sweep.nodes, sweep.edges = nodes, edges


@kernel
def sweep_forward(
    sweep: FrontierSweep, frontier: Frontier, first_group: int, last_group: int, mines_left: int
) -> int:
    """Sweep one more component, and return its first end node, or -1 if it is over the budget.

    The end nodes run from there to `sweep.nodes`, one for each number of mines that the component can hold.
    """
    layer = sweep.nodes
    sweep.state[layer], sweep.ways[layer] = 0, 1.0
    sweep.nodes += 1
    for group in range(first_group, last_group):
        size, next_layer = popcount(frontier.members[group]), sweep.nodes
        most_edges = sweep.edges + (next_layer - layer) * (size + 1)
        if next_layer > sweep.budget or most_edges > _EDGES_PER_NODE * sweep.budget:
            return -1
        sweep.first_edge[group] = sweep.edges
        last_edge = _branch(sweep, frontier, group, layer, mines_left)
        # No two states are alike if the group opens a clue, whose slot then tells the mines given.
        are_distinct = frontier.newly_owed[group] != 0
        sweep.nodes = next_layer + last_edge - sweep.edges if are_distinct else _merge(sweep, last_edge)
        sweep.edges = last_edge
        layer = next_layer
    sweep.first_edge[last_group] = sweep.edges
    for node in range(layer, sweep.nodes):
        if sweep.ways[node] > _MOST_WAYS:
            return -1
    return layer


@kernel
def sweep_back(
    sweep: FrontierSweep, frontier: Frontier, first_group: int, last_group: int, root: int, end: int
) -> None:
    """Find each node's weight and each group's risk, from the weights of a component's end nodes."""
    for node in range(root, end):
        sweep.weight[node] = 0.0
    for group in range(last_group - 1, first_group - 1, -1):
        size = popcount(frontier.members[group])
        mined = clear = 0.0
        for edge in range(sweep.first_edge[group], sweep.first_edge[group + 1]):
            source, mines = sweep.source[edge], sweep.mines[edge]
            onward = sweep.weight[sweep.target[edge]] * ways_to_choose(size, mines)
            sweep.weight[source] += onward
            through = sweep.ways[source] * onward
            mined += through * mines
            clear += through * (size - mines)
        sweep.risk[group] = risk_of(mined, clear)
