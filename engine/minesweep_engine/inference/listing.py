"""List every layout of a small position, or of one isolated component, as a word with a bit per cell.

The sweep's edges are followed forward, and only where a layout lies ahead, so the cost is about the
length of the list.
"""

import numpy as np

from minesweep_engine.inference.count import Count, is_loose
from minesweep_engine.inference.position import SAFE, is_interior, unknown_around, window_cell
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import lowest_bit, popcount, shift_down
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct

MOST_CELLS = 62


class Listing(Struct):
    cell_count: int
    cells: Int32s  # the cell of each bit
    size: int
    layouts: Int64s
    # Partial layouts of one component, with the node that each has reached: this step's and the next's
    partial: Int64s
    partial_node: Int32s
    grown: Int64s
    grown_node: Int32s

    def __init__(self, most_layouts: int) -> None:
        super().__init__()
        self.cells = np.zeros(MOST_CELLS, np.int32)
        self.layouts, self.partial, self.grown = np.zeros((3, most_layouts + 1), np.int64)
        self.partial_node, self.grown_node = np.zeros((2, most_layouts + 1), np.int32)


@inline
def _next_subset(subset: int) -> int:
    """Find the next larger word with as many bits set (Gosper's hack). After 0 comes a word too large."""
    carried = subset + (subset & -subset)
    return carried | shift_down(subset ^ carried, lowest_bit(subset) + 2 & 63) if subset else 1 << MOST_CELLS


@kernel
def _extend(listing: Listing, count: Count, group: int, partials: int) -> int:
    """Extend each partial layout with every way to mine one more group of cells. Return their new number."""
    sweep, members = count.sweep, count.frontier.members[group]
    base, size, grown = listing.cell_count, popcount(members), 0
    while members:
        listing.cells[listing.cell_count] = window_cell(
            count.position, count.frontier.first_cell[group], 2, members
        )
        listing.cell_count += 1
        members &= members - 1
    edge, last_edge = sweep.first_edge[group], sweep.first_edge[group + 1]
    for place in range(partials):
        node = listing.partial_node[place]
        if sweep.source[min(edge, last_edge - 1)] >= node:  # edges are sorted by source; partials nearly so
            edge = sweep.first_edge[group]
        while edge < last_edge and sweep.source[edge] <= node:
            if sweep.source[edge] == node and sweep.weight[sweep.target[edge]] > 0:
                subset = (1 << sweep.mines[edge]) - 1
                while subset < 1 << size:
                    listing.grown[grown] = listing.partial[place] | subset << base
                    listing.grown_node[grown] = sweep.target[edge]
                    grown += 1
                    subset = _next_subset(subset)
            edge += 1
    for place in range(grown):
        listing.partial[place], listing.partial_node[place] = listing.grown[place], listing.grown_node[place]
    return grown


@kernel
def _list_partials(listing: Listing, count: Count, component: int) -> int:
    listing.partial[0], listing.partial_node[0] = 0, count.root[component]
    partials = 1
    for group in range(count.first_group[component], count.first_group[component + 1]):
        partials = _extend(listing, count, group, partials)
    return partials


@inline
def _keep_grown(listing: Listing, size: int) -> None:
    listing.size = size
    for place in range(size):
        listing.layouts[place] = listing.grown[place]


@kernel
def list_component(listing: Listing, count: Count, component: int) -> None:
    listing.cell_count = 0
    _keep_grown(listing, _list_partials(listing, count, component))


@kernel
def list_position(listing: Listing, count: Count) -> bool:
    """List all the layouts of an exactly counted position. Return False if it has too many cells.

    The caller must check that the layouts fit in the listing.
    """
    position = count.position
    listing.cell_count, listing.size, listing.layouts[0] = 0, 1, 0
    for cell in range(position.size):  # safe cells that are not open yet may still have something to show
        if position.words[cell] & SAFE and unknown_around(position.words[cell]):
            listing.cells[min(listing.cell_count, MOST_CELLS - 1)] = cell
            listing.cell_count += 1
    if listing.cell_count + position.unknown_cells > MOST_CELLS:
        return False
    fewest = 0
    for component in range(count.components):
        partials, size = _list_partials(listing, count, component), 0
        fewest += count.fewest[component]
        for place in range(listing.size):
            for other in range(partials):
                layout = listing.grown[size] = listing.layouts[place] | listing.partial[other]
                term = count.first_term[component + 1] + popcount(layout) - fewest
                size += not is_loose(count, component) or wide.load(count.after, term)[0] > 0
        _keep_grown(listing, size)
    base, size = listing.cell_count, 0
    for cell in range(position.interior_from, position.size):
        if is_interior(position.words[cell]):
            listing.cells[listing.cell_count] = cell
            listing.cell_count += 1
    for place in range(listing.size):
        subset = (1 << position.mines_left - popcount(listing.layouts[place])) - 1
        while subset < 1 << count.interior_cells:
            listing.grown[size] = listing.layouts[place] | subset << base
            size += 1
            subset = _next_subset(subset)
    _keep_grown(listing, size)
    return True
