"""`Grid`, which every format's reader returns: rows of symbols that have not been given a meaning yet.

Its `Header` holds what the source says of the board's size, mines and first click.
"""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.boards.names import cell_name
from minesweep.boards.reading.symbols import UNSEEN_MINE, canonical
from minesweep_engine.game.rules import MAX_SIDE, Cell

Mask = NDArray[np.bool_]


class MineCount(NamedTuple):
    mines: int
    place: str
    left: bool = False  # the game's counter: the total less the flags


class Header(NamedTuple):
    dialect: Literal["mine", "board", "hyperskill", "layout"] | None = None  # fixes what some symbols mean
    size: tuple[int, int] | None = None  # rows and columns
    size_place: str = "the header"
    counts: tuple[MineCount, ...] = ()
    click: Cell | None = None


class Row(NamedTuple):
    place: str  # "line 4"
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """A source, cut into cells. Only a grid without a `fault` is a rectangle."""

    rows: Sequence[Row]
    header: Header
    notes: tuple[str, ...] = ()
    blanks_can_hide: bool = True  # whether blanks may be hidden cells: False if their number is unclear
    by_alignment: bool = False  # its blanks are spaces, cut into cells by their columns

    def checked(self) -> Self:
        """Return this grid, or raise `InputError` if it has a `fault`."""
        if self.fault:
            raise InputError(self.fault)
        return self

    @cached_property
    def fault(self) -> str | None:
        width, size = usual_width(self.rows), self.header.size
        if not width:
            return "found no board. Write one row a line, with 0 to 8 for revealed cells and H for hidden."
        if size and len(self.rows) == size[0] and any(len(row.cells) == size[1] for row in self.rows):
            width = size[1]
        for place, cells in self.rows:
            if " " in cells:
                return f"{place} has a gap. Write 0 to 8 for each revealed cell and H for each hidden one."
            if len(cells) != width:
                return (
                    f"{place} has {plural(len(cells), 'cell')}, but the board is {width} wide. Write a "
                    "symbol for every cell; if that line is no row, remove it."
                )
        # People write both 30x16 and 16x30, and the rows themselves say which was meant.
        if size and sorted(size) != sorted(self.shape):
            return (
                f"{self.header.size_place} says the board is {size[1]} wide and {size[0]} high, but it is "
                f"{width} wide and {len(self.rows)} high. Correct the header or the rows."
            )
        return _size_fault(*self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].cells)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Map each cell as it was written to its canonical symbol, in reading order."""
        written = dict.fromkeys(cell for row in self.rows for cell in row.cells)
        spellings = {cell: canonical(cell) for cell in written}
        if "m" in written and (self.header.dialect == "mine" or "h" in written or "M" in written):
            spellings["m"] = UNSEEN_MINE
        return spellings

    @cached_property
    def symbols(self) -> dict[str, None]:
        """List the symbols in use, in reading order."""
        return dict.fromkeys(self.spellings.values())

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """Return an array that holds, for each cell, the index of its symbol in `symbols`."""
        index = {symbol: code for code, symbol in enumerate(self.symbols)}
        return np.array([[index[self.spellings[cell]] for cell in row.cells] for row in self.rows])

    def where(self, symbols: Container[str]) -> Mask:
        return np.asarray(np.array([symbol in symbols for symbol in self.symbols])[self.codes])

    def locate(self, mask: Mask) -> str:
        """Name the line and the cell where `mask` is first true, for a message."""
        row, col = np.argwhere(mask)[0]
        return f"{self.rows[row].place}, cell {cell_name((row, col))}"

    def spell(self, symbol: str) -> str:
        """Quote `symbol` as the user wrote it, for a message."""
        written = next(cell for cell, meant in self.spellings.items() if meant == symbol)
        return repr(written[:20]) if written else "an empty cell"


def grid_of(cells: NDArray[np.str_], header: Header, *notes: str) -> Grid:
    return Grid([Row(f"row {r}", row) for r, row in enumerate(cells.tolist())], header, notes)


def around(mask: Mask) -> NDArray[np.int8]:
    """Count how many of each cell's neighbours are in `mask`."""
    rows, cols = mask.shape
    padded = np.pad(mask, 1).astype(np.int8)
    block = np.sum([padded[r : r + rows, c : c + cols] for r in range(3) for c in range(3)], 0, np.int8)
    return np.asarray(block - mask, np.int8)


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0


def check_sides(rows: int, cols: int) -> None:
    if fault := _size_fault(rows, cols):
        raise InputError(fault)


def _size_fault(rows: int, cols: int) -> str | None:
    if 0 < rows <= MAX_SIDE and 0 < cols <= MAX_SIDE:
        return None
    limit = f"past the limit of {MAX_SIDE}x{MAX_SIDE}. Give a smaller one" if rows and cols else "so is empty"
    return f"the board is {cols} wide and {rows} high, {limit}."
