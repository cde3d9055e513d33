"""Open every provably safe cell in a batch of games, so that the player faces only the guesses."""

import numpy as np

from minesweep_engine.game.rules import HIDDEN, NODE_BUDGET, Board, Logic, UnsoundError
from minesweep_engine.inference.count import Count
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.position import MARGIN, Position, cell_at, load_view, reveal
from minesweep_engine.play.batch import Batch, is_over, open_taken, take_up
from minesweep_engine.runtime.jit import entry, kernel
from minesweep_engine.runtime.struct import Int8s, Int32s, Struct


class Assistant(Struct):
    """A workspace for opening proven cells. It keeps nothing between calls, so one serves many games."""

    count: Count
    level: Level
    shown: Int8s  # a view, inside the position's margin
    clicks: Int32s  # those made in the last game
    clicks_made: int

    def __init__(self, board: Board, logic: Logic) -> None:
        super().__init__()
        position = Position(board.rows, board.cols, board.mines)
        self.count, self.level = Count(position, NODE_BUDGET), Level[logic.name]
        self.shown, self.clicks = np.full(position.size, HIDDEN, np.int8), np.zeros(board.cells, np.int32)

    def open_proven(self, batch: Batch) -> None:
        if not assist_all(self, batch):
            raise UnsoundError("a cell that was proven safe held a mine")


@kernel
def assist_game(assistant: Assistant, batch: Batch, game: int) -> bool:
    position, start = assistant.count.position, game * batch.cells
    for row in range(position.rows):
        for col in range(position.cols):
            assistant.shown[cell_at(position, row, col)] = batch.views[start + row * position.cols + col]
    load_view(position, assistant.shown)
    take_up(batch, game)
    revealed = 0
    while not is_over(batch, game) and deduce(assistant.count, assistant.level):
        for place in range(revealed, position.safe_count):
            safe = position.safe[place]
            row, col = safe // position.stride - MARGIN, safe % position.stride - MARGIN
            cell = row * position.cols + col
            if batch.views[start + cell] == HIDDEN:
                assistant.clicks[assistant.clicks_made] = cell
                assistant.clicks_made += 1
                if not open_taken(batch, game, row, col):
                    return False
            reveal(position, safe, batch.views[start + cell])
        revealed = position.safe_count
    return not position.contradicted


@entry
def assist_all(assistant: Assistant, batch: Batch) -> bool:
    """Open all that the logic proves in each unfinished game, and return whether every proof held."""
    for game in range(batch.games):
        assistant.clicks_made = 0
        if not is_over(batch, game) and not assist_game(assistant, batch, game):
            return False
    return True
