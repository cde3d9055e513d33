"""Guesses that no later clue can improve. Making one now costs nothing, and its number may help elsewhere."""

import numpy as np

from minesweep_engine.inference.count import Count, is_loose
from minesweep_engine.inference.position import (
    CLUE,
    UNKNOWN,
    Position,
    clues_around,
    neighbour,
    owed,
    unknown_around,
    window_cell,
)
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Int8s, Int32s, Struct


class Chain(Struct):
    """Cells of two colours, where swapping the mines of one colour for the other would fit every clue."""

    length: int
    cells: Int32s
    colour: Int8s  # per cell: 1, -1, or 0 outside the chain

    def __init__(self, size: int) -> None:
        super().__init__()
        self.cells, self.colour = np.zeros(size, np.int32), np.zeros(size, np.int8)


@inline
def _link(chain: Chain, cell: int, colour: int) -> None:
    chain.cells[chain.length], chain.colour[cell] = cell, colour
    chain.length += 1


@kernel
def _release_if_hidden(chain: Chain, position: Position) -> bool:
    """Empty the chain, and return whether its two colours are indistinguishable.

    They are if both have as many cells, and every clue or unknown cell outside touches as many of each.
    """
    hidden, balance = True, 0
    for place in range(chain.length):
        balance += chain.colour[chain.cells[place]]
        for direction in range(8):
            onlooker = neighbour(position, chain.cells[place], direction)
            if hidden and position.words[onlooker] & (UNKNOWN | CLUE) and not chain.colour[onlooker]:
                seen = 0
                for towards in range(8):
                    seen += chain.colour[neighbour(position, onlooker, towards)]
                hidden = seen == 0
    for place in range(chain.length):
        chain.colour[chain.cells[place]] = 0
    chain.length = 0
    return hidden and balance == 0


@kernel
def _follow_links(chain: Chain, position: Position, cell: int) -> None:
    """Chain all the cells that are tied to `cell` by clues with one mine in two cells."""
    _link(chain, cell, 1)
    place = 0
    while place < chain.length:
        cell = chain.cells[place]
        place += 1
        clues = clues_around(position.words[cell])
        while clues:
            clue = window_cell(position, cell, 1, clues)
            clues &= clues - 1
            pair = unknown_around(position.words[clue])
            if popcount(pair) == 2:
                first = window_cell(position, clue, 1, pair)
                other = window_cell(position, clue, 1, pair & (pair - 1)) if first == cell else first
                if not chain.colour[other]:
                    _link(chain, other, -chain.colour[cell])


@inline
def _holds_one_mine_at_most(position: Position, cell: int) -> bool:
    clues = clues_around(position.words[cell])
    while clues:
        if owed(position.words[window_cell(position, cell, 1, clues)]) == 1:
            return True
        clues &= clues - 1
    return position.mines_left == 1


@kernel
def find_fifty_fifty(chain: Chain, count: Count) -> tuple[int, int]:
    """Find a cell that is either safe or in a 50/50 that no clue can ever resolve.

    Return (cell, 0) for a pair, whose two sides are equally good. For a longer chain the sides differ, so
    return a cell of each. Return (0, 0) if there is no such cell.
    """
    position, frontier = count.position, count.frontier
    found = (0, 0)
    for group in range(frontier.groups):
        cell, members = frontier.first_cell[group], frontier.members[group]
        if abs(count.sweep.risk[group] - 0.5) < 1e-9:
            _follow_links(chain, position, cell)
            length = chain.length
            if _release_if_hidden(chain, position):
                if length == 2:
                    return cell, 0
                found = (cell, chain.cells[1])
        while members & members - 1 and _holds_one_mine_at_most(position, cell):
            first = window_cell(position, cell, 2, members)
            others = members = members & members - 1
            while others:
                _link(chain, first, 1)
                _link(chain, window_cell(position, cell, 2, others), -1)
                if _release_if_hidden(chain, position):
                    return first, 0
                others &= others - 1
    return found


@kernel
def sealed_cells(count: Count, component: int) -> int:
    """Count a component's cells if it is sealed, and return 0 if not.

    A sealed component has a fixed number of mines, and touches no other unknown cell.
    """
    position, frontier = count.position, count.frontier
    first, last = count.first_group[component], count.first_group[component + 1]
    cells = 0
    for group in range(first, last * (not is_loose(count, component))):
        members = frontier.members[group]
        cells += popcount(members)
        while members:
            cell = window_cell(position, frontier.first_cell[group], 2, members)
            members &= members - 1
            around = unknown_around(position.words[cell])
            while around:
                other = window_cell(position, cell, 1, around)
                around &= around - 1
                if not (clues_around(position.words[other]) and first <= frontier.group_of[other] < last):
                    return 0
    return cells
