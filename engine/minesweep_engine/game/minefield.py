"""A layout as rows of bits, with flood fill and 3BV.

A row takes `width` words and always ends in a spare bit, so a shift never leaks into the next row.
Empty words above and below the board make its edges need no test. A flood costs one step per run of
zeros that it reaches, whatever the size of the board.
"""

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.runtime.bits import popcount, shift_down
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.struct import Int64s, Struct


class Minefield(Struct):
    rows: int
    cols: int
    width: int  # words in a row
    first: int  # the board is the words from `first` up to `last`
    last: int
    inside: Int64s
    mines: Int64s
    near_mine: Int64s  # the mines, and the cells directly above and below them
    zeros: Int64s  # the cells that would show 0 and that no flood has reached
    opened: Int64s
    stack: Int64s  # pairs: a word, and the zeros in it that the flood has touched

    def __init__(self, rows: int, cols: int) -> None:
        super().__init__()
        self.rows, self.cols, self.width = rows, cols, cols // 64 + 1
        self.first = self.width + 1
        self.last = self.first + rows * self.width
        self.inside = self.pack(np.ones((rows, cols), bool))
        self.mines, self.near_mine, self.zeros, self.opened = np.zeros((4, self.inside.size), np.int64)
        self.stack = np.zeros(16 * (rows * cols + 1), np.int64)

    def pack(self, mask: NDArray[np.bool_]) -> Int64s:
        padded = np.zeros((self.rows, 64 * self.width), bool)
        padded[:, : self.cols] = mask
        words = np.zeros(self.last + self.first, np.int64)
        words[self.first : self.last] = np.packbits(padded, bitorder="little").view("<i8")
        return words

    def unpack(self, words: Int64s) -> NDArray[np.bool_]:
        octets = words[self.first : self.last].astype("<i8").view(np.uint8).reshape(self.rows, -1)
        return np.unpackbits(octets, axis=1, count=self.cols, bitorder="little").view(bool)


@inline
def word_of(field: Minefield, row: int, col: int) -> int:
    return field.first + row * field.width + (col >> 6)


@inline
def bit_of(col: int) -> int:
    return 1 << (col & 63)


@inline
def has_mine(field: Minefield, row: int, col: int) -> bool:
    return bool(field.mines[word_of(field, row, col)] & bit_of(col))


@inline
def _widen(word: int) -> int:
    return word | word << 1 | shift_down(word, 1)


@inline
def _runs_holding(seeds: int, zeros: int) -> int:
    """Select the runs of set bits in `zeros` that hold a seed, by doubling the reach in both directions."""
    up = down = seeds & zeros
    open_up = open_down = zeros
    for doubling in range(6):
        reach = 1 << doubling
        up |= open_up & up << reach
        down |= open_down & shift_down(down, reach)
        open_up &= open_up << reach
        open_down &= shift_down(open_down, reach)
    return up | down


@entry
def close_all(field: Minefield) -> None:
    mines, near, width = field.mines, field.near_mine, field.width
    for word in range(field.first, field.last):
        near[word] = mines[word - width] | mines[word] | mines[word + width]
    for word in range(field.first, field.last):
        touched = _widen(near[word]) | shift_down(near[word - 1], 63) | near[word + 1] << 63
        field.zeros[word] = field.inside[word] & ~touched
        field.opened[word] = 0


@inline
def _open_column(field: Minefield, word: int, bits: int, top: int) -> int:
    """Open `bits` in a word and in the words above and below, stack any zeros, and return the new top."""
    for step in range(-1, 2):
        there = word + step * field.width
        field.opened[there] |= bits
        field.stack[top] = there
        field.stack[top + 1] = bits
        top += 2 * (bits & field.zeros[there] != 0)
    return top


@kernel
def _flood(field: Minefield, start: int, bit: int) -> None:
    field.stack[0] = start
    field.stack[1] = bit
    top = 2
    while top:
        top -= 2
        word = field.stack[top]
        runs = _runs_holding(field.stack[top + 1], field.zeros[word])
        field.zeros[word] ^= runs
        top = _open_column(field, word, _widen(runs), top)
        if field.width > 1:
            top = _open_column(field, word - 1, runs << 63, top)
            top = _open_column(field, word + 1, shift_down(runs, 63), top)


@inline
def _count_opened(field: Minefield) -> int:
    opened = 0
    for word in range(field.first, field.last):
        opened += popcount(field.opened[word] & field.inside[word])
    return opened


@entry
def open_cell(field: Minefield, row: int, col: int) -> int:
    """Open a safe cell, flooding from it if it shows a zero, and return how many cells are then open."""
    word = word_of(field, row, col)
    field.opened[word] |= bit_of(col)
    if field.zeros[word] & bit_of(col):
        _flood(field, word, bit_of(col))
    return _count_opened(field)


@kernel
def first_click(field: Minefield, row: int, col: int) -> tuple[int, bool]:
    """Click the closed board. Return how many cells open (0 for a mine), and whether the cell is a zero."""
    if has_mine(field, row, col):
        return 0, False
    close_all(field)
    is_zero = bool(field.zeros[word_of(field, row, col)] & bit_of(col))
    return open_cell(field, row, col) if is_zero else 1, is_zero


@entry
def three_bv(field: Minefield) -> int:
    """Count the fewest clicks that clear the board: one per opening, and one per safe cell outside them."""
    close_all(field)
    clicks = 0
    for word in range(field.first, field.last):
        clicks += popcount(field.inside[word] & ~field.mines[word])
        while field.zeros[word]:
            _flood(field, word, field.zeros[word] & -field.zeros[word])
            clicks += 1
    return clicks - _count_opened(field)
