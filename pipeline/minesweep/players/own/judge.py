"""One game of a user's solver. The judge keeps the mines, and judges every click.

A click is a guess unless exact logic proves it safe in the view at that moment. What is proven stays
proven, so the position is counted again only for a click outside the cells already known to be safe.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from minesweep.boards.names import cell_name
from minesweep.players.own.process import SolverError
from minesweep_engine.game.minefield import three_bv
from minesweep_engine.game.rules import HIDDEN, Board, Cell, UnsoundError
from minesweep_engine.inference.assessment import Assessment, assess
from minesweep_engine.play.assist import Assistant
from minesweep_engine.play.batch import Batch, click
from minesweep_engine.play.games import Move
from minesweep_engine.play.luck import guess_luck


class IllegalMoveError(SolverError):
    pass


class Judge:
    """The game on `layout`, after `clicks`. `seed` is for the solver's random choices.

    An `assistant` opens all that is provable, before and after each of the solver's answers.
    Only with `record` are the `moves` kept.
    """

    def __init__(
        self,
        layout: NDArray[np.bool_],
        clicks: Sequence[Cell],
        seed: int,
        assistant: Assistant | None,
        record: bool = False,
    ) -> None:
        rows, cols = layout.shape
        self.board = Board(rows, cols, int(np.count_nonzero(layout)))
        self.layout, self.clicks, self.seed = layout, clicks, seed
        self._assistant, self.assisted, self._record = assistant, assistant is not None, record
        self.restart()

    def restart(self) -> None:
        batch = self._batch = Batch(self.board, 1)
        batch.layouts[0] = batch.field.mines = batch.field.pack(self.layout)
        self.three_bv = three_bv(batch.field)
        self.view: NDArray[np.int8] = batch.views[0]
        self.opened = self.first_opened = sum(
            click(batch, 0, row * self.board.cols + col) for row, col in self.clicks
        )
        self._lost = bool(batch.lost[0])
        self.moves: list[Move] = []
        self.answers = self.guesses = 0
        self.guess_luck, self.last_risk = 0.0, np.nan
        self.inexact = False
        self.error: str | None = None
        self._proven_safe = np.zeros(self.view.shape, np.bool_)
        self._assessment: Assessment | None = None
        self._open_proven()

    @property
    def won(self) -> bool:
        return self.opened == self.board.cells - self.board.mines and self.error is None

    @property
    def over(self) -> bool:
        return self.error is not None or self._lost or self.won

    def odds(self) -> NDArray[np.float64]:
        return self._assess().probability

    def answer(self, cells: Sequence[Cell]) -> None:
        """Opens the cells in order, passing over those that an earlier one has uncovered."""
        for cell in cells:
            if cell not in self.board:
                raise IllegalMoveError(f"illegal move: {cell_name(cell)} is off the board")
            if self.view[cell] != HIDDEN:
                raise IllegalMoveError(f"illegal move: {cell_name(cell)} is already revealed")
        self.answers += 1
        for cell in cells:
            if self.view[cell] == HIDDEN and not self.over:
                self._open(cell)
        self._open_proven()

    def _open(self, cell: Cell) -> None:
        if not self._proven_safe[cell]:
            self._proven_safe |= self._assess().safe
        guess = not self._proven_safe[cell]
        risk = float(self.odds()[cell]) if guess else 0.0
        opened = click(self._batch, 0, cell[0] * self.board.cols + cell[1])
        self.opened += opened
        hit = self._lost = not opened
        if hit and not guess:
            raise UnsoundError(f"{cell_name(cell)} was proven safe and held a mine")
        if guess:
            self._score_guess(risk, hit)
        self._assessment = None
        if self._record:
            self.moves.append(Move(cell, guess, risk))

    def _score_guess(self, risk: float, hit: bool) -> None:
        self.guesses += 1
        self.last_risk = risk
        odds, _, certain_mines, exact = self._assess()
        if exact:
            unknown, found = np.count_nonzero((odds > 0) & (odds < 1)), np.count_nonzero(certain_mines)
            self.guess_luck += guess_luck(risk, hit, int(unknown), self.board.mines - int(found))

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
            self.inexact |= not self._assessment.exact
        return self._assessment
