"""The positions of the search, and what a click does to them.

A position is a *part*: the layouts that still fit, once every cell that is safe in all of them is open.
It is held as a list of groups of lookalikes, which no click can separate: a click only kills some members.
Groups, lists and parts live on stacks, which the search unwinds as it returns.
"""

import numpy as np

from minesweep_engine.runtime.bits import lowest_bit, popcount, wrapping_add
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct, reserve

# A group's record: the cells mined in some member, those mined in all, its heaviest member, and where its
# members are (first << 8, plus their count). A group is known by the start of its record. Under `relocate`
# several deals give one layout, which makes it heavier.
SOME, EVERY, HEAVIEST, _MEMBERS, _GROUP = range(5)
# A part's record: its range of `lists`, the cells mined in some and in all of its layouts, the cells opened,
# a bound on its wins, whether that is exact, and the two halves of its key.
START, STOP, ANY_MINED, ALL_MINED, _OPENED, BOUND, EXACT, KEY, SLOT, PART = range(10)
_NUMBERS = 9
_STACKED = 6  # times the first list; each guess splits a list, so a line of play holds far less


class Parts(Struct):
    board: int
    around: Int64s  # per cell
    click: int  # the bit of the first click if a mine under it is relocated, else 0
    layouts: Int64s
    groups: Int64s
    lists: Int32s
    parts: Int64s
    layouts_top: int
    groups_top: int
    parts_top: int
    room: int  # of each stack, in records
    buckets: Int32s  # where a list is sorted by the number shown
    bucket_sizes: Int64s
    looked_at: int  # groups, in all

    def __init__(self, layouts: Int64s, groups: Int32s, around: Int64s, relocating_click: int) -> None:
        """Store the layouts by group, and start with one list of all the groups."""
        super().__init__()
        self.board, self.around = int(np.bitwise_or.reduce(1 << np.arange(len(around)))), around
        self.click, self.room = relocating_click, _STACKED * len(layouts) + (1 << 16)
        cleared = layouts | relocating_click
        leading = np.bitwise_count((cleared & ~(cleared + 1)).view(np.uint64)).astype(np.int8)
        order = np.lexsort((-leading, groups))
        first = np.flatnonzero(np.diff(groups[order], prepend=0))
        self.layouts, self.groups = reserve(self.room, np.int64), reserve(_GROUP * self.room, np.int64)
        self.lists, self.parts = reserve(self.room, np.int32), reserve(PART * self.room // 2, np.int64)
        self.buckets, self.bucket_sizes = reserve(_NUMBERS * len(first), np.int32), np.zeros(_NUMBERS, int)
        self.layouts_top, self.groups_top = len(layouts), _GROUP * len(first)
        self.layouts[: len(layouts)] = layouts = layouts[order]
        records = self.groups[: self.groups_top].reshape(-1, _GROUP)
        records[:, SOME] = np.bitwise_or.reduceat(layouts, first)
        records[:, EVERY] = np.bitwise_and.reduceat(layouts, first)
        records[:, HEAVIEST] = layouts[first]
        records[:, _MEMBERS] = (first << 8) + np.diff(first, append=len(layouts))
        self.lists[: len(first)] = np.arange(0, self.groups_top, _GROUP)

    @property
    def group_count(self) -> int:
        return self.groups_top // _GROUP


@inline
def worth(parts: Parts, group: int) -> int:
    """Return the most deals that a strategy can win within one group of layouts.

    This is 1, except under `relocate`. There, each mine in the unbroken run at the start of the board may
    have been moved from under the first click, and so adds one deal that gives the same layout.
    """
    if not parts.click:
        return 1
    layout = parts.groups[group + HEAVIEST]
    cleared = layout | parts.click
    return 1 + popcount(layout & cleared & ~wrapping_add(cleared, 1))


@inline
def has_room(parts: Parts, top: int, size: int) -> bool:
    """Tell whether the stacks have room for a guess in a part of `size` groups."""
    members = min(255 * size, parts.room // _STACKED)
    used = max(top, parts.groups_top // _GROUP)  # parts need no check: each has two groups of `lists`
    return used + 2 * size < parts.room and parts.layouts_top + members < parts.room


@inline
def _without(parts: Parts, group: int, bit: int) -> int:
    """Make a new group from the members of `group` that have no mine on `bit`."""
    members, first = parts.groups[group + _MEMBERS], parts.layouts_top
    some, every, top = 0, -1, first
    for member in range(members >> 8, (members >> 8) + (members & 255)):
        layout = parts.layouts[top] = parts.layouts[member]
        kept = -((layout & bit) == 0)
        some, every, top = some | (layout & kept), every & (layout | ~kept), top - kept
    new, parts.layouts_top = parts.groups_top, top
    parts.groups_top += _GROUP
    parts.groups[new + SOME], parts.groups[new + EVERY] = some, every
    parts.groups[new + HEAVIEST], parts.groups[new + _MEMBERS] = (
        parts.layouts[first],
        (first << 8) + top - first,
    )
    return new


@inline
def survivors(parts: Parts, part: int, cell: int, top: int) -> tuple[int, int, int]:
    """List, from `top` on, the groups that survive a click.

    Return where the list ends, the cells that any survivor mines, and a bit for each number that the click
    can show.
    """
    bit, around, any_mined, numbers = 1 << cell, parts.around[cell], 0, 0
    for place in range(parts.parts[part + START], parts.parts[part + STOP]):
        group = parts.lists[place]
        if (parts.groups[group + SOME] ^ parts.groups[group + EVERY]) & bit:
            group = _without(parts, group, bit)
        some = parts.groups[group + SOME]
        kept = -((some & bit) == 0)
        parts.lists[top] = group
        top -= kept
        any_mined |= some & kept
        numbers |= (1 << popcount(parts.groups[group + HEAVIEST] & around)) & kept
    parts.looked_at += parts.parts[part + STOP] - parts.parts[part + START]
    return top, any_mined, numbers


@inline
def _telling_cell(parts: Parts, part: int) -> int:
    """Find a hidden safe cell whose number differs between the part's layouts, or return -1.

    Mark every safe cell that is examined as opened.
    """
    start, stop = parts.parts[part + START], parts.parts[part + STOP]
    hidden = parts.parts[part + ANY_MINED] & ~parts.parts[part + ALL_MINED]
    safe = parts.board & ~(parts.parts[part + ANY_MINED] | parts.parts[part + _OPENED])
    while safe:
        cell = lowest_bit(safe)
        safe &= safe - 1
        parts.parts[part + _OPENED] |= 1 << cell
        around = parts.around[cell] & hidden
        if around:
            number = popcount(parts.groups[parts.lists[start] + HEAVIEST] & around)
            for place in range(start + 1, stop):
                if popcount(parts.groups[parts.lists[place] + HEAVIEST] & around) != number:
                    return cell
    return -1


@inline
def _split(parts: Parts, start: int, stop: int, cell: int, opened: int) -> int:
    """Split a list of groups by the number that a safe cell shows, and return the list's total `worth`.

    Push a part for each number that more than one group shows.
    """
    size, around, numbers, total = stop - start, parts.around[cell], 0, 0
    for place in range(start, stop):
        group = parts.lists[place]
        number = popcount(parts.groups[group + HEAVIEST] & around)
        parts.buckets[number * size + parts.bucket_sizes[number]] = group
        parts.bucket_sizes[number] += 1
        numbers |= 1 << number
    parts.looked_at += size
    while numbers:
        number = lowest_bit(numbers)
        numbers &= numbers - 1
        count, some, every, bound = parts.bucket_sizes[number], 0, -1, 0
        for index in range(count):
            group = parts.lists[start + index] = parts.buckets[number * size + index]
            some, every = some | parts.groups[group + SOME], every & parts.groups[group + EVERY]
            bound += worth(parts, group)
        part = parts.parts_top
        parts.parts[part + START], parts.parts[part + STOP] = start, start + count
        parts.parts[part + ANY_MINED], parts.parts[part + ALL_MINED] = some, every
        parts.parts[part + _OPENED], parts.parts[part + BOUND], parts.parts[part + EXACT] = opened, bound, 0
        parts.parts_top += PART * (count > 1)  # a lone group wins its worth, with no search
        parts.bucket_sizes[number], start, total = 0, start + count, total + bound
    return total


@kernel
def open_up(parts: Parts, start: int, stop: int, cell: int, opened: int) -> int:
    """Open a cell that is safe in all the groups of a list, and then every cell that this proves safe.

    Push the resulting parts that need a guess, and return the total `worth` of the list.
    """
    part = parts.parts_top
    total = _split(parts, start, stop, cell, opened | (1 << cell))
    while part < parts.parts_top:
        cell = _telling_cell(parts, part)
        if cell < 0:
            part += PART
            continue
        _split(parts, parts.parts[part + START], parts.parts[part + STOP], cell, parts.parts[part + _OPENED])
        parts.parts_top -= PART
        for field in range(EXACT + 1):
            parts.parts[part + field] = parts.parts[parts.parts_top + field]
    return total
