"""Boards that need no guess.

Each trial has a stream of uniform layouts of its own. Taking the first that play clears makes every such
board equally likely. Repairing the first reaches far denser boards, and is not uniform.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealer import Dealer, deal_next
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.minefield import bit_of, has_mine, three_bv, word_of
from minesweep_engine.game.rules import Deal, Logic, UnsoundError
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import cell_at
from minesweep_engine.play.bitboard import Bitboard, lay_out, make_known, sticks
from minesweep_engine.play.clearing import STEPS_PER_NODE, Clearer, begin, play_on
from minesweep_engine.play.luck import count_fifty_fifties
from minesweep_engine.play.repair import Repair, repair_pass
from minesweep_engine.runtime.jit import entry, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int8s, Int32s, Struct

_MOST_PASSES = 400  # of repair, before it starts again from a new layout
_STEPS_PER_WORD, _STEPS_ON_BITS = 10, 1000  # for dealing a layout, and for playing one apart from its counts


class NoGuessBoards(NamedTuple):
    """The boards that were found, as arrays with one entry per trial."""

    layouts: NDArray[np.bool_]
    three_bv: NDArray[np.int32]
    level: NDArray[np.int8]  # the least logic that clears it, as its place in `Logic`


class BoardSearch(Struct):
    dealer: Dealer
    repair: Repair
    bits: Bitboard
    repairs: bool
    most_steps: int
    found: int
    layouts: Int8s
    three_bv: Int32s
    level: Int8s


def find_boards(
    deal: Deal, logic: Logic, repairs: bool, start: int, stop: int, most_steps: int
) -> NoGuessBoards:
    """Find a board that needs no guess for each trial. The first click must be protected.

    Fewer boards are returned if all the trials together take more than `most_steps`.
    """
    board, count, search = deal.board, stop - start, BoardSearch()
    search.dealer, search.repair = dealer_for(deal, start, stop), Repair()
    search.repair.clearing = clearing = Clearer(board, deal.click, logic)
    search.bits = Bitboard(board.rows, board.cols)
    search.repairs, search.most_steps = repairs, most_steps
    search.layouts, search.level = np.zeros(count * board.cells, np.int8), np.zeros(count, np.int8)
    search.three_bv = np.zeros(count, np.int32)
    search_trials(search, start, stop)
    if clearing.unsound:
        raise UnsoundError(f"a false proof was made in trial {start + search.found} of {deal}")
    layouts = search.layouts.view(np.bool_).reshape(count, board.rows, board.cols)
    return NoGuessBoards(
        layouts[: search.found], search.three_bv[: search.found], search.level[: search.found]
    )


@kernel
def _clears_on_bits(search: BoardSearch, level: Level) -> bool:
    clearing, bits = search.repair.clearing, search.bits
    lay_out(bits, search.dealer.field, clearing.count.position)
    make_known(bits, clearing.count.position, clearing.click)
    cleared = not sticks(bits, clearing.count, level)
    clearing.steps += _STEPS_ON_BITS + STEPS_PER_NODE * bits.nodes
    clearing.unsound |= bits.unsound
    return cleared


@kernel
def _try_next_layout(search: BoardSearch) -> bool:
    clearing, field = search.repair.clearing, search.dealer.field
    deal_next(search.dealer)
    if not search.repairs and count_fifty_fifties(search.dealer):  # no logic can tell such a pair apart
        clearing.steps += field.last * _STEPS_PER_WORD
        return False
    on_bits = search.bits.fits and not search.repairs
    if on_bits and not _clears_on_bits(search, clearing.strongest) and not search.bits.too_wide:
        return False
    for row in range(field.rows):
        for col in range(field.cols):
            clearing.mined[cell_at(clearing.count.position, row, col)] = has_mine(field, row, col)
    if on_bits and not search.bits.too_wide:
        clearing.level = clearing.strongest
        if clearing.level == Level.EXACT and _clears_on_bits(search, Level.SUBSET):
            clearing.level = Level.SUBSET
        if clearing.level == Level.SUBSET and _clears_on_bits(search, Level.SINGLE):
            clearing.level = Level.SINGLE
        return not clearing.unsound
    if not search.repairs:
        begin(clearing)
        return play_on(clearing)
    for _ in range(_MOST_PASSES):
        if repair_pass(search.repair):
            return True
        if clearing.steps > search.most_steps:
            break
    return False


@kernel
def _keep(search: BoardSearch) -> None:
    clearing, field = search.repair.clearing, search.dealer.field
    for word in range(field.first, field.last):
        field.mines[word] = 0
    for row in range(field.rows):
        for col in range(field.cols):
            mined = clearing.mined[cell_at(clearing.count.position, row, col)]
            search.layouts[(search.found * field.rows + row) * field.cols + col] = mined
            field.mines[word_of(field, row, col)] |= bit_of(col) * mined
    search.three_bv[search.found], search.level[search.found] = three_bv(field), clearing.level.value
    search.found += 1


@entry
def search_trials(search: BoardSearch, start: int, stop: int) -> None:
    dealer, repair = search.dealer, search.repair
    key = ~dealer.key  # so that the streams share nothing with the layouts of games
    for trial in range(start, stop):
        dealer.key, dealer.trial = random_word(key, trial), 0
        repair.seed, repair.draws = ~dealer.key, 0
        while not _try_next_layout(search):
            if repair.clearing.steps > search.most_steps or repair.clearing.unsound:
                return
        _keep(search)
