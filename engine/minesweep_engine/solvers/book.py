"""The opening book: guesses, found beforehand by deep search, for the commonest early positions."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from minesweep_engine.inference.position import CLUE, UNKNOWN, Position, cell_at, owed
from minesweep_engine.runtime.bits import shift_down
from minesweep_engine.runtime.jit import entry, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct

_MOST_DECIDED = 24  # cells that are open or known mines; a position with more hardly ever comes up twice


class Book(Struct):
    size: int
    keys: Int64s  # rising
    moves: Int32s  # pairs: row and column

    def __init__(self, entries: dict[str, list[int]]) -> None:
        super().__init__()
        keys = sorted(entries)  # hexadecimal, and all of one length
        self.size, self.keys = len(keys), np.array([int(key, 16) for key in keys], np.int64)
        self.moves = np.array([entries[key] for key in keys], np.int32)


@cache
def read_book(file: Path | None) -> Book:
    return Book(json.loads(file.read_text()) if file else {})


@entry
def book_key(position: Position) -> int:
    """Hash a position in which nothing more can be proven. Return 0 once the opening is over."""
    if position.rows * position.cols - position.unknown_cells > _MOST_DECIDED:
        return 0
    key = random_word(position.rows << 8 | position.cols, position.mines)
    for row in range(position.rows):
        for col in range(position.cols):
            word = position.words[cell_at(position, row, col)]
            if not word & UNKNOWN:
                key ^= random_word(row << 8 | col, owed(word) if word & CLUE else 9)
    return shift_down(key, 1)


@kernel
def look_up(book: Book, position: Position) -> int:
    """Find the book's guess for a position. Return 0 if the book lacks the position."""
    key, low, high = book_key(position) if book.size else 0, 0, book.size
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if book.keys[middle] <= key else (low, middle)
    found = key != 0 and book.keys[low] == key
    return cell_at(position, book.moves[2 * low], book.moves[2 * low + 1]) if found else 0
