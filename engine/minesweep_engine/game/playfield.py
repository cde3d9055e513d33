"""A known layout whose cells are opened a click at a time."""

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.minefield import Minefield, close_all, open_cell, three_bv
from minesweep_engine.game.rules import HIDDEN, Board, Cell


class Playfield:
    def __init__(self, mines: NDArray[np.bool_]) -> None:
        rows, cols = mines.shape
        self._board, self._mines = Board(rows, cols, int(mines.sum())), mines.copy()
        field = self._field = Minefield(rows, cols)
        field.mines = field.pack(mines)
        close_all(field)
        padded = np.zeros((rows + 2, cols + 2), np.int8)
        padded[1:-1, 1:-1] = mines
        columns = padded[:-2] + padded[1:-1] + padded[2:]
        self._numbers = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
        self._words, self._first, self._width = field.opened, field.first, field.width
        self._opened, self.lost = 0, False

    @property
    def view(self) -> NDArray[np.int8]:
        return np.where(self._field.unpack(self._words), self._numbers, HIDDEN)

    @property
    def won(self) -> bool:
        return self._opened == self._board.cells - self._board.mines and not self.lost

    @property
    def three_bv(self) -> int:
        field = Minefield(*self._mines.shape)  # counting 3BV opens every cell, so use a separate minefield
        field.mines = self._field.mines
        return three_bv(field)

    def is_hidden(self, cell: Cell) -> bool:
        row, col = int(cell[0]), int(cell[1])
        word = self._first + row * self._width + col // 64
        return cell in self._board and not self._words.item(word) >> col % 64 & 1

    def open(self, cell: Cell) -> int:
        """Click a hidden cell, and return how many cells open: 0 for a mine, which ends the game."""
        if not self.is_hidden(cell):
            raise ValueError(f"r{cell[0]}c{cell[1]} is not a hidden cell of this board")
        if self._mines[cell]:
            self.lost = True
            return 0
        before, self._opened = self._opened, open_cell(self._field, int(cell[0]), int(cell[1]))
        return self._opened - before
