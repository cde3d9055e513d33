"""Hands a game that is under way to the referee, and turns what a solver then did into a list of clicks."""

import numpy as np

from minesweep_engine.game.dealer import Dealer
from minesweep_engine.game.rules import HIDDEN, Board
from minesweep_engine.inference.count import Count, risk_at
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import MARGIN, UNKNOWN, Position, cell_at, settle
from minesweep_engine.play.batch import Batch, open_taken, take_up
from minesweep_engine.play.referee import Referee, begin_game, guess, needs_guess
from minesweep_engine.runtime.jit import entry
from minesweep_engine.runtime.struct import Int32s, Struct
from minesweep_engine.solvers.registry import Solver


class Playout(Struct):
    referee: Referee
    clicks: Int32s  # cells in reading order. Those that open by themselves around a zero are not clicks
    guess_places: Int32s  # for each guess, its place in `clicks`

    def __init__(self, board: Board, solver: Solver) -> None:
        super().__init__()
        count = Count(Position(board.rows, board.cols, board.mines), solver.params["node_budget"])
        dealer = Dealer(np.ones((board.rows, board.cols), bool), board.mines)
        self.referee = Referee(dealer, count, Level[solver.logic.name], 1)
        self.clicks, self.guess_places = np.zeros((2, board.cells), np.int32)


@entry
def take_over(playout: Playout, batch: Batch, first_row: int, first_col: int) -> bool:
    """Load the batch's game into the referee, open all that is provable, and return whether it needs a
    guess.
    """
    referee = playout.referee
    dealer, position = referee.dealer, referee.count.position
    for word in range(batch.words):
        dealer.field.mines[word] = batch.layouts[word]
    dealer.click_row, dealer.click_col = first_row, first_col
    referee.game, referee.guesses[0] = -1, 0
    begin_game(referee)
    if batch.opened[0] > referee.first_opened[0]:
        for place in range(batch.cells):
            cell = cell_at(position, place // position.cols, place % position.cols)
            if batch.views[place] != HIDDEN and position.words[cell] & UNKNOWN:
                settle(position, cell, False)
    return needs_guess(referee)


@entry
def take_guess(playout: Playout, cell: int) -> bool:
    """Make a guess, open all that then follows, and return whether the game needs another guess."""
    guess(playout.referee, cell, risk_at(playout.referee.count, cell))
    return needs_guess(playout.referee)


@entry
def hand_back(playout: Playout, batch: Batch) -> tuple[int, int]:
    """Make the solver's clicks in the batch's game, and return the numbers of clicks and of guesses."""
    referee = playout.referee
    position, guesses = referee.count.position, referee.guesses[0]
    take_up(batch, 0)
    clicks = placed = 0
    for step in range(referee.opened + referee.lost):
        cell = position.safe[step] if step < referee.opened else referee.guessed[guesses - 1]
        row, col = cell // position.stride - MARGIN, cell % position.stride - MARGIN
        if batch.views[row * position.cols + col] == HIDDEN:
            if placed < guesses and cell == referee.guessed[placed]:
                playout.guess_places[placed] = clicks
                placed += 1
            playout.clicks[clicks] = row * position.cols + col
            clicks += 1
            open_taken(batch, 0, row, col)
    return clicks, guesses
