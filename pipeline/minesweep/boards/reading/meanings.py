"""What the symbols of a grid can mean.

One symbol means hidden. Choosing it settles the rest: a `.` that is not hidden is a zero, and an `x`
or a `-1` that is not hidden is a mine that somebody marked. Each choice is one reading.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Dialect, Grid
from minesweep.boards.reading.symbols import (
    ALWAYS_HIDDEN,
    BLANK,
    CLUES,
    FLAGS,
    HIDDEN_OR_MINE,
    HIDDEN_OR_ZERO,
    MARKS,
)
from minesweep_engine.game.rules import HIDDEN


class Meaning(StrEnum):
    HIDDEN = "hidden"
    ZERO = "a zero"
    FLAG = "a flag"
    MINE = "a known mine, checked like a flag"
    MARK = "a mark on a hidden cell"


_IN_BOARD_FILES = {"?": Meaning.MARK, "x": Meaning.MINE, "@": Meaning.MINE, "#": Meaning.FLAG}


def around(mask: NDArray[np.bool_]) -> NDArray[np.int8]:
    """How many of each cell's neighbours are in `mask`."""
    rows, cols = mask.shape
    padded = np.pad(mask, 1).astype(np.int8)
    block = np.sum([padded[r : r + rows, c : c + cols] for r in range(3) for c in range(3)], 0, np.int8)
    return np.asarray(block - mask, np.int8)


@dataclass(frozen=True)
class Reading:
    grid: Grid
    meanings: dict[str, Meaning]  # of every symbol in the grid but the clues
    hidden: str | None  # the symbol that was chosen to mean hidden, if there was a choice

    def cells(self, *meanings: Meaning) -> NDArray[np.bool_]:
        return np.isin(self.grid.symbols, [s for s, meaning in self.meanings.items() if meaning in meanings])

    @cached_property
    def view(self) -> NDArray[np.int8]:
        values = {clue: int(clue) for clue in CLUES}
        values |= {s: 0 if meaning == Meaning.ZERO else HIDDEN for s, meaning in self.meanings.items()}
        return np.array([[values[symbol] for symbol in row] for row in self.grid.symbols.tolist()], np.int8)

    @cached_property
    def flags(self) -> NDArray[np.bool_]:
        flags = self.cells(Meaning.FLAG, Meaning.MINE)
        # Minesweeper Coach writes M for a flag, and m for a mine that the player cannot see.
        if self.grid.header.dialect == Dialect.COACH or {"m", "M"} <= self.grid.spellings.keys():
            flags &= np.array([[cell != "m" for cell in row.cells] for row in self.grid.rows])
        return flags

    @property
    def spare_symbols(self) -> int:
        """How many symbols this reading needs beyond one for a zero and one for a mine."""
        meanings = list(self.meanings.values())
        zeros = meanings.count(Meaning.ZERO) + ("0" in self.grid.spellings.values())
        return max(zeros - 1, 0) + max(meanings.count(Meaning.FLAG) + meanings.count(Meaning.MINE) - 1, 0)

    @cached_property
    def unopened_zeros(self) -> NDArray[np.bool_]:
        """Cells read as zeros that have a hidden neighbour, which a game would have opened."""
        return self.cells(Meaning.ZERO) & (around(self.cells(Meaning.HIDDEN)) > 0)

    def surplus_mines(self, mines: int) -> int:
        """By how much the cells read as known mines overfill the clues and the mine count."""
        known = self.cells(Meaning.MINE)
        overfull = (self.view != HIDDEN) & (around(known) > self.view)
        return int(overfull.sum()) + max(int(known.sum()) - mines, 0)

    def describe(self) -> str:
        said = (f"{self.grid.spell(symbol)} as {meaning}" for symbol, meaning in self.meanings.items())
        return ", ".join(said) or "no cell as hidden"


def readings(grid: Grid, hidden: str | None) -> list[Reading]:
    """The readings of `grid`, the most usual first. `hidden` is the user's word on the hidden symbol."""
    used = [symbol for symbol in dict.fromkeys(grid.spellings.values()) if symbol not in CLUES - {hidden}]
    found, unknown = [], []
    for choice in [hidden] if hidden is not None else _hidden_choices(grid, used):
        meanings = {symbol: _meaning(symbol, choice, grid.header.dialect) for symbol in used}
        unknown.append([symbol for symbol, meaning in meanings.items() if meaning is None])
        if not unknown[-1]:
            found.append(Reading(grid, {s: meaning for s, meaning in meanings.items() if meaning}, choice))
    if not found:
        symbol = min(unknown, key=len)[0]
        raise InputError(
            f"{grid.locate(symbol)}: unknown symbol {grid.spell(symbol)}. Write 0 to 8 for a revealed cell, "
            "H for a hidden one and F for a flag, or name your symbol for hidden with --hidden."
        )
    return found


def _hidden_choices(grid: Grid, used: list[str]) -> list[str | None]:
    if grid.header.dialect == Dialect.BOARD:
        return ["⬜"]
    if ALWAYS_HIDDEN.intersection(used):
        return [None]
    usually_hidden = [symbol for symbol in HIDDEN_OR_MINE if symbol in used and symbol not in ("9", "*")]
    choices: list[str | None] = [*usually_hidden, *(symbol for symbol in HIDDEN_OR_ZERO if symbol in used)]
    if not usually_hidden:
        # Beside another symbol, a 9 is more likely a slip than a hidden cell.
        choices += ["9"] if used == ["9"] else ["*", None] if "*" in used else [None]
    return choices


def _meaning(symbol: str, hidden: str | None, dialect: Dialect) -> Meaning | None:
    if symbol == hidden or symbol in ALWAYS_HIDDEN:
        return Meaning.HIDDEN
    if dialect == Dialect.BOARD and symbol in _IN_BOARD_FILES:
        return _IN_BOARD_FILES[symbol]
    if symbol in FLAGS:
        return Meaning.FLAG
    if symbol in MARKS:
        return Meaning.MARK
    if symbol == "?":
        is_mine = dialect == Dialect.MINE or hidden in HIDDEN_OR_ZERO
        return Meaning.MINE if is_mine else Meaning.MARK
    if symbol in ("x", "-1", "*"):
        return Meaning.MINE
    return Meaning.ZERO if symbol in HIDDEN_OR_ZERO else None


def option_for(symbol: str | None) -> str:
    """The option that makes `symbol` the hidden one, quoted for a shell."""
    name = "blank" if symbol == BLANK else symbol or "H"
    return f"--hidden={name}" if name.isalnum() or name in ("-1", ".", "_") else f"--hidden='{name}'"
