"""An input error that names the cells at fault."""

from collections.abc import Iterable

from minesweep.base.errors import InputError
from minesweep_engine.game.rules import Cell


class BoardError(InputError):
    """Bad input that particular `cells` are to blame for, such as clues that contradict each other."""

    def __init__(self, message: str, cells: Iterable[Cell] = ()) -> None:
        super().__init__(message)
        self.cells = [(int(row), int(col)) for row, col in cells]
