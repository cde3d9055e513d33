"""Many games on boards of one size, a click at a time.

A game is only its mines, as bits, and its view. The kernels work on one game at a time, whose mines
`take_up` copies into the batch's one minefield. Cells are numbered in reading order, without a margin.
"""

import numpy as np

from minesweep_engine.game.dealer import Dealer, deal_next
from minesweep_engine.game.minefield import Minefield, bit_of, first_click, has_mine, word_of
from minesweep_engine.game.rules import HIDDEN, Board
from minesweep_engine.runtime.bits import lowest_bit, popcount, shift_down
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.struct import Int8s, Int32s, Int64s, Struct


class Batch(Struct):
    field: Minefield
    games: int
    cells: int
    words: int  # in one layout
    safe_cells: int
    fresh: Int32s  # the cells that the last click opened
    # One entry, or one run of entries, per game
    layouts: Int64s
    views: Int8s
    opened: Int64s
    lost: Int8s

    def __init__(self, board: Board, games: int) -> None:
        super().__init__()
        field = self.field = Minefield(board.rows, board.cols)
        self.games, self.cells, self.safe_cells = games, board.cells, board.cells - board.mines
        self.words, self.fresh = field.mines.size, np.zeros(board.cells + 1, np.int32)
        self.layouts = np.zeros((games, field.mines.size), np.int64)
        self.views = np.full((games, board.rows, board.cols), HIDDEN, np.int8)
        self.opened, self.lost = np.zeros(games, np.int64), np.zeros(games, np.int8)


@inline
def is_over(batch: Batch, game: int) -> bool:
    return bool((batch.lost[game] != 0) | (batch.opened[game] == batch.safe_cells))


@inline
def take_up(batch: Batch, game: int) -> None:
    for word in range(batch.words):
        batch.field.mines[word] = batch.layouts[game * batch.words + word]


@inline
def _mines_around(field: Minefield, row: int, col: int) -> int:
    bit, number = bit_of(col), 0
    for step in range(-1, 2):
        word = word_of(field, row + step, col)
        number += popcount(field.mines[word] & (bit | bit << 1 | shift_down(bit, 1)))
        if field.width > 1:
            number += (shift_down(field.mines[word - 1], 63) & bit) + (
                field.mines[word + 1] & shift_down(bit, 63)
            )
    return number


@kernel
def _show_flood(batch: Batch, game: int) -> int:
    field, start, shown = batch.field, game * batch.cells, 0
    for row in range(field.rows):
        for block in range(field.width):
            word = word_of(field, row, 64 * block)
            bits = field.opened[word] & field.inside[word]
            while bits:
                col = 64 * block + lowest_bit(bits)
                bits &= bits - 1
                cell = batch.fresh[shown] = row * field.cols + col
                shown += batch.views[start + cell] == HIDDEN
                batch.views[start + cell] = _mines_around(field, row, col)
    return shown


@kernel
def open_taken(batch: Batch, game: int, row: int, col: int) -> int:
    """Click a hidden cell of the game given to `take_up`, and return how many cells open: 0 for a mine."""
    field, shown = batch.field, 1
    if has_mine(field, row, col):
        batch.lost[game] = True
        return 0
    number = _mines_around(field, row, col)
    if number:
        cell = batch.fresh[0] = row * field.cols + col
        batch.views[game * batch.cells + cell] = number
    else:
        first_click(field, row, col)  # a zero opens the same cells whatever is open already
        shown = _show_flood(batch, game)
    batch.opened[game] += shown
    return shown


@entry
def click(batch: Batch, game: int, cell: int) -> int:
    """Click a cell, and return how many cells open.

    On an open cell or in a finished game, nothing happens.
    """
    if is_over(batch, game) or batch.views[game * batch.cells + cell] != HIDDEN:
        return 0
    take_up(batch, game)
    return open_taken(batch, game, cell // batch.field.cols, cell % batch.field.cols)


@entry
def deal_game(batch: Batch, game: int, dealer: Dealer) -> None:
    deal_next(dealer)
    for word in range(batch.words):
        batch.layouts[game * batch.words + word] = batch.field.mines[word] = dealer.field.mines[word]
    for cell in range(game * batch.cells, (game + 1) * batch.cells):
        batch.views[cell] = HIDDEN
    batch.opened[game] = batch.lost[game] = 0
    open_taken(batch, game, dealer.click_row, dealer.click_col)
