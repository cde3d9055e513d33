"""Perfect play over a list of layouts: the most of them that any strategy wins.

A state of the game is the set of layouts that still fit. A click drops those with a mine there, and
splits the rest by the number shown. The search tries the safest click first and remembers every set.
Three facts prune it without loss:

- A *dead* cell, which can show only one number, tells nothing and can wait.
- A live cell that is safe in every layout is opened at once.
- If a click's safety would prove a cell that was already tried, that cell was at least as good.

A `breadth` below the number of cells prunes with loss: after the first click, only so many guesses are tried.

Work is counted in layouts looked at, so the budget means the same on every machine.
"""

import numpy as np

from minesweep_engine.inference.listing import MOST_CELLS, Listing
from minesweep_engine.inference.position import Position
from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct, reserve

# A layout's record: its mines, the four binary digits of every cell's number, and a random key.
_RECORD, _KEY = 6, 5
_NUMBERS = 9
_DEPTH = MOST_CELLS + 2
_MEMORY_BITS = 20
_LOW_BITS, _FULL_BYTE = 0x0101010101010101, 255


class Endgame(Struct):
    listing: Listing
    around: Int64s  # per bit: its neighbours' bits
    records: Int64s
    sets: Int32s  # a stack of sets of layouts, each layout as the start of its record
    bounds: Int32s  # per depth: where the set of each number starts
    mine_counts: Int32s  # per depth and bit
    tallies: Int64s
    memory: Int64s  # pairs: a set's key, and twice its wins plus one if that is exact rather than a limit
    memory_mask: int
    searches: int
    breadth: int
    work_left: int
    best_bit: int

    def __init__(self, most_layouts: int) -> None:
        super().__init__()
        self.listing, self.around = Listing(most_layouts), np.zeros(MOST_CELLS, np.int64)
        self.records = reserve(_RECORD * most_layouts, np.int64)
        self.sets = reserve(_DEPTH * (most_layouts + 1), np.int32)
        self.bounds, self.mine_counts = np.zeros((2, 64 * _DEPTH), np.int32)
        self.tallies, self.memory = np.zeros(8, np.int64), reserve(2 << _MEMORY_BITS, np.int64)


@kernel
def _prepare(endgame: Endgame, position: Position) -> None:
    listing = endgame.listing
    for bit in range(listing.cell_count):
        around = 0
        for other in range(listing.cell_count):
            apart = abs(listing.cells[bit] - listing.cells[other])
            around |= ((apart == 1) | (abs(apart - position.stride) <= 1)) << other
        endgame.around[bit] = around
    for layout in range(listing.size):
        record, mines = _RECORD * layout, listing.layouts[layout]
        ones = twos = fours = eights = 0
        rest = mines
        while rest:  # add each mine's neighbours to all the numbers at once
            carry = endgame.around[lowest_bit(rest)]
            ones, carry = ones ^ carry, ones & carry
            twos, carry = twos ^ carry, twos & carry
            fours, eights = fours ^ carry, eights | fours & carry
            rest &= rest - 1
        endgame.records[record], endgame.records[record + _KEY] = mines, random_word(0, layout)
        endgame.records[record + 1], endgame.records[record + 2] = ones, twos
        endgame.records[record + 3], endgame.records[record + 4] = fours, eights
        endgame.sets[layout] = record
    endgame.memory_mask = 1023
    while endgame.memory_mask < min(64 * listing.size, (1 << _MEMORY_BITS) - 1):
        endgame.memory_mask = 2 * endgame.memory_mask + 1
    endgame.searches += 1


@inline
def _inspect(endgame: Endgame, start: int, stop: int) -> tuple[int, int, int]:
    """Return a set of layouts' live cells, the cells that hold a mine in any of them, and its hash.

    A live cell is one that can show more than one number.
    """
    records = endgame.records
    any_mine = key = 0
    set_1 = set_2 = set_4 = set_8 = 0
    all_1 = all_2 = all_4 = all_8 = -1
    for place in range(start, stop):
        record = endgame.sets[place]
        mines = records[record]
        any_mine |= mines
        key ^= records[record + _KEY]
        set_1, all_1 = set_1 | records[record + 1] & ~mines, all_1 & (records[record + 1] | mines)
        set_2, all_2 = set_2 | records[record + 2] & ~mines, all_2 & (records[record + 2] | mines)
        set_4, all_4 = set_4 | records[record + 3] & ~mines, all_4 & (records[record + 3] | mines)
        set_8, all_8 = set_8 | records[record + 4] & ~mines, all_8 & (records[record + 4] | mines)
    return set_1 & ~all_1 | set_2 & ~all_2 | set_4 & ~all_4 | set_8 & ~all_8, any_mine, key


@inline
def _count_mines(endgame: Endgame, start: int, stop: int, cells: int, row: int) -> None:
    """Count, for each of `cells`, the layouts of a set that mine it.

    All cells are counted at once: cell `8 * byte + lane` has one byte of the tally `lane`.
    """
    tallies = endgame.tallies
    for chunk in range(start, stop, _FULL_BYTE):
        for lane in range(8):
            tallies[lane] = 0
        for place in range(chunk, min(chunk + _FULL_BYTE, stop)):
            mines = endgame.records[endgame.sets[place]]
            for lane in range(8):
                tallies[lane] += mines >> lane & _LOW_BITS
        rest = cells
        while rest:
            bit = lowest_bit(rest)
            earlier = endgame.mine_counts[row + bit] * (chunk > start)
            endgame.mine_counts[row + bit] = earlier + (tallies[bit & 7] >> (bit & 56) & _FULL_BYTE)
            rest &= rest - 1


@inline
def _safest_of(endgame: Endgame, cells: int, row: int) -> tuple[int, int]:
    """Find the cell that the fewest layouts mine. Return its bit, and the number of such layouts."""
    best = 1 << 62
    while cells:
        best = min(best, endgame.mine_counts[row + lowest_bit(cells)] << 6 | lowest_bit(cells))
        cells &= cells - 1
    return best & 63, best >> 6


@inline
def _split(endgame: Endgame, start: int, stop: int, top: int, bit: int, row: int) -> int:
    """Sort the layouts that survive a click by the number shown, and stack them from `top` on.

    Return the cells that are safe in all the survivors.
    """
    bounds, around = endgame.bounds, endgame.around[bit]
    for number in range(_NUMBERS + 2):
        bounds[row + number] = 0
    any_mine = 0
    for place in range(start, stop):
        mines = endgame.records[endgame.sets[place]]
        dies = mines >> bit & 1
        any_mine |= mines & dies - 1
        bounds[row + (_NUMBERS if dies else popcount(mines & around))] += 1
    for number in range(_NUMBERS + 1):
        top = bounds[row + number] = top + bounds[row + number]
    for place in range(start, stop):
        mines = endgame.records[endgame.sets[place]]
        slot = row + (_NUMBERS if mines >> bit & 1 else popcount(mines & around))
        bounds[slot] -= 1
        endgame.sets[bounds[slot]] = endgame.sets[place]
    return ~any_mine


@kernel
def _search(endgame: Endgame, start: int, stop: int, top: int, depth: int, to_beat: int) -> int:
    """Count the layouts of a set that perfect play wins.

    A result of `to_beat` or less is only an upper limit, since the caller has a click that is as good.
    """
    size, row = stop - start, 64 * depth
    live, any_mine, key = _inspect(endgame, start, stop)
    endgame.work_left -= size
    free = live & ~any_mine
    if not live or size == 2:
        return 2 if free else 1
    key ^= random_word(1, endgame.searches)
    slot = 2 * (key & endgame.memory_mask)
    if endgame.memory[slot] == key and (
        endgame.memory[slot + 1] & 1 or endgame.memory[slot + 1] >> 1 <= to_beat
    ):
        return int(endgame.memory[slot + 1] >> 1)
    untried = free & -free if free else live
    if not free:
        _count_mines(endgame, start, stop, untried, row)
    best, tries_left = 1, endgame.breadth if depth else MOST_CELLS
    while untried and tries_left and endgame.work_left > 0:
        bit, mined = (lowest_bit(free), 0) if free else _safest_of(endgame, untried, row)
        wins, goal = size - mined, max(best, to_beat)
        if wins <= goal:
            best = max(best, wins)
            break
        tried = 0 if free else live & ~untried
        untried ^= 1 << bit
        endgame.work_left -= size
        if _split(endgame, start, stop, top, bit, row) & tried:
            continue
        tries_left -= 1
        for number in range(_NUMBERS):
            first, last = endgame.bounds[row + number], endgame.bounds[row + number + 1]
            if last - first > 1 and wins > goal:
                others = wins - (last - first)
                wins = others + _search(endgame, first, last, top + size, depth + 1, goal - others)
        if wins > best and depth == 0:
            endgame.best_bit = bit
        best = max(best, wins)
    endgame.memory[slot], endgame.memory[slot + 1] = key, 2 * best + (best > to_beat)
    return best


@kernel
def solve(endgame: Endgame, position: Position, budget: int, breadth: int) -> tuple[int, int]:
    """Return the best cell to click, and how many of the listed layouts it wins (0 if the budget ran out)."""
    size = endgame.listing.size
    _prepare(endgame, position)
    endgame.work_left, endgame.breadth = budget, breadth
    live, any_mine, _ = _inspect(endgame, 0, size)
    cells = live & ~any_mine or live or any_mine
    _count_mines(endgame, 0, size, cells, 0)
    endgame.best_bit = _safest_of(endgame, cells, 0)[0]
    wins = _search(endgame, 0, size, size, 0, 0)
    return endgame.listing.cells[endgame.best_bit], wins if endgame.work_left > 0 else 0
