"""One game of a user's solver. The judge keeps the mines, refuses illegal moves, and scores the guesses.

All that the judge reports follows from the layout and the clicks, so stored clicks give the same row again.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.boards.names import cell_name
from minesweep_engine.game.record import Move
from minesweep_engine.game.rules import HIDDEN, Board, Cell, Deal, Logic
from minesweep_engine.play.assist import Assistant
from minesweep_engine.play.games import GameResults
from minesweep_engine.play.guess_batch import GuessBatch
from minesweep_engine.play.luck import fifty_fifties, guess_luck, total_luck
from minesweep_engine.play.walk import Guess, Walk

# The judge's attributes that become columns. `guess_luck` is a part of `luck`.
_SCORES = {
    "won": np.bool_,
    "guesses": np.int32,
    "first_opened": np.int32,
    "three_bv": np.int32,
    "inexact": np.bool_,
    "guess_luck": np.float64,
    "opened": np.int32,
    "last_risk": np.float64,
}


class IllegalMoveError(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"illegal move: {what}")


class Judge(Walk):
    """The game on `layout`, once the cells of `opening` are open.

    An `assistant` opens all that is provable, at the start and after each of the solver's clicks.
    A list of `moves` is extended with every click, the assistant's included.
    """

    ends_at_a_guess = False  # if set, the solver is asked for nothing after its first guess

    def __init__(
        self,
        layout: NDArray[np.bool_],
        opening: Sequence[Cell],
        assistant: Assistant | None,
        moves: list[Move] | None = None,
    ) -> None:
        super().__init__(layout)
        self._opening, self._assistant = opening, assistant
        self.guesses_only, self._lists_moves = assistant is not None, moves is not None
        self.open(opening)
        self.first_opened = self.opened
        self.clicks: list[int] = []  # the solver's, each `row * cols + col`
        self.guessed: list[Guess] = []
        self.moves = [] if moves is None else moves
        self.guess_luck = 0.0
        self.error: str | None = None
        self._open_proven()

    @property
    def over(self) -> bool:
        is_stopped = self.error is not None or (self.ends_at_a_guess and bool(self.guessed))
        return self.lost or self.opened == self._safe_cells or is_stopped

    @property
    def guesses(self) -> int:
        return len(self.guessed)

    @property
    def last_risk(self) -> float:
        return self.guessed[-1].risk if self.guessed else np.nan

    def from_the_start(self) -> "Judge":
        """Make a copy of the game as it stood before the solver's first click."""
        return Judge(self.layout, self._opening, self._assistant)

    def odds(self) -> NDArray[np.float64]:
        return self.assessment().probability

    def answer(self, cells: Sequence[Cell]) -> None:
        """Click the cells in order, skipping any that an earlier click has uncovered."""
        for cell in cells:
            if cell not in self.board:
                raise IllegalMoveError(f"{cell_name(cell)} is off the board")
            if self.view[cell] != HIDDEN:
                raise IllegalMoveError(f"{cell_name(cell)} is already revealed")
        for cell in cells:
            if self.view[cell] == HIDDEN and not self.over:
                self._click(cell)
                self._open_proven()

    def repeat(self, clicks: Iterable[int]) -> None:
        """Make stored clicks again. Raise `IllegalMoveError` if one is impossible when its turn comes."""
        for stored in clicks:
            cell = divmod(stored, self.board.cols)
            if self.over:
                raise IllegalMoveError(f"{cell_name(cell)} comes after the end of the game")
            self.answer([cell])

    def _click(self, cell: Cell) -> None:
        if guess := self.as_guess([cell]):
            self._score(guess)
        self.open([cell])
        self.clicks.append(cell[0] * self.board.cols + cell[1])
        if self._lists_moves:
            self.moves.append(Move(cell, True, guess.risk) if guess else Move(cell, False, 0.0))

    def _score(self, guess: Guess) -> None:
        self.guessed.append(guess)
        if guess.exact:
            odds, _, certain_mines, _ = self.assessment()
            unknown, found = np.count_nonzero((odds > 0) & (odds < 1)), np.count_nonzero(certain_mines)
            self.guess_luck += guess_luck(guess.risk, guess.hit, int(unknown), self.board.mines - int(found))

    def _open_proven(self) -> None:
        if (assistant := self._assistant) and not self.lost:
            assistant.open_proven(self._batch)
            self.opened = self._batch.opened.item()
            self.moves_made += assistant.clicks_made
            if self._lists_moves:
                cells = assistant.clicks[: assistant.clicks_made].tolist()
                self.moves += [Move(divmod(cell, self.board.cols), False, 0.0) for cell in cells]


def assistant_for(board: Board, guesses_only: bool) -> Assistant | None:
    return Assistant(board, Logic.EXACT) if guesses_only else None


def first_move(deal: Deal) -> Move:
    return Move(deal.click, False, float(deal.p_mine))


class ScoreSheet:
    """The columns of trials `start` to `stop`, filled in as their games end, in any order."""

    def __init__(self, deal: Deal, start: int, stop: int) -> None:
        self._deal, self._start, self._stop = deal, start, stop
        self._scores: dict[str, NDArray[Any]] = {
            name: np.zeros(stop - start, kind) for name, kind in _SCORES.items()
        }
        self.own: dict[str, list[Any]] = {  # the columns that only a user's solver has
            name: [None] * (stop - start) for name in ("error", "clicks", "guesses_only")
        }

    def enter(self, trial: int, judge: Judge) -> None:
        columns: dict[str, Any] = self._scores | self.own
        for name, column in columns.items():
            column[trial - self._start] = getattr(judge, name)

    def enter_all(self, games: GuessBatch, clicks: list[list[int]]) -> None:
        """Record the results of all trials from one batch of games.

        A game that is still unfinished must be recorded again with `enter` once it ends.
        """
        for name, column in self._scores.items():
            column[:] = getattr(games, name)
        self.own |= {"clicks": clicks, "guesses_only": [True] * len(clicks)}

    def games(self) -> GameResults:
        deal, scores = self._deal, dict(self._scores)
        pairs = fifty_fifties(deal, self._start, self._stop)
        luck = total_luck(deal, self._start, scores.pop("guess_luck"), scores["first_opened"], pairs)
        return GameResults(**scores, luck=luck)
