"""Replay a game, and classify each action as a guess or a proven move.

An action is a guess if it opens a cell that exact logic does not prove safe in the view before it. The first
click is no guess. A flag proves nothing, but it does stop the flood around a zero. A proof holds for the rest
of the game, so the position is counted again only for a cell that is not yet known to be safe.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.minefield import three_bv
from minesweep_engine.game.record import Action, Record
from minesweep_engine.game.rules import HIDDEN, Board, Cell, UnsoundError
from minesweep_engine.inference.assessment import Assessment, View, assess
from minesweep_engine.inference.joint_risk import joint_risk
from minesweep_engine.play.batch import Batch, click


class Guess(NamedTuple):
    """An action that was not proven safe, or a solver's error, which opens no cell."""

    move: int  # the first click is move 0. A chord is one move, and a flag is none
    cells: Sequence[Cell]
    cell: Cell | None  # the riskiest of `cells`
    view: View  # before the guess
    risk: float  # that any of `cells` holds a mine; 1 for an error
    lowest_risk: float  # of any hidden cell
    exact: bool  # false if the position was too wide to count, so that the risks are estimates
    hit: bool
    seconds: float | None = None  # since the move before

    @property
    def needed(self) -> bool:
        """Tell whether the guess was forced, because no cell was provably safe."""
        return self.lowest_risk > 0


class Walk:
    """A game on a known layout, which is played forward one move at a time."""

    def __init__(self, layout: NDArray[np.bool_]) -> None:
        rows, cols = layout.shape
        self.layout, self.board = layout, Board(rows, cols, int(np.count_nonzero(layout)))
        batch = self._batch = Batch(self.board, 1)
        batch.layouts[0] = batch.field.mines = batch.field.pack(layout)
        self.three_bv = three_bv(batch.field)
        self.view: View = batch.views[0]  # changes in place
        self.opened = self.moves_made = 0
        self.lost = self.inexact = False  # inexact: a move was judged in a position too wide to count
        self._safe_cells = self.board.cells - self.board.mines
        self._proven_safe = np.zeros(layout.shape, np.bool_)
        self._assessment: Assessment | None = None

    @property
    def won(self) -> bool:
        return self.opened == self._safe_cells and not self.lost

    def assessment(self) -> Assessment:
        """Return the mine probabilities and proofs of the current view, which are cached until the next
        move.
        """
        if self._assessment is None:
            self._assessment = assess(self.view, self.board.mines)
        return self._assessment

    def as_guess(self, cells: Sequence[Cell]) -> Guess | None:
        """Return a `Guess` that describes opening `cells` next, without opening them.

        Return None for the first click, or if all the cells are proven safe.
        """
        if cells and (not self.moves_made or self._are_proven(cells)):
            return None
        odds, safe, _, exact = self.assessment()
        self._proven_safe |= safe
        self.inexact |= not exact
        if cells and self._are_proven(cells):
            return None
        doubtful = [cell for cell in cells if not self._proven_safe[cell]]
        riskiest = max(doubtful, key=odds.item, default=None)
        if len(doubtful) > 1:
            risk = joint_risk(self.view, self.board.mines, doubtful)
        else:
            risk = odds.item(riskiest) if riskiest else 1.0
        lowest = 0.0 if self.won else float(np.fmin.reduce(odds, axis=None))
        hit = any(map(self.layout.item, cells))
        return Guess(self.moves_made, cells, riskiest, self.view.copy(), risk, lowest, bool(exact), hit)

    def open(self, cells: Sequence[Cell]) -> None:
        """Make one move. As in a real game, a chord that hits a mine still opens its other cells."""
        for cell in cells:
            if not self.layout[cell]:
                self.opened += click(self._batch, 0, cell[0] * self.board.cols + cell[1])
            elif self._proven_safe[cell]:
                raise UnsoundError(f"r{cell[0]}c{cell[1]} was proven safe and held a mine")
            else:
                self.lost = True
        self.moves_made += 1
        self._assessment = None

    def close_behind(self, flags: NDArray[np.bool_], before: View, cells: Sequence[Cell]) -> None:
        """Hide again the cells that the last move's flood would not have reached because of flags.

        `before` is the view before that move. A flood runs from the clicked `cells` through the zeros that
        were hidden and not flagged.
        """
        from scipy.ndimage import binary_dilation, binary_propagation

        fresh, clicked, around = self.view != before, np.zeros_like(flags), np.ones((3, 3), np.bool_)
        clicked[*np.transpose(cells)] = True
        zeros = fresh & (self.view == 0) & (clicked | ~flags)
        flood = binary_dilation(binary_propagation(clicked & zeros, around, zeros), around)
        stopped = fresh & ~clicked & (flags | ~flood)
        self.view[stopped] = HIDDEN
        self.opened = self._batch.opened[0] = self.opened - int(stopped.sum())

    def _are_proven(self, cells: Sequence[Cell]) -> bool:
        return all(map(self._proven_safe.item, cells))


class WalkedAction(NamedTuple):
    action: Action  # a solver's error is a last action with no cells
    before: View
    after: View
    guess: Guess | None


class ImpossibleActionError(ValueError):
    """A record holds an action that no game allows."""


def walk(record: Record) -> Iterator[WalkedAction]:
    """Yield each action of a game, with the views before and after it, and as a `Guess` if it was one."""
    game, clock = Walk(record.layout), None
    after, flags, has_flagged_safe = game.view.copy(), np.zeros_like(record.layout), False
    for action in record.actions:
        _check(game, action)
        before, guess = after, None
        if action.flag:
            for cell in action.cells:
                flags[cell] ^= True
                has_flagged_safe |= not record.layout[cell]
        else:
            guess = game.as_guess(action.cells)
            if guess and clock is not None and action.seconds is not None:
                guess = guess._replace(seconds=round(action.seconds - clock, 3))
            game.open(action.cells)
            if has_flagged_safe:
                game.close_behind(flags, before, action.cells)
            after, clock = game.view.copy(), action.seconds
        yield WalkedAction(action, before, after, guess)
    if record.error and not game.lost:
        yield WalkedAction(Action(()), after, after, game.as_guess(()))


def _check(game: Walk, action: Action) -> None:
    for row, col in action.cells:
        if (row, col) not in game.board:
            raise ImpossibleActionError(f"r{row}c{col} is off the board")
        if game.view[row, col] != HIDDEN:
            raise ImpossibleActionError(f"r{row}c{col} is open already")
        if not action.flag and (game.won or game.lost):
            raise ImpossibleActionError(f"r{row}c{col} is opened after the end of the game")
