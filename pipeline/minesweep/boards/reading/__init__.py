"""Views and layouts from whatever holds them: text, bytes, a file, an array or a row of a table."""

from minesweep.boards.reading.puzzles import read_layout, read_puzzle, read_view

__all__ = ["read_layout", "read_puzzle", "read_view"]
