"""One game of a user's solver. The judge keeps the mines, and judges every click.

A click is a guess unless exact logic proves it safe in the view at that moment. What is proven stays
proven, so the position is counted again only for a click outside the cells already known to be safe.
All that the judge reports follows from the layout and the clicks, so stored clicks give the same row again.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.boards.names import cell_name
from minesweep_engine.game.minefield import three_bv
from minesweep_engine.game.rules import HIDDEN, Board, Cell, Deal, Logic, UnsoundError
from minesweep_engine.inference.assessment import Assessment, assess
from minesweep_engine.play.assist import Assistant
from minesweep_engine.play.batch import Batch, click
from minesweep_engine.play.games import GameResults, Move
from minesweep_engine.play.luck import fifty_fifties, guess_luck, total_luck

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


class Guess(NamedTuple):
    move: int  # its place among the solver's clicks
    cell: Cell
    view: NDArray[np.int8]  # before the click
    risk: float
    exact: bool  # false if the count passed its node budget, so that `risk` is an estimate
    hit: bool


class Judge:
    """The game on `layout`, once the cells of `opening` are open.

    An `assistant` opens all that is provable, at the start and after each of the solver's clicks.
    A list of `moves` is extended with every click, the assistant's included.
    """

    def __init__(
        self,
        layout: NDArray[np.bool_],
        opening: Sequence[Cell],
        assistant: Assistant | None,
        moves: list[Move] | None = None,
    ) -> None:
        rows, cols = layout.shape
        self.board = Board(rows, cols, int(np.count_nonzero(layout)))
        self.layout, self._opening, self._assistant = layout, opening, assistant
        self.guesses_only, self._record = assistant is not None, moves is not None
        batch = self._batch = Batch(self.board, 1)
        batch.layouts[0] = batch.field.mines = batch.field.pack(layout)
        self.three_bv = three_bv(batch.field)
        self.view: NDArray[np.int8] = batch.views[0]
        self.opened = self.first_opened = sum(click(batch, 0, row * cols + col) for row, col in opening)
        self.lost = bool(batch.lost[0])
        self.clicks: list[int] = []  # the solver's, each `row * cols + col`
        self.guessed: list[Guess] = []
        self.moves = [] if moves is None else moves
        self.guess_luck, self.inexact = 0.0, False
        self.error: str | None = None
        self._safe_cells = self.board.cells - self.board.mines
        self._proven_safe = np.zeros(self.view.shape, np.bool_)
        self._assessment: Assessment | None = None
        self._open_proven()

    @property
    def won(self) -> bool:
        return self.opened == self._safe_cells and not self.lost

    @property
    def over(self) -> bool:
        return self.lost or self.opened == self._safe_cells or self.error is not None

    @property
    def guesses(self) -> int:
        return len(self.guessed)

    @property
    def last_risk(self) -> float:
        return self.guessed[-1].risk if self.guessed else np.nan

    def from_the_start(self) -> "Judge":
        """The same game, before the solver's first click."""
        return Judge(self.layout, self._opening, self._assistant)

    def odds(self) -> NDArray[np.float64]:
        return self._assess().probability

    def answer(self, cells: Sequence[Cell]) -> None:
        """Opens the cells in order, passing over those that an earlier one has uncovered."""
        for cell in cells:
            if cell not in self.board:
                raise IllegalMoveError(f"{cell_name(cell)} is off the board")
            if self.view[cell] != HIDDEN:
                raise IllegalMoveError(f"{cell_name(cell)} is already revealed")
        for cell in cells:
            if self.view[cell] == HIDDEN and not self.over:
                self._open(cell)
                self._open_proven()

    def repeat(self, clicks: Iterable[int]) -> None:
        """Makes stored clicks. Each must be possible when its turn comes."""
        for stored in clicks:
            cell = divmod(stored, self.board.cols)
            if self.over:
                raise IllegalMoveError(f"{cell_name(cell)} comes after the end of the game")
            self.answer([cell])

    def _open(self, cell: Cell) -> None:
        if not self._proven_safe[cell]:
            self._proven_safe |= self._assess().safe
            self.inexact |= not self._assess().exact
        before = None if self._proven_safe[cell] else self.view.copy()
        self.clicks.append(cell[0] * self.board.cols + cell[1])
        opened = click(self._batch, 0, self.clicks[-1])
        self.opened += opened
        self.lost = not opened
        if before is not None:
            self._score_guess(cell, before)
        elif self.lost:
            raise UnsoundError(f"{cell_name(cell)} was proven safe and held a mine")
        if self._record:
            self.moves.append(Move(cell, False, 0.0) if before is None else Move(cell, True, self.last_risk))
        self._assessment = None

    def _score_guess(self, cell: Cell, before: NDArray[np.int8]) -> None:
        odds, _, certain_mines, exact = self._assess()  # still that of the view before the click
        risk = float(odds[cell])
        self.guessed.append(Guess(len(self.clicks) - 1, cell, before, risk, bool(exact), self.lost))
        if exact:
            unknown, found = np.count_nonzero((odds > 0) & (odds < 1)), np.count_nonzero(certain_mines)
            self.guess_luck += guess_luck(risk, self.lost, int(unknown), self.board.mines - int(found))

    def _open_proven(self) -> None:
        if assistant := self._assistant:
            assistant.open_proven(self._batch)
            self.opened = self._batch.opened.item()
            if self._record:
                cells = assistant.clicks[: assistant.clicks_made].tolist()
                self.moves += [Move(divmod(cell, self.board.cols), False, 0.0) for cell in cells]

    def _assess(self) -> Assessment:
        if self._assessment is None:
            self._assessment = assess(self.view, self.board.mines)
        return self._assessment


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
        self.own: dict[str, list[Any]] = {  # those that only a user's solver has
            name: [None] * (stop - start) for name in ("error", "clicks", "guesses_only")
        }

    def enter(self, trial: int, judge: Judge) -> None:
        columns: dict[str, Any] = self._scores | self.own
        for name, column in columns.items():
            column[trial - self._start] = getattr(judge, name)

    def games(self) -> GameResults:
        deal, scores = self._deal, dict(self._scores)
        pairs = fifty_fifties(deal, self._start, self._stop)
        luck = total_luck(deal, self._start, scores.pop("guess_luck"), scores["first_opened"], pairs)
        return GameResults(**scores, luck=luck)
