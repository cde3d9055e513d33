"""The frontier (unknown cells that touch a clue), cut into components and groups and ordered for
`sweep`.

A *group* is the unknown cells that touch exactly the same clues: only how many mines it holds matters.
A *component* is the groups that clues join together. A clue is *open* from its first group to its last,
and owns a four-bit slot of the sweep's state meanwhile. The sweep's cost is exponential in the number of
open clues, so the order always goes on with the open clue that is closest to done. A component that is
still wide, such as a lattice, is also tried by rows and by columns.
"""

from enum import IntEnum

import numpy as np

from minesweep_engine.inference.position import Position, clues_around, owed, unknown_around, window_cell
from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct

_SLOTS = 13
USED_AT = 4 * _SLOTS  # above its slots, a state counts the mines used
MOST_CELLS = 2047  # so that the count of mines used fits its 11 bits
GUARDS = sum(8 << 4 * slot for slot in range(_SLOTS))  # the top bit of each slot
_WIDE = 1 << 12  # an order's cost from which others are worth a try; a typical component costs about 200
UNSWEEPABLE = 1 << 62
_RANK_AT = 20  # in a clue's key, above its place among the open clues
_PLACES = (1 << _RANK_AT) - 1


class GroupOrder(IntEnum):
    NEAREST_DONE = 0
    BY_ROWS = 1
    BY_COLUMNS = 2


class Frontier(Struct):
    groups: int
    # One entry per group
    first_cell: Int32s
    members: Int64s  # a 5x5 window around `first_cell`
    newly_owed: Int64s  # state to add for the clues that this group opens
    per_mine: Int64s  # state to subtract for each mine in it
    room: Int64s  # for each slot, the cells that its clue has left after this group
    # One entry per cell
    group_of: Int32s
    visit_of: Int64s  # a clue's last visit
    pending: Int32s  # its neighbours that are in no group yet
    unit_of: Int64s  # a 1 in its slot
    # The component under way
    visit: int
    open_clues: Int32s
    open_count: int
    cells: int

    def __init__(self, size: int) -> None:
        super().__init__()
        self.members, self.newly_owed, self.per_mine, self.room = np.zeros((4, size), np.int64)
        self.visit_of, self.unit_of = np.zeros((2, size), np.int64)
        self.first_cell, self.group_of, self.pending, self.open_clues = np.zeros((4, size), np.int32)


@inline
def slots_in_use(room: int) -> int:
    """Return a mask with the top bit of each four-bit slot of `room` that is not 0."""
    return (room | (room & ~GUARDS) + GUARDS - (GUARDS >> 3)) & GUARDS


@inline
def _find_members(frontier: Frontier, position: Position, cell: int, shared: int) -> int:
    """Return the window of the cells that touch exactly the same clues as `cell`.

    `shared` holds the cells that touch all of its clues, so keep those that touch no further clue.
    """
    clue_count, members = popcount(clues_around(position.words[cell])), 0
    while shared:
        other = window_cell(position, cell, 2, shared)
        members |= (popcount(clues_around(position.words[other])) == clue_count) << lowest_bit(shared)
        frontier.group_of[other] = frontier.groups  # if it is no member, its own group comes later
        shared &= shared - 1
    return members


@inline
def _add_group(frontier: Frontier, position: Position, cell: int, room: int) -> int:
    """Add the group that starts at `cell`, and return the updated `room`, or -1 if the slots ran out.

    `room` holds, in each open clue's slot, the number of its cells that are in no group yet.
    """
    clues, free = clues_around(position.words[cell]), (GUARDS ^ slots_in_use(room)) >> 3
    shared, newly_owed, per_mine = -1, 0, 0
    while clues:
        clue = window_cell(position, cell, 1, clues)
        word, is_new = position.words[clue], frontier.visit_of[clue] != frontier.visit
        pending = unknown_around(word) if is_new else frontier.pending[clue]
        unit = free & -free if is_new else frontier.unit_of[clue]
        frontier.visit_of[clue] = frontier.visit
        frontier.pending[clue], frontier.unit_of[clue] = pending, unit
        frontier.open_clues[frontier.open_count] = clue
        frontier.open_count += is_new
        free &= ~unit
        newly_owed += is_new * owed(word) * unit
        room += is_new * popcount(pending) * unit
        per_mine += unit
        shared &= pending << lowest_bit(clues)
        clues &= clues - 1
    members = _find_members(frontier, position, cell, shared)
    clues = clues_around(position.words[cell])
    while clues:
        frontier.pending[window_cell(position, cell, 1, clues)] &= ~(members >> lowest_bit(clues))
        clues &= clues - 1
    room -= popcount(members) * per_mine
    group = frontier.groups
    frontier.first_cell[group], frontier.members[group], frontier.room[group] = cell, members, room
    frontier.newly_owed[group], frontier.per_mine[group] = newly_owed, per_mine - (1 << USED_AT)
    frontier.groups += 1
    frontier.cells += popcount(members)
    return room if popcount(per_mine) == popcount(clues_around(position.words[cell])) else -1


@inline
def _precedence(position: Position, clue: int, order: GroupOrder) -> int:
    return clue if order == GroupOrder.BY_ROWS else clue % position.stride * position.size + clue


@inline
def _next_clue(frontier: Frontier, position: Position, order: GroupOrder) -> int:
    """Drop the open clues whose cells are all in groups. Return the next clue in `order`, or 0 if none."""
    kept, lowest = 0, UNSWEEPABLE
    for place in range(frontier.open_count):
        clue = frontier.open_clues[place]
        pending = frontier.pending[clue]
        frontier.open_clues[kept] = clue
        rank = popcount(pending) if order == GroupOrder.NEAREST_DONE else _precedence(position, clue, order)
        # Choosing by the least key takes no branch. Of equal ranks, the latest place wins.
        lowest = min(lowest, (pending == 0) * UNSWEEPABLE | rank << _RANK_AT | _PLACES - kept)
        kept += pending != 0
    frontier.open_count = kept
    return frontier.open_clues[_PLACES - (lowest & _PLACES)] if kept else 0


@kernel
def _add_in_order(frontier: Frontier, position: Position, clue: int, order: GroupOrder) -> int:
    """Add the groups of a clue's component in the given order, and return a rough cost of sweeping them."""
    frontier.visit += 1
    frontier.open_count = frontier.cells = 0
    frontier.pending[clue] = unknown_around(position.words[clue])
    cost = room = 0
    fits = True
    while clue:
        while frontier.pending[clue]:
            cell = window_cell(position, clue, 1, frontier.pending[clue])
            room = _add_group(frontier, position, cell, room)
            fits &= room >= 0
            cost += 1 << popcount(slots_in_use(room))
        clue = _next_clue(frontier, position, order)
    return cost if fits and frontier.cells <= MOST_CELLS else UNSWEEPABLE


@kernel
def _first_clue(frontier: Frontier, position: Position, first_group: int, order: GroupOrder) -> int:
    first = 0
    for group in range(first_group, frontier.groups):
        cell = frontier.first_cell[group]
        clue = window_cell(position, cell, 1, clues_around(position.words[cell]))
        if not first or _precedence(position, clue, order) < _precedence(position, first, order):
            first = clue
    return first


@kernel
def add_component(frontier: Frontier, position: Position, clue: int) -> bool:
    """Add the groups of a clue's component, in the cheapest order found.

    Return False if the component has too many cells or open clues to fit in a sweep's state.
    """
    first_group = frontier.groups
    lowest = _add_in_order(frontier, position, clue, GroupOrder.NEAREST_DONE)
    if lowest < _WIDE:
        return True
    best = GroupOrder.NEAREST_DONE
    for order in (GroupOrder.BY_ROWS, GroupOrder.BY_COLUMNS):
        start = _first_clue(frontier, position, first_group, order)
        frontier.groups = first_group
        cost = _add_in_order(frontier, position, start, order)
        if cost < lowest:
            lowest, best, clue = cost, order, start
    frontier.groups = first_group
    return _add_in_order(frontier, position, clue, best) < UNSWEEPABLE
