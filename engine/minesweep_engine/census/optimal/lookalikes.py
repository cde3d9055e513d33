"""Layouts that no strategy can tell apart without dying in one of them.

Two layouts look alike if every cell that is safe in both shows the same number, as in a fifty-fifty. A
strategy wins at most one of a group whose members all look alike, so the number of groups bounds the wins.
Any such grouping is sound. This one is greedy, and finds new members by moving one or two mines.

A set of cells is a word with a bit for each, in reading order.
"""

from functools import lru_cache

import numpy as np

from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct

_LARGEST_GROUP = 255  # its size is stored in a byte
_MOST_MOVES = 1024  # on 5x5, more cost more time than they save the search
_BLOCK = 64  # moves that are tested at once


class _Grouping(Struct):
    board: int
    around: Int64s  # per cell
    move_count: int
    needs_mined: Int64s  # per move: where it takes mines from, and the cells whose number it would change
    needs_empty: Int64s  # where it puts them
    toggles: Int64s
    layout_count: int
    layouts: Int64s
    groups: Int32s  # per layout; 0 until it has one
    members: Int64s  # of the group being formed


def group_lookalikes(layouts: Int64s, around: Int64s, click: int) -> Int32s:
    """Return each layout's group number, where a group is layouts that all look alike.

    `layouts` must be all the layouts that fit the first click, in rising order.
    """
    grouping = _Grouping()
    grouping.board, grouping.around = int(np.bitwise_or.reduce(1 << np.arange(len(around)))), around
    moves = _moves(tuple(around), click, mines=int(np.bitwise_count(layouts.view(np.uint64)[0])))
    grouping.needs_mined, grouping.needs_empty, grouping.toggles = moves
    grouping.move_count, grouping.layout_count, grouping.layouts = moves.shape[1], len(layouts), layouts
    grouping.groups, grouping.members = np.zeros(len(layouts), np.int32), np.zeros(_LARGEST_GROUP, np.int64)
    _group(grouping)
    return grouping.groups


@lru_cache(maxsize=1)
def _moves(neighbours: tuple[int, ...], click: int, mines: int) -> Int64s:
    """List the ways to move one or two mines that can leave every number unchanged.

    A move is hidden only if the cells whose numbers it would change hold mines, so keep the moves that need
    the fewest. Return three rows: `needs_mined`, `needs_empty` and `toggles`.
    """
    others = np.delete(np.arange(len(neighbours)), click)
    cell, around = 1 << others, np.array(neighbours, np.int64)[others]
    one, two = np.triu_indices(len(others), 1)
    pairs = cell[one] | cell[two], around[one] ^ around[two], around[one] & around[two]
    found = []
    for moved, touched_once, touched_twice in (cell, around, 0 * around), pairs:
        changed = (touched_once[:, None] ^ touched_once) | (touched_twice[:, None] ^ touched_twice)
        mined = moved[:, None] | (changed & ~moved)
        possible = np.bitwise_count(mined.view(np.uint64)) <= mines
        source, target = np.nonzero(possible & (moved[:, None] & moved == 0) & (mined >> click & 1 == 0))
        found.append([mined[source, target], moved[target], moved[source] | moved[target]])
    moves = np.concatenate(found, axis=1)
    moves = moves[:, np.argsort(np.bitwise_count(moves[0].view(np.uint64)), kind="stable")[:_MOST_MOVES]]
    return np.pad(moves, ((0, 0), (0, -moves.shape[1] % _BLOCK)), constant_values=-1)


@inline
def _possible_moves(grouping: _Grouping, layout: int, first: int) -> int:
    """Test a block of moves on a layout, and set a bit for each possible one. The loop is vectorized."""
    possible = 0
    for move in range(_BLOCK):
        unmet = (grouping.needs_mined[first + move] & ~layout) | (grouping.needs_empty[first + move] & layout)
        possible |= (unmet == 0) << move
    return possible


@inline
def _look_alike(grouping: _Grouping, one: int, other: int) -> bool:
    safe = grouping.board & ~(one | other)
    while safe:
        around = grouping.around[lowest_bit(safe)]
        if popcount(one & around) != popcount(other & around):
            return False
        safe &= safe - 1
    return True


@inline
def _admit(grouping: _Grouping, layout: int, group: int, size: int) -> bool:
    """Add a layout to a group of `size` members, if it has no group yet and looks like every member.

    Return whether it was added.
    """
    place, span = 0, grouping.layout_count
    while span > 1:
        half = span >> 1
        place += half * (grouping.layouts[place + half] <= layout)
        span -= half
    if grouping.groups[place]:
        return False
    for member in range(size):
        if not _look_alike(grouping, layout, grouping.members[member]):
            return False
    grouping.groups[place], grouping.members[size] = group, layout
    return True


@entry
def _group(grouping: _Grouping) -> None:
    for founder in range(grouping.layout_count):
        if grouping.groups[founder]:
            continue
        grouping.groups[founder], grouping.members[0] = founder + 1, grouping.layouts[founder]
        size, expanded = 1, 0
        while expanded < size:
            layout = grouping.members[expanded]
            expanded += 1
            for first in range(0, grouping.move_count, _BLOCK):
                possible = _possible_moves(grouping, layout, first)
                while possible and size < _LARGEST_GROUP:
                    moved = layout ^ grouping.toggles[first + lowest_bit(possible)]
                    size += _admit(grouping, moved, founder + 1, size)
                    possible &= possible - 1
