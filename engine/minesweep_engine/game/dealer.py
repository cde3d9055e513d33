"""The layout function, which docs/reference/rules.md specifies and which must never change.

A random deal first mines every allowed cell independently, 64 at a time, with a chance just under the
density. It then adds or removes uniformly drawn cells until the count is right. Neither step tells one
allowed cell from another, so all layouts are exactly equally likely. Expert takes about 80 random words.
"""

import numpy as np

from minesweep_engine.game.minefield import Minefield, bit_of, has_mine, word_of
from minesweep_engine.runtime.bits import lowest_bit, popcount, shift_down
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct

CHANCE_BITS = 4  # the first step's chance is a number of sixteenths
_BLOCKS_PER_ROW = 4
_FIRST_CORRECTION = 4096  # the first word of a trial's stream that no block can use


class Dealer(Struct):
    field: Minefield
    mines: int
    click_row: int
    click_col: int
    relocates: bool
    allowed: Int64s  # as rows of bits
    allowed_cells: Int32s  # the same in reading order, as row << 8 | col
    allowed_count: int
    block_counter: Int64s  # for each word of the field, where its random words start
    chance: int
    key: int
    trial: int  # the next one to deal
    exhaustive: bool
    chosen: Int32s  # if exhaustive: the next deal, as rising indices into `allowed_cells`

    def __init__(self, allowed: np.typing.NDArray[np.bool_], mines: int) -> None:
        super().__init__()
        field = self.field = Minefield(*allowed.shape)
        rows, cols = np.nonzero(allowed)
        self.mines, self.allowed = mines, field.pack(allowed)
        self.allowed_cells, self.allowed_count = (rows << 8 | cols).astype(np.int32), rows.size
        self.chance = min((mines << CHANCE_BITS) // max(rows.size, 1), (1 << CHANCE_BITS) - 1)
        row, block = np.divmod(np.arange(field.last) - field.first, field.width)
        self.block_counter = (row * _BLOCKS_PER_ROW + block) * CHANCE_BITS
        self.chosen = np.zeros(mines, np.int32)


@inline
def _scatter(dealer: Dealer, seed: int) -> int:
    """Put a mine on each allowed cell with the dealer's chance, and return how many were placed."""
    field = dealer.field
    placed = 0
    for word in range(field.first, field.last):
        mined = 0
        for digit in range(CHANCE_BITS):
            coins = random_word(seed, dealer.block_counter[word] + digit)
            # Halve the chance so far, and add a half where its binary digit is 1.
            mined = mined & coins | (mined | coins) & -(dealer.chance >> digit & 1)
        field.mines[word] = mined & dealer.allowed[word]
        placed += popcount(field.mines[word])
    return placed


@inline
def _covering_mask(size: int) -> int:
    mask = size - 1
    mask |= mask >> 1
    mask |= mask >> 2
    return mask | mask >> 4


@kernel
def _deal_at_random(dealer: Dealer) -> None:
    field = dealer.field
    seed = random_word(dealer.key, dealer.trial)
    surplus = _scatter(dealer, seed) - dealer.mines
    wanted = -1 if surplus > 0 else 0  # all ones to hit only mines, all zeros to hit only empty cells
    row_mask, col_mask = _covering_mask(field.rows), _covering_mask(field.cols)
    corrections, counter = abs(surplus), _FIRST_CORRECTION
    while corrections:
        draw = random_word(seed, counter)
        counter += 1
        row, col = shift_down(draw, 32) & row_mask, draw & col_mask
        on_board = (row < field.rows) & (col < field.cols)
        word = word_of(field, row, col) * on_board  # word 0 allows nothing
        hit = bit_of(col) & dealer.allowed[word] & ~(field.mines[word] ^ wanted)
        field.mines[word] ^= hit
        corrections -= hit != 0


@kernel
def next_combination(chosen: Int32s, size: int, pool: int) -> None:
    """Advance `size` rising indices below `pool` to the next combination in lexicographic order, if any."""
    place = size - 1
    while place >= 0 and chosen[place] == pool - size + place:
        place -= 1
    if place >= 0:
        chosen[place] += 1
        for later in range(place + 1, size):
            chosen[later] = chosen[later - 1] + 1


@kernel
def _deal_by_rank(dealer: Dealer) -> None:
    field = dealer.field
    for word in range(field.first, field.last):
        field.mines[word] = 0
    for mine in range(dealer.mines):
        cell = dealer.allowed_cells[dealer.chosen[mine]]
        field.mines[word_of(field, cell >> 8, cell & 255)] |= bit_of(cell & 255)
    next_combination(dealer.chosen, dealer.mines, dealer.allowed_count)


@kernel
def _relocate(field: Minefield, row: int, col: int) -> None:
    word = field.first
    while field.mines[word] == field.inside[word]:
        word += 1
    field.mines[word] |= 1 << lowest_bit(~field.mines[word])
    field.mines[word_of(field, row, col)] ^= bit_of(col)


@entry
def deal_next(dealer: Dealer) -> None:
    if dealer.exhaustive:
        _deal_by_rank(dealer)
    else:
        _deal_at_random(dealer)
    dealer.trial += 1
    if dealer.relocates and has_mine(dealer.field, dealer.click_row, dealer.click_col):
        _relocate(dealer.field, dealer.click_row, dealer.click_col)
