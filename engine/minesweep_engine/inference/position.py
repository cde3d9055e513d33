"""All that a solver may know: the clues, and the cells proven so far. It never holds the mines.

The board sits inside a margin, so a neighbour is always one addition away. One word per cell holds its
state, which neighbours are unknown, which are clues, and the mines that it is still owed. Settling a
cell updates its eight neighbours and wakes the clues among them for another look.

A set of cells near a given one is a *window*: bit `8 * row + col`, counted from the top left corner.
A 3x3 window has its centre at bit 9, and shifting it by one of its own bits gives a 5x5 one.
"""

from typing import TypeVar

import numpy as np

from minesweep_engine.runtime.bits import lowest_bit
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Int8s, Int32s, Int64s, Struct

Cells = TypeVar("Cells", Int8s, Int64s)

MARGIN = 2
CENTRE = 9
RING = 0b111_00000101_00000111  # the eight neighbours in a 3x3 window
_RING_BITS = np.array([0, 1, 2, 8, 10, 16, 17, 18])

# A cell's word. Its low bits interleave two windows: the unknown neighbours and those that are clues.
_CLUES_AT = 3
_OWED_AT, _OWED_BIAS = 24, 8
UNKNOWN, SAFE, CLUE, MINE = 1 << 32, 1 << 33, 1 << 34, 1 << 35  # SAFE: proven but not yet opened
_ASLEEP_AT = 36
ASLEEP = 1 << _ASLEEP_AT  # a clue that has not changed since it was last examined


class Position(Struct):
    rows: int
    cols: int
    mines: int
    stride: int
    size: int
    offset: Int64s  # from a window's top left corner to each of its bits
    closed: Int64s  # the words before the first click
    words: Int64s
    unknown_cells: int
    mines_left: int
    contradicted: bool
    safe: Int32s  # every cell proven safe, in order
    safe_count: int
    settled: Int32s  # each cell that `settle` was given, at the number of unknown cells that it left
    awake: Int32s  # clues to examine, from `examined` on
    awake_count: int
    examined: int
    stuck: Int32s  # clues that proved nothing alone; `paired` and `counted` say how far each rule has read
    stuck_count: int
    paired: int
    counted: int
    paired_with: Int32s  # a clue's unknown neighbours when it was last paired
    clues: Int32s  # every clue that has an unknown neighbour, and some that had
    clue_count: int
    is_sorted: bool  # the last count took its clues in reading order
    interior_from: int  # no cell before this one is both unknown and away from all clues

    def __init__(self, rows: int, cols: int, mines: int) -> None:
        super().__init__()
        self.rows, self.cols, self.mines, self.stride = rows, cols, mines, cols + MARGIN
        self.size = (rows + 2 * MARGIN + 1) * self.stride
        self.offset = (np.arange(64) >> 3) * self.stride + (np.arange(64) & 7)
        on_board = np.zeros(self.size, np.int64)
        self.grid(on_board)[:] = 1
        self.closed = on_board * UNKNOWN + (_OWED_BIAS << _OWED_AT)
        for bit in _RING_BITS:
            self.closed |= np.roll(on_board, self.offset[CENTRE] - self.offset[bit]) << bit
        self.words = self.closed.copy()
        self.safe, self.settled, self.clues, self.paired_with = np.zeros((4, self.size), np.int32)
        self.awake, self.stuck = np.zeros((2, 9 * self.size), np.int32)  # a clue wakes once per neighbour

    def grid(self, cells: Cells) -> Cells:
        """View an array that has one value per cell as rows and columns, without the margin."""
        return cells.reshape(-1, self.stride)[MARGIN : MARGIN + self.rows, MARGIN:]

    def coordinates(self, cell: int) -> tuple[int, int]:
        row, col = divmod(int(cell), self.stride)
        return row - MARGIN, col - MARGIN


@inline
def cell_at(position: Position, row: int, col: int) -> int:
    return (row + MARGIN) * position.stride + col + MARGIN


@inline
def window_cell(position: Position, centre: int, radius: int, window: int) -> int:
    """Return the board cell of the lowest set bit in a window of the given `radius` around `centre`."""
    return int(centre - radius * (position.stride + 1) + position.offset[lowest_bit(window)])


@inline
def neighbour(position: Position, cell: int, direction: int) -> int:
    """Find one of a cell's eight neighbours, which are numbered in reading order."""
    place = direction + (direction >= 4)
    return cell + (place // 3 - 1) * position.stride + place % 3 - 1


@inline
def unknown_around(word: int) -> int:
    return word & RING


@inline
def clues_around(word: int) -> int:
    return word >> _CLUES_AT & RING


@inline
def owed(word: int) -> int:
    """Return the number of mines among a clue's unknown neighbours, from the clue's word.

    For a cell that is no clue, the result is minus the number of known mines around it.
    """
    return (word >> _OWED_AT & 31) - _OWED_BIAS


@inline
def word_for(state: int, unknown: int, clues: int, mines_owed: int) -> int:
    """Build a cell's word, from the 3x3 windows of the unknown cells and of the clues around it."""
    return state | unknown & RING | (clues & RING) << _CLUES_AT | mines_owed + _OWED_BIAS << _OWED_AT


@inline
def is_interior(word: int) -> bool:
    return word & (UNKNOWN | RING << _CLUES_AT) == UNKNOWN


@kernel
def close_board(position: Position) -> None:
    for cell in range(position.size):
        position.words[cell] = position.closed[cell]
        position.paired_with[cell] = 0
    position.unknown_cells, position.mines_left = position.rows * position.cols, position.mines
    position.safe_count = position.clue_count = position.interior_from = 0
    position.awake_count = position.examined = 0
    position.stuck_count = position.paired = position.counted = 0
    position.contradicted = position.is_sorted = False


@inline
def seen_from(direction: int) -> int:
    """Find the bit that a cell takes in the window of its neighbour in the given direction."""
    return int(1 << _RING_BITS[7 - direction])


@inline
def settle(position: Position, cell: int, is_mine: bool) -> None:
    """Record an unknown cell as a mine, or as safe to open."""
    words, awake_count = position.words, position.awake_count
    words[cell] ^= UNKNOWN | (MINE if is_mine else SAFE)
    for direction in range(8):
        other = neighbour(position, cell, direction)
        word = words[other] - seen_from(direction) - (is_mine << _OWED_AT)
        words[other] = word & ~ASLEEP
        position.awake[awake_count] = other
        awake_count += word >> _ASLEEP_AT
    position.awake_count = awake_count
    position.safe[position.safe_count] = cell
    position.safe_count += not is_mine
    position.mines_left -= is_mine
    position.unknown_cells -= 1
    position.settled[position.unknown_cells] = cell


@kernel
def settle_window(position: Position, centre: int, radius: int, window: int, are_mines: bool) -> None:
    while window:
        settle(position, window_cell(position, centre, radius, window), are_mines)
        window &= window - 1


@inline
def _wake_new_clue(position: Position, cell: int, is_clue: bool) -> None:
    word = position.words[cell]
    matters = is_clue & ((unknown_around(word) != 0) | (owed(word) != 0))
    position.awake[position.awake_count] = position.clues[position.clue_count] = cell
    position.awake_count += matters
    position.clue_count += matters


@inline
def reveal(position: Position, cell: int, number: int) -> None:
    """Turn a safe cell into a clue."""
    position.words[cell] += CLUE - SAFE + (number << _OWED_AT)
    for direction in range(8):
        position.words[neighbour(position, cell, direction)] |= seen_from(direction) << _CLUES_AT
    _wake_new_clue(position, cell, True)


@inline
def adjust_clue(position: Position, cell: int, change: int) -> None:
    """Change a clue's number, and have it examined again. A cell that is no clue is left alone."""
    word = position.words[cell]
    if word & CLUE:
        position.words[cell] = (word + (change << _OWED_AT)) & ~ASLEEP
        position.paired_with[cell] = 0
        position.awake[position.awake_count] = cell
        position.awake_count += word & ASLEEP != 0


@kernel
def suppose(position: Position, cell: int, number: int, sign: int) -> None:
    """Treat an unknown cell as a clue with this number if `sign` is 1, or undo that if `sign` is -1."""
    position.words[cell] += sign * (CLUE - UNKNOWN + (number << _OWED_AT))
    for direction in range(8):
        bit = seen_from(direction)
        position.words[neighbour(position, cell, direction)] += sign * ((bit << _CLUES_AT) - bit)
    position.unknown_cells -= sign
    position.clues[position.clue_count] = cell
    position.clue_count += sign


@kernel
def drop_finished_clues(position: Position) -> None:
    kept = 0
    for place in range(position.clue_count):
        clue = position.clues[kept] = position.clues[place]
        kept += unknown_around(position.words[clue]) != 0
    position.clue_count = kept


@kernel
def sort_clues(position: Position) -> None:
    """Rebuild the list of clues that still touch unknown cells, in reading order.

    A layout count then depends only on the view, and not on the order in which cells were opened.
    """
    listed = 0
    for cell in range(cell_at(position, 0, 0), cell_at(position, position.rows, 0)):
        word, position.clues[listed] = position.words[cell], cell
        listed += (word & CLUE != 0) & (unknown_around(word) != 0)
    position.clue_count = listed


@kernel
def load_view(position: Position, view: Int8s) -> None:
    """Start from a view with one value per cell: a number where revealed, and anything negative elsewhere."""
    close_board(position)
    first, last = cell_at(position, 0, 0), cell_at(position, position.rows, 0)
    for cell in range(first, last):
        clues = 0
        for direction in range(8):
            clues |= (view[neighbour(position, cell, direction)] >= 0) * seen_from(7 - direction)
        itself = CLUE - UNKNOWN + (min(view[cell], 9) << _OWED_AT) if view[cell] >= 0 else 0
        position.words[cell] += itself + (clues << _CLUES_AT) - clues
        position.unknown_cells -= view[cell] >= 0
    for cell in range(first, last):
        _wake_new_clue(position, cell, view[cell] >= 0)
