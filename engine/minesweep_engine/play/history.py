"""A played game, gone through again to find the least logic that proved a safe cell before each click.

Each level of logic has a position of its own, which is shown every cell that opens. Showing more never
undoes a proof, so each level carries on from where it stopped. Memory is linear in the cells: any earlier
view follows from the last one and the click that opened each cell.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minesweep_engine.game.rules import HIDDEN, NODE_BUDGET, Board
from minesweep_engine.inference.count import Count
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.local_logic import apply_one_pair, apply_single_clues
from minesweep_engine.inference.position import UNKNOWN, Position, cell_at, close_board, reveal, settle
from minesweep_engine.play.batch import Batch, open_taken, take_up
from minesweep_engine.runtime.jit import entry, kernel
from minesweep_engine.runtime.struct import Int32s, Struct

NO_PROOF = len(Level)


class History(Struct):
    batch: Batch  # of one game
    single: Position
    subset: Position
    exact: Count
    clicks: Int32s  # cells in reading order
    moves: int
    opened_by: Int32s  # per cell: how many moves it took to open it
    # One entry per move, as things stood before it
    levels: Int32s  # a `Level`, or NO_PROOF
    revealed: Int32s

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.batch = Batch(board, 1)
        self.single, self.subset, exact = (Position(board.rows, board.cols, board.mines) for _ in Level)
        self.exact = Count(exact, NODE_BUDGET)
        self.opened_by, self.levels, self.revealed = np.zeros((3, board.cells), np.int32)

    def retrace(self, layout: NDArray[np.bool_], clicks: ArrayLike) -> None:
        batch, self.clicks = self.batch, np.asarray(clicks, np.int32)
        batch.layouts[0], batch.views[0], batch.opened[0] = batch.field.pack(layout), HIDDEN, 0
        self.moves = self.clicks.size
        retrace_clicks(self)

    def view_before(self, move: int) -> NDArray[np.int8]:
        last = self.batch.views[0]
        return np.where(self.opened_by.reshape(last.shape) <= move, last, HIDDEN)


@kernel
def _show(position: Position, cell: int, number: int) -> None:
    if position.words[cell] & UNKNOWN:
        settle(position, cell, False)
    reveal(position, cell, number)


@kernel
def _least_logic(history: History) -> int:
    """Return the weakest `Level` that proves some hidden cell safe, or `NO_PROOF`.

    A position's `safe_count` includes the open cells, so a proof shows as a count above theirs.
    """
    opened, subset = history.batch.opened[0], history.subset
    apply_single_clues(history.single)
    if history.single.safe_count > opened:
        return Level.SINGLE.value
    apply_single_clues(subset)
    while subset.safe_count == opened and apply_one_pair(subset, True):
        apply_single_clues(subset)
    if subset.safe_count > opened:
        return Level.SUBSET.value
    if history.exact.position.safe_count > opened or deduce(history.exact, Level.EXACT):
        return Level.EXACT.value
    return NO_PROOF


@entry
def retrace_clicks(history: History) -> None:
    batch, cols = history.batch, history.single.cols
    close_board(history.single)
    close_board(history.subset)
    close_board(history.exact.position)
    take_up(batch, 0)
    for move in range(history.moves):
        click = history.clicks[move]
        history.levels[move], history.revealed[move] = _least_logic(history), batch.opened[0]
        for fresh in range(open_taken(batch, 0, click // cols, click % cols)):
            cell = batch.fresh[fresh]
            history.opened_by[cell] = move + 1
            inside, number = cell_at(history.single, cell // cols, cell % cols), batch.views[cell]
            _show(history.single, inside, number)
            _show(history.subset, inside, number)
            _show(history.exact.position, inside, number)
