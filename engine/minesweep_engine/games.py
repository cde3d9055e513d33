"""Whole games: by the built-in solvers, or one click at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.dealing import dealer_for, layout
from minesweep_engine.kernels.count import Count
from minesweep_engine.kernels.deduction import Level
from minesweep_engine.kernels.minefield import Minefield, three_bv
from minesweep_engine.kernels.planner import play_planned
from minesweep_engine.kernels.position import Position
from minesweep_engine.kernels.referee import Referee, play_safest
from minesweep_engine.planning import planner_for
from minesweep_engine.rules import HIDDEN, Board, Cell, Deal, UnsoundError
from minesweep_engine.solvers import Solver


class Games(NamedTuple):
    """One entry per trial."""

    won: NDArray[np.bool_]
    guesses: NDArray[np.int32]
    first_opened: NDArray[np.int32]
    three_bv: NDArray[np.int32]
    inexact: NDArray[np.bool_]  # a guess rested on an estimate


class Move(NamedTuple):
    cell: Cell
    guess: bool
    probability: float  # of a mine, as it stood before the click


def play_games(deal: Deal, solver: Solver, start: int, stop: int) -> Games:
    referee = _play(deal, solver, start, stop)
    won, inexact = referee.won.view(np.bool_), referee.inexact.view(np.bool_)
    return Games(won, referee.guesses, referee.first_opened, referee.three_bv, inexact)


def trace_game(deal: Deal, solver: Solver, trial: int) -> list[Move]:
    """Every click of one game, in order. Cells that open by themselves around a zero are not clicks."""
    referee = _play(deal, solver, trial, trial + 1)
    position, made = referee.count.position, referee.guesses[0]
    risks = dict(zip(referee.guessed[:made].tolist(), referee.guess_risks[:made].tolist(), strict=True))
    clicks = position.safe[: referee.opened].tolist() + (list(risks)[-1:] if referee.lost else [])
    game = Game(layout(deal, trial))
    game.open(deal.click)
    moves = [Move(deal.click, False, float(deal.p_mine))]
    for click in clicks:
        cell = position.coordinates(click)
        if game.is_hidden(cell):
            game.open(cell)
            moves.append(Move(cell, click in risks, risks.get(click, 0.0)))
    return moves


def _play(deal: Deal, solver: Solver, start: int, stop: int) -> Referee:
    board = deal.board
    count = Count(Position(board.rows, board.cols, board.mines), int(solver.params["node_budget"]))
    referee = Referee(dealer_for(deal, start, stop), count, Level[solver.logic.name], stop - start)
    if solver.name == "safest":
        play_safest(referee, stop - start)
    else:
        play_planned(referee, planner_for(count, solver), stop - start)
    if referee.unsound:
        raise UnsoundError(f"{solver.name} made a false proof in trial {start + referee.game} of {deal}")
    return referee


class Game:
    """One game on a known layout."""

    def __init__(self, mines: NDArray[np.bool_]) -> None:
        rows, cols = mines.shape
        self._board = Board(rows, cols, int(mines.sum()))
        self._mines = mines.copy()
        blocks = np.lib.stride_tricks.sliding_window_view(np.pad(mines, 1), (3, 3))
        self._numbers = blocks.sum(axis=(2, 3))
        self._view = np.full(mines.shape, HIDDEN, np.int8)
        self._safe_left = self._board.cells - self._board.mines
        self.lost = False

    @property
    def view(self) -> NDArray[np.int8]:
        return self._view.copy()

    @property
    def won(self) -> bool:
        return self._safe_left == 0 and not self.lost

    @property
    def three_bv(self) -> int:
        field = Minefield(*self._mines.shape)
        field.mines = field.pack(self._mines)
        return three_bv(field)

    def is_hidden(self, cell: Cell) -> bool:
        return cell in self._board and bool(self._view[cell] == HIDDEN)

    def open(self, cell: Cell) -> int:
        """Click a hidden cell. Returns how many cells open: 0 for a mine, which ends the game."""
        if not self.is_hidden(cell):
            raise ValueError(f"r{cell[0]}c{cell[1]} is not a hidden cell of this board")
        if self._mines[cell]:
            self.lost = True
            return 0
        opened, waiting = 0, [cell]
        while waiting:
            cell = waiting.pop()
            if self._view[cell] == HIDDEN:
                self._view[cell] = self._numbers[cell]
                opened += 1
                if self._numbers[cell] == 0:
                    waiting += self._board.neighbours(cell)
        self._safe_left -= opened
        return opened
