"""The referee knows the mines: it deals, opens cells and keeps the score.

Solvers see only its `count`, which holds the visible position and its mine probabilities.
"""

import numpy as np

from minesweep_engine.game.dealer import Dealer, deal_next
from minesweep_engine.game.minefield import first_click, has_mine, three_bv
from minesweep_engine.inference.count import Count
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.estimate import Beliefs, estimate_skipped
from minesweep_engine.inference.position import MARGIN, cell_at, close_board, neighbour, reveal, settle
from minesweep_engine.play.bitboard import Bitboard, lay_out, make_known, measure_start, sticks
from minesweep_engine.play.luck import count_fifty_fifties, guess_luck
from minesweep_engine.runtime.jit import entry, inline, kernel
from minesweep_engine.runtime.struct import Floats, Int8s, Int32s, Struct

MINED = 9  # a number of this or more stands for a mine


class Referee(Struct):
    dealer: Dealer
    count: Count
    beliefs: Beliefs
    level: Level
    bits: Bitboard
    may_use_bits: bool  # only if nothing depends on the order in which cells open
    uses_bits: bool  # in this game
    mined: Int8s
    numbers: Int8s
    opened: int  # cells so far; without bits, they are the first of `position.safe`
    lost: bool
    unsound: bool  # a proof was wrong; play stops
    guessed: Int32s  # this game's guesses
    guess_risks: Floats
    # One entry per game
    game: int
    won: Int8s
    guesses: Int32s
    first_opened: Int32s
    three_bv: Int32s
    inexact: Int8s
    last_opened: Int32s
    last_risk: Floats
    guess_luck: Floats
    fifty_fifties: Int32s

    def __init__(self, dealer: Dealer, count: Count, level: Level, games: int) -> None:
        super().__init__()
        size = count.position.size
        self.dealer, self.count, self.beliefs, self.level, self.game = dealer, count, Beliefs(size), level, -1
        self.bits = Bitboard(count.position.rows, count.position.cols)
        self.mined, self.numbers = np.zeros((2, size), np.int8)
        self.guessed, self.guess_risks = np.zeros(size, np.int32), np.zeros(size)
        self.won, self.inexact = np.zeros((2, games), np.int8)
        self.guesses, self.first_opened, self.three_bv = np.zeros((3, games), np.int32)
        self.last_opened, self.fifty_fifties = np.zeros((2, games), np.int32)
        self.last_risk, self.guess_luck = np.full(games, np.nan), np.zeros(games)


@kernel
def _number_cells(referee: Referee) -> None:
    position, field, mined = referee.count.position, referee.dealer.field, referee.mined
    for row in range(position.rows):
        for col in range(position.cols):
            mined[cell_at(position, row, col)] = has_mine(field, row, col)
    for cell in range(cell_at(position, 0, 0), cell_at(position, position.rows, 0)):
        number = MINED * mined[cell]
        for direction in range(8):
            number += mined[neighbour(position, cell, direction)]
        referee.numbers[cell] = number


@inline
def _click(referee: Referee, cell: int) -> None:
    position = referee.count.position
    referee.lost = has_mine(
        referee.dealer.field, cell // position.stride - MARGIN, cell % position.stride - MARGIN
    )
    if not referee.lost and referee.uses_bits:
        make_known(referee.bits, position, cell)
    elif not referee.lost:
        settle(position, cell, False)


@entry
def start_game(referee: Referee) -> None:
    """Deal the next trial and make the first click."""
    deal_next(referee.dealer)
    begin_game(referee)


@inline
def begin_game(referee: Referee) -> None:
    """Make the first click on the layout that the dealer holds."""
    dealer, game = referee.dealer, referee.game + 1
    referee.game = game
    _play_from_the_start(referee, referee.may_use_bits)
    if referee.uses_bits:
        referee.first_opened[game], referee.three_bv[game] = measure_start(referee.bits)
    else:
        referee.first_opened[game] = first_click(dealer.field, dealer.click_row, dealer.click_col)[0]
        referee.three_bv[game] = three_bv(dealer.field)
    referee.fifty_fifties[game] = count_fifty_fifties(dealer)


@kernel
def _play_from_the_start(referee: Referee, with_bits: bool) -> None:
    dealer, position = referee.dealer, referee.count.position
    if with_bits:
        lay_out(referee.bits, dealer.field, position)
    else:
        _number_cells(referee)
        close_board(position)
    referee.uses_bits, referee.opened = with_bits, 0
    _click(referee, cell_at(position, dealer.click_row, dealer.click_col))


@entry
def needs_guess(referee: Referee) -> bool:
    """Open all that the logic proves safe, and return whether the game is still on."""
    count, position, game = referee.count, referee.count.position, referee.game
    if referee.uses_bits and not referee.lost:
        is_on = sticks(referee.bits, count, referee.level)
        if not referee.bits.too_wide:
            hidden_safe = position.unknown_cells - position.mines_left if is_on else 0
            referee.last_opened[game] = position.rows * position.cols - position.mines - hidden_safe
            referee.won[game] = not is_on
            referee.unsound |= referee.bits.unsound
            return is_on and not referee.unsound
        referee.guesses[game], referee.guess_luck[game], referee.last_risk[game] = 0, 0.0, np.nan
        _play_from_the_start(referee, False)
    while not referee.lost:
        for place in range(referee.opened, position.safe_count):
            cell = position.safe[place]
            if referee.numbers[cell] >= MINED:
                referee.unsound = True
                return False
            reveal(position, cell, referee.numbers[cell])
        referee.opened = referee.last_opened[referee.game] = position.safe_count
        if referee.opened == position.rows * position.cols - position.mines:
            referee.won[referee.game] = True
            return False
        if not deduce(count, referee.level):
            referee.unsound |= position.contradicted
            if not count.exact:
                referee.inexact[referee.game] = True
                estimate_skipped(referee.beliefs, count)
            return not referee.unsound
    return False


@entry
def guess(referee: Referee, cell: int, risk: float) -> None:
    made = referee.guesses[referee.game]
    referee.guessed[made], referee.guess_risks[made] = cell, risk
    referee.guesses[referee.game] += 1
    referee.last_risk[referee.game] = risk
    unknown_cells, mines_left = referee.count.position.unknown_cells, referee.count.position.mines_left
    _click(referee, cell)
    if referee.count.exact:
        referee.guess_luck[referee.game] += guess_luck(risk, referee.lost, unknown_cells, mines_left)
    referee.unsound |= risk == (0 if referee.lost else 1)
