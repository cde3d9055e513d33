"""A game's luck: how much better chance treated the player than was to be expected.

Take any event whose exact chance is known before it happens, and any weight that is fixed before it too.
Then `weight * (happened - chance)` has expectation 0, whoever plays. Luck is a sum of such terms, so
`won - luck` has the same mean as `won`: it is a control variate, as in AIVAT for poker. It varies least if
each weight is what its event adds to the chance of winning. A poor weight costs precision, never truth.

The events are each guess whose risk is exact, the first click (a mine, a zero or another number), and each
50/50 that the deal may hold. Under `relocate`, layouts are not equally likely, so there is no term at all.

Stored rows hold these numbers, and `verify` computes them again. So they must not change.
"""

from functools import lru_cache
from math import perm

import numpy as np

from minesweep_engine.game.dealer import Dealer, deal_next
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.minefield import Minefield
from minesweep_engine.game.rules import LUCK_STEPS, Convention, Deal
from minesweep_engine.play.luck_weights import WEIGHTS
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import popcount, shift_down
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.struct import Floats, Int32s

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# A zero under the first click raises the chance of winning by about this many times the density.
# From regressions on boards from 5x5 to 30x16, where it lay between 1.3 and 1.9.
_ZERO_GAIN = 1.6
_PAIR_COLUMNS = 62  # of a word's 64: a pair further right has neighbours in the next word


@entry
def win_chance(risk: float, unknown_cells: int, mines_left: int) -> float:
    """Estimate the chance of winning once a guess is survived. Its log-odds are a fitted quadratic."""
    terms = (1.0, risk, wide.log2((1.0 * unknown_cells, 0.0)), mines_left / unknown_cells)
    log_odds, place = 0.0, 0
    for one in range(4):
        for other in range(one, 4):
            log_odds += WEIGHTS[place] * terms[one] * terms[other]
            place += 1
    odds = max(1 + log_odds / 64, 0.0)
    for _ in range(6):  # exp by squaring, which unlike the library's is the same on every machine
        odds *= odds
    return odds / (1 + odds)


@entry
def guess_luck(risk: float, hit: bool, unknown_cells: int, mines_left: int) -> float:
    """Return the luck of a guess whose risk is exact.

    `unknown_cells` and `mines_left` leave out the cells that were proven before the guess.
    """
    return win_chance(risk, unknown_cells, mines_left) * (risk - hit) if 0 < risk < 1 else 0.0


@inline
def _safe(field: Minefield, word: int) -> int:
    return int(field.inside[word] & ~field.mines[word])


@entry
def count_fifty_fifties(dealer: Dealer) -> int:
    """Count the pairs of a mine and a safe cell, side by side, that no other cell's number can tell apart.

    The cells that touch only one of the two are all mines. A pair at the seam between two words is left out.
    """
    field, allowed, width, pairs = dealer.field, dealer.allowed, dealer.field.width, 0
    for word in range(field.first, field.last):
        counted = allowed[word] & (1 << _PAIR_COLUMNS) - 1 & ~shift_down(field.inside[word - 1], 63)
        above, here, below = _safe(field, word - width), _safe(field, word), _safe(field, word + width)
        beside = above | here | below
        across = (here ^ here >> 1) & allowed[word] >> 1 & ~(beside << 1 | beside >> 2)
        ends = above | _safe(field, min(word + 2 * width, field.last))
        down = (here ^ below) & allowed[word + width] & ~(ends << 1 | ends | ends >> 1)
        pairs += popcount(across & counted) + popcount(down & counted)
    return pairs


def fifty_fifties(deal: Deal, start: int, stop: int) -> Int32s:
    """Deal each trial, and count its 50/50s with `count_fifty_fifties`."""
    dealer, counts = dealer_for(deal, start, stop), np.zeros(stop - start, np.int32)
    for game in range(stop - start):
        deal_next(dealer)
        counts[game] = count_fifty_fifties(dealer)
    return counts


@lru_cache(maxsize=64)
def expected_fifty_fifties(deal: Deal) -> float:
    board = deal.board
    allowed = np.ones((board.rows, board.cols), bool)
    for cell in deal.protected:
        allowed[cell] = False
    cols = np.arange(board.cols)
    counted = allowed & (cols % 64 < _PAIR_COLUMNS) & ((cols % 64 > 0) | (cols == 0))
    ends = []  # for each pair that can be a 50/50, how many cells must be mines around it
    for free, first in ((allowed, counted), (allowed.T, counted.T)):
        around = _at_both_ends(np.ones_like(free))
        ends += around[first[:, :-1] & free[:, 1:] & (_at_both_ends(free) == around)].tolist()
    cells, mines = int(allowed.sum()), board.mines
    return sum(
        2 * ends.count(size) * (cells - mines) * perm(mines, size + 1) / perm(cells, size + 2)
        for size in sorted(set(ends))
    )


def _at_both_ends(marked: np.typing.NDArray[np.bool_]) -> Int32s:
    """Count, for each pair of cells along a row, the marked cells among the three to its left and right."""
    padded = np.pad(marked.astype(np.int32), 1)
    threes = padded[:-2] + padded[1:-1] + padded[2:]
    return threes[:, :-3] + threes[:, 3:]


def total_luck(deal: Deal, start: int, of_guesses: Floats, first_opened: Int32s, pairs: Int32s) -> Floats:
    """Return the total luck of each game from trial `start` on.

    `of_guesses` is each game's sum of `guess_luck`, and `pairs` is its number of 50/50s.
    """
    if deal.convention == Convention.RELOCATE:
        return np.zeros_like(of_guesses)
    board = deal.board
    density = board.mines / board.cells
    of_click = float(deal.p_mine) - (first_opened == 0)
    of_zero = _ZERO_GAIN * density * ((first_opened > 1) - float(deal.p_zero))
    of_pairs = (expected_fifty_fifties(deal) - pairs) / 2  # each halves the chance of winning
    at_start = win_chance(density, board.cells, board.mines)
    luck: Floats = of_guesses + at_start * (of_click + of_zero + of_pairs)
    if deal.seed is None:
        return luck
    # Rounding up with a chance equal to the remainder keeps the mean. All solvers get the same draw.
    trials = np.arange(len(luck), dtype=np.uint64) + np.uint64(deal.seed + start)
    draws: Floats = (trials * _GOLDEN >> np.uint64(32)) / 2**32
    return np.floor(luck * LUCK_STEPS + draws) / LUCK_STEPS
