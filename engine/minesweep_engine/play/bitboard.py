"""Deduction from one or two clues, on the whole board at once. It reads the mines, so only a referee uses it.

No number is ever counted. A clue has all its mines found just when no unknown mine touches it, and has only
mines left just when no unknown safe cell does. Two clues settle the cells that only one of them
touches just when those of one are all mines, and those of the other all safe. So what opens is exactly what
the clues prove. Where that sticks, the view is shown to a `Position`, which knows nothing of the layout.
"""

import numpy as np

from minesweep_engine.game.minefield import Minefield
from minesweep_engine.inference.count import Count, count_afresh
from minesweep_engine.inference.deduction import Level, apply_mine_count
from minesweep_engine.inference.local_logic import apply_one_pair
from minesweep_engine.inference.position import (
    CLUE,
    MARGIN,
    MINE,
    UNKNOWN,
    Position,
    cell_at,
    close_board,
    word_for,
)
from minesweep_engine.play.shapes import around, count_shapes, flood, tall, wide
from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.plane import (
    COLS,
    ROWS,
    Plane,
    bit_count,
    down,
    filled_rows,
    is_empty,
    load,
    store,
    up,
)
from minesweep_engine.runtime.struct import Int32s, Struct

# Where each plane starts. An empty row lies before and after each.
_INSIDE, _MINES, _UNKNOWN, _SHOWN_UNKNOWN, _CLUES, _DONE, _STALE, _LIVE, _END = range(
    1, 9 * (ROWS + 1), ROWS + 1
)
# Whether a count passes its budget depends on the order in which its clues came, which is lost here. So a
# count of more than this share of the budget is not trusted to end as it would clue by clue.
_TRUSTED_SHARE = 32


class Bitboard(Struct):
    fits: bool
    planes: Int32s
    too_wide: bool  # a count was not trusted, so this game must be played clue by clue
    unsound: bool  # a count proved something false
    nodes: int  # of all its counts

    def __init__(self, rows: int, cols: int) -> None:
        super().__init__()
        self.fits, self.planes = rows <= ROWS and cols < COLS, np.zeros(_END, np.int32)
        if self.fits:
            self.planes[_INSIDE : _INSIDE + rows] = (1 << cols) - 1


@kernel
def lay_out(bits: Bitboard, field: Minefield, position: Position) -> None:
    """Start a game, with nothing open."""
    for row in range(field.rows):
        bits.planes[_MINES + row] = field.mines[field.first + row]
    store(bits.planes, _UNKNOWN, load(bits.planes, _INSIDE))
    store(bits.planes, _SHOWN_UNKNOWN, load(bits.planes, _INSIDE))
    bits.too_wide, bits.nodes = False, 0
    close_board(position)


@inline
def make_known(bits: Bitboard, position: Position, cell: int) -> bool:
    """Open a safe cell or mark a mine as found, and return whether the cell is a mine."""
    row, bit = cell // position.stride - MARGIN, 1 << cell % position.stride - MARGIN
    bits.planes[_UNKNOWN + row] &= ~bit
    return bool(bits.planes[_MINES + row] & bit)


@kernel
def measure_start(bits: Bitboard) -> tuple[int, int]:
    """Return how many cells the first click opens, and the layout's 3BV. Call this just after that click."""
    inside, layout = load(bits.planes, _INSIDE), load(bits.planes, _MINES)
    zeros = inside & ~around(layout)
    opened = inside & flood(inside ^ load(bits.planes, _UNKNOWN), zeros)
    return bit_count(opened), count_shapes(zeros) + bit_count(inside & ~(layout | around(zeros)))


@inline
def _by_single_clues(unknown: Plane, layout: Plane, free: Plane) -> Plane:
    """Settle all that single clues prove, and return the cells that are still unknown."""
    while True:
        settled = unknown & around(free & ~unknown & ~(around(unknown & layout) & around(unknown & free)))
        if is_empty(settled):
            return unknown
        unknown = unknown ^ settled


@inline
def _by_neighbours(clues: Plane, one: Plane, other: Plane) -> Plane:
    """Find the cells that pairs of adjacent clues settle.

    A pair counts if the cells that only its first clue touches hold none of `one`, and the cells that only
    its second touches hold none of `other`.
    """
    across = clues & clues >> 1 & ~(tall(one) << 1 | tall(other) >> 2)
    downward = clues & up(clues) & ~(down(wide(one)) | up(up(wide(other))))
    return tall(across >> 1 | across << 2) | wide(up(downward) | down(down(downward)))


@inline
def _by_next_but_one(clues: Plane, one: Plane, other: Plane) -> Plane:
    """Find the cells settled by pairs of clues with one cell between them, as `_by_neighbours` does.

    Pairs further apart are not tried, since they seldom save a layout count.
    """
    across = clues & clues >> 2 & ~(tall(one | one << 1) | tall(other | other >> 1) >> 2)
    downward = clues & up(up(clues)) & ~(wide(one | down(one)) | up(up(wide(other | up(other)))))
    second = down(down(downward))
    return tall(across >> 1 | across | across << 2 | across << 3) | wide(
        up(downward) | downward | second | down(second)
    )


@kernel
def _spread(bits: Bitboard, with_pairs: bool) -> bool:
    """Settle all that single clues prove, and nearby pairs if asked. Return whether a safe cell is left."""
    layout, unknown = load(bits.planes, _MINES), load(bits.planes, _UNKNOWN)
    free = load(bits.planes, _INSIDE) & ~layout
    while True:
        unknown = _by_single_clues(unknown, layout, free)
        mines, safe = unknown & layout, unknown & free
        if not with_pairs or is_empty(safe):
            break
        clues = free ^ safe
        settled = unknown & (_by_neighbours(clues, safe, mines) | _by_neighbours(clues, mines, safe))
        if is_empty(settled):
            settled = unknown & (_by_next_but_one(clues, safe, mines) | _by_next_but_one(clues, mines, safe))
            if is_empty(settled):
                break
        unknown = unknown ^ settled
    store(bits.planes, _UNKNOWN, unknown)
    return not is_empty(safe)


@inline
def _two_rows(bits: Bitboard, at: int) -> int:
    return int(bits.planes[at] | bits.planes[at + 1] << COLS)


@inline
def _window(bits: Bitboard, at: int, col: int) -> int:
    """Cut out the 3x3 window around a cell whose row is at index `at` of the planes."""
    above, here, below = bits.planes[at - 1] << 1, bits.planes[at] << 1, bits.planes[at + 1] << 1
    return int(above >> col & 7 | (here >> col & 7) << 8 | (below >> col & 7) << 16)


@inline
def number_at(bits: Bitboard, position: Position, cell: int) -> int:
    """Count the mines around a safe cell."""
    return popcount(_window(bits, _MINES + cell // position.stride - MARGIN, cell % position.stride - MARGIN))


@kernel
def _show(bits: Bitboard, position: Position) -> None:
    """Update the position to the bitboard's view. Only the cells beside one that has changed are written."""
    planes, words = bits.planes, position.words
    inside, unknown = load(planes, _INSIDE), load(planes, _UNKNOWN)
    clues, near = inside & ~unknown & ~load(planes, _MINES), around(unknown)
    stale = around(unknown ^ load(planes, _SHOWN_UNKNOWN)) & inside
    store(planes, _SHOWN_UNKNOWN, unknown)
    store(planes, _CLUES, clues)
    store(planes, _DONE, stale & ~near)
    store(planes, _STALE, stale & near)
    store(planes, _LIVE, clues & near)
    listed = 0
    skip = position.stride - COLS  # from the end of a row of bits to the next row of cells
    for row in range(0, ROWS, 2):
        first, mines, hidden = (
            cell_at(position, row, 0),
            _two_rows(bits, _MINES + row),
            _two_rows(bits, _UNKNOWN + row),
        )
        left = _two_rows(bits, _DONE + row)
        while left:
            bit = lowest_bit(left)
            words[first + bit + skip * (bit >> 5)] = word_for(MINE if mines >> bit & 1 else CLUE, 0, 0, 0)
            left &= left - 1
        left = _two_rows(bits, _STALE + row)
        while left:
            bit = lowest_bit(left)
            at, col = row + (bit >> 5), bit & 31
            is_clue, is_unknown = ~(hidden | mines) >> bit & 1, hidden >> bit & 1
            state = MINE + (CLUE - MINE) * is_clue + (UNKNOWN - MINE) * is_unknown  # a branch is slower
            unknowns, mined = _window(bits, _UNKNOWN + at, col), _window(bits, _MINES + at, col)
            owed = popcount(mined) * is_clue - popcount(mined & ~unknowns)
            words[first + bit + skip * (bit >> 5)] = word_for(
                state, unknowns, _window(bits, _CLUES + at, col), owed
            )
            left &= left - 1
        left = _two_rows(bits, _LIVE + row)
        while left:
            bit = lowest_bit(left)
            position.clues[listed] = position.stuck[listed] = first + bit + skip * (bit >> 5)
            listed += 1
            left &= left - 1
    position.clue_count = position.stuck_count = listed
    position.paired = position.safe_count = position.awake_count = 0
    position.unknown_cells = bit_count(unknown)
    position.mines_left = bit_count(unknown & load(planes, _MINES))
    with_interior = filled_rows(unknown & ~around(clues))
    position.interior_from = cell_at(position, min(lowest_bit(with_interior), position.rows), 0)
    position.is_sorted = True


@kernel
def sticks(bits: Bitboard, count: Count, level: Level) -> bool:
    """Open every cell that the logic `level` proves safe, and return whether a safe cell is still hidden.

    If one is, and the logic is exact, `count` holds the mine probabilities, unless `bits.too_wide` is set.
    """
    position = count.position
    while _spread(bits, level == Level.EXACT):
        if level == Level.SINGLE:
            return True
        _show(bits, position)
        unknown_cells = position.unknown_cells
        if level == Level.SUBSET:
            apply_one_pair(position, True)
        else:
            bits.too_wide = not count_afresh(count) or count.sweep.nodes * _TRUSTED_SHARE > count.sweep.budget
            bits.nodes += count.sweep.nodes
            if not bits.too_wide:
                apply_mine_count(count)
        if position.unknown_cells == unknown_cells:
            return True
        for place in range(position.unknown_cells, unknown_cells):
            cell = position.settled[place]
            bits.unsound |= make_known(bits, position, cell) != (position.words[cell] & MINE != 0)
    return False
