"""Plays a user's solver on our boards. The referee keeps the mines, and judges every click.

A click is a guess unless exact logic proves it safe in the view at that moment. What is proven stays
proven, so the position is counted again only for a click outside the cells already known to be safe.
"""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from minesweep.boards.text import view_rows
from minesweep.players.own import pool, protocol
from minesweep.players.own.identity import OwnSolver
from minesweep.players.own.process import ExitedError, Process, SolverError
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.game import Game
from minesweep_engine.game.rules import HIDDEN, Cell, Deal, UnsoundError
from minesweep_engine.inference.assessment import Assessment, assess
from minesweep_engine.play.games import Games, Move

_LONGEST_ERROR = 300
_FOLDERS = re.compile(r"(?<![\w.)\]])~?(?:/[^/'\"\s](?:[^/'\"\n]*[^/'\"\s])?)+/")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


class Result(NamedTuple):
    won: bool
    guesses: int
    first_opened: int
    three_bv: int
    inexact: bool
    error: str | None
    moves: list[Move]


def play_games(deal: Deal, solver: OwnSolver, start: int, stop: int) -> tuple[Games, dict[int, str]]:
    """As the engine's `play_games`, with the errors by trial. A game with an error is not won."""
    results = [play_game(deal, solver, trial)._replace(moves=[]) for trial in range(start, stop)]
    games = Games(
        won=np.array([result.won for result in results], np.bool_),
        guesses=np.array([result.guesses for result in results], np.int32),
        first_opened=np.array([result.first_opened for result in results], np.int32),
        three_bv=np.array([result.three_bv for result in results], np.int32),
        inexact=np.array([result.inexact for result in results], np.bool_),
    )
    return games, {trial: result.error for trial, result in enumerate(results, start) if result.error}


def play_game(deal: Deal, solver: OwnSolver, trial: int) -> Result:
    judge = Judge(deal, trial)
    try:
        if not judge.over:
            _contest(judge, solver, _solver_seed(deal, trial))
    except SolverError as error:
        return judge.result(_storable(str(error)))
    return judge.result(None)


class Judge:
    """One game, from its first click on."""

    def __init__(self, deal: Deal, trial: int) -> None:
        self.board = deal.board
        self._game = Game(layout(deal, trial))
        self._first_opened = self._game.open(deal.click)
        self.view = self._game.view
        self.moves = [Move(deal.click, False, float(deal.p_mine))]
        self._proven_safe = np.zeros(self.view.shape, np.bool_)
        self._assessment: Assessment | None = None
        self._inexact = False

    @property
    def over(self) -> bool:
        return self._game.won or self._game.lost

    def odds(self) -> Iterable[float]:
        return map(float, self._assess().probability.ravel())

    def check(self, cells: list[Cell]) -> None:
        for row, col in cells:
            if (row, col) not in self.board:
                raise IllegalMoveError(f"illegal move: r{row}c{col} is off the board")
            if self.view[row, col] != HIDDEN:
                raise IllegalMoveError(f"illegal move: r{row}c{col} is already revealed")

    def open(self, cells: list[Cell]) -> None:
        """In order, passing over those that an earlier one has uncovered."""
        for cell in cells:
            if self.over or self.view[cell] != HIDDEN:
                continue
            if not self._proven_safe[cell]:
                self._proven_safe |= self._assess().safe
            guess = not self._proven_safe[cell]
            self.moves.append(Move(cell, guess, float(self._assess().probability[cell]) if guess else 0.0))
            if not self._game.open(cell) and not guess:
                raise UnsoundError(f"r{cell[0]}c{cell[1]} was proven safe and held a mine")
            self.view, self._assessment = self._game.view, None

    def result(self, error: str | None) -> Result:
        guesses = sum(move.guess for move in self.moves)
        won = self._game.won and error is None
        return Result(won, guesses, self._first_opened, self._game.three_bv, self._inexact, error, self.moves)

    def _assess(self) -> Assessment:
        if self._assessment is None:
            self._assessment = assess(self.view, self.board.mines)
            self._inexact |= not self._assessment.exact
        return self._assessment


class IllegalMoveError(SolverError):
    pass


def _contest(judge: Judge, solver: OwnSolver, seed: int) -> None:
    try:
        _converse(judge, pool.process_for(solver), solver.move_seconds, seed)
    except ExitedError:
        if len(judge.moves) > 1:
            raise
        # It may have ended after an earlier game, which is not this game's fault.
        _converse(judge, pool.process_for(solver), solver.move_seconds, seed)


def _converse(judge: Judge, process: Process, seconds: float, seed: int) -> None:
    """Leaves the process ready for the next game, or closed."""
    ready = False
    try:
        protocol.begin_game(process, judge.board, seed, seconds)
        while not judge.over:
            cells = protocol.ask_move(process, view_rows(judge.view), judge.odds, seconds)
            judge.check(cells)
            judge.open(cells)
        protocol.end_game(process, judge.result(None).won, seconds)
        ready = True
    except (protocol.GaveUpError, IllegalMoveError):
        with suppress(SolverError):
            protocol.end_game(process, False, seconds)
            ready = True
        raise
    finally:
        if not ready:
            process.close()


def _solver_seed(deal: Deal, trial: int) -> int:
    """A stream apart from the deal's. It has 31 bits, which every language's generator accepts."""
    board = deal.board
    key = f"solver {board.rows} {board.cols} {board.mines} {deal.convention} {deal.click} {deal.seed} {trial}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1


def _storable(message: str) -> str:
    """Rows get published and must repeat, so they hold no folder, memory address or control code."""
    message = _ADDRESS.sub("", _FOLDERS.sub("", message[: 2 * _LONGEST_ERROR]))
    return "".join(letter if letter.isprintable() else " " for letter in message[:_LONGEST_ERROR])
