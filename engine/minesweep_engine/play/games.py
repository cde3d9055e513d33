"""Whole games: by the built-in solvers, or one click at a time."""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealing import dealer_for, layout
from minesweep_engine.game.minefield import Minefield, three_bv
from minesweep_engine.game.rules import HIDDEN, Board, Cell, Deal, UnsoundError
from minesweep_engine.inference.count import Count
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import Position
from minesweep_engine.play.referee import Referee, play_safest
from minesweep_engine.solvers.planner import play_planned
from minesweep_engine.solvers.planning import planner_for
from minesweep_engine.solvers.registry import Solver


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
        self._board, self._mines = Board(rows, cols, int(mines.sum())), mines.copy()
        # Flat, inside a border that counts as revealed: a flood then needs no test for the edge.
        stride: int = cols + 2
        self._stride = stride
        self._steps = [-stride - 1, -stride, -stride + 1, -1, 1, stride - 1, stride, stride + 1]
        mined = np.pad(mines, 1).ravel().astype(np.int8)
        self._numbers = np.sum([np.roll(mined, step) for step in self._steps], axis=0).tolist()
        self._shown = array("b", np.pad(np.full(mines.shape, HIDDEN, np.int8), 1).tobytes())
        self._safe_left = self._board.cells - self._board.mines
        self.lost = False

    @property
    def view(self) -> NDArray[np.int8]:
        return np.frombuffer(self._shown, np.int8).reshape(-1, self._stride)[1:-1, 1:-1].copy()

    @property
    def won(self) -> bool:
        return self._safe_left == 0 and not self.lost

    @property
    def three_bv(self) -> int:
        field = Minefield(*self._mines.shape)
        field.mines = field.pack(self._mines)
        return three_bv(field)

    def is_hidden(self, cell: Cell) -> bool:
        return cell in self._board and self._shown[self._index(cell)] == HIDDEN

    def open(self, cell: Cell) -> int:
        """Click a hidden cell. Returns how many cells open: 0 for a mine, which ends the game."""
        if not self.is_hidden(cell):
            raise ValueError(f"r{cell[0]}c{cell[1]} is not a hidden cell of this board")
        if self._mines[cell]:
            self.lost = True
            return 0
        opened, waiting = 0, [self._index(cell)]
        while waiting:
            index = waiting.pop()
            if self._shown[index] == HIDDEN:
                self._shown[index] = self._numbers[index]
                opened += 1
                if self._numbers[index] == 0:
                    waiting += [index + step for step in self._steps]
        self._safe_left -= opened
        return opened

    def _index(self, cell: Cell) -> int:
        return (int(cell[0]) + 1) * self._stride + int(cell[1]) + 1
