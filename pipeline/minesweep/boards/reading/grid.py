"""What every reader produces: rows of symbols that have no meaning yet, and what the file says of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.boards.reading.symbols import canonical
from minesweep_engine.game.rules import MAX_SIDE, Cell


class Dialect(Enum):
    """A file that names its format fixes what some symbols mean."""

    PLAIN = auto()
    MINE = auto()  # JSMinesweeper and the Java programs
    COACH = auto()  # a .mine that also holds the mines that the player cannot see
    BOARD = auto()  # ms_toollib
    LAYOUT = auto()  # known to show every mine


class Count(NamedTuple):
    mines: int
    place: str
    left: bool = False  # the game's counter: the total less the flags


class Size(NamedTuple):
    rows: int
    cols: int
    place: str


@dataclass(frozen=True)
class Header:
    dialect: Dialect = Dialect.PLAIN
    size: Size | None = None
    counts: tuple[Count, ...] = ()
    click: Cell | None = None


class Row(NamedTuple):
    place: str  # "line 4"
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """A rectangle of symbols. Making one refuses a ragged, oversized or miscounted board."""

    rows: Sequence[Row]
    header: Header
    notes: tuple[str, ...] = ()
    fallback: bool = False  # counts only if no other way to cut up the text fits

    def __post_init__(self) -> None:
        width = usual_width(self.rows)
        if not width:
            raise InputError(
                "found no board. Write one row a line, with 0 to 8 for revealed cells and H for hidden ones."
            )
        check_sides(len(self.rows), width)
        size = self.header.size
        if size and any(len(row.cells) == size.cols for row in self.rows) and len(self.rows) == size.rows:
            width = size.cols
        for place, cells in self.rows:
            if len(cells) != width:
                raise InputError(
                    f"{place} has {plural(len(cells), 'cell')}, but the board is {width} wide. Make the rows "
                    "equally long; if that line is no row, remove it."
                )
        # People write both 30x16 and 16x30, and the rows themselves say which was meant.
        if size and sorted(size[:2]) != sorted(self.shape):
            raise InputError(
                f"{size.place} says the board is {size.cols} wide and {size.rows} high, but it is {width} "
                f"wide and {len(self.rows)} high. Correct the header or the rows."
            )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].cells)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each cell as it was written, in reading order, with its canonical symbol."""
        written = dict.fromkeys(cell for row in self.rows for cell in row.cells)
        return {cell: canonical(cell) for cell in written}

    @cached_property
    def symbols(self) -> NDArray[np.object_]:
        return np.array([[self.spellings[cell] for cell in row.cells] for row in self.rows], object)

    def locate(self, symbol: str) -> str:
        """Where `symbol` first stands."""
        row, col = np.argwhere(self.symbols == symbol)[0]
        return f"{self.rows[row].place}, cell r{row}c{col}"

    def spell(self, symbol: str) -> str:
        """`symbol` as the user wrote it, quoted for a message."""
        written = next(cell for cell, meant in self.spellings.items() if meant == symbol)
        return repr(written[:20]) if written else "an empty cell"


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0] if rows else 0


def check_sides(rows: int, cols: int) -> None:
    if max(rows, cols) > MAX_SIDE:
        raise InputError(
            f"the board is {cols} wide and {rows} high, past the limit of {MAX_SIDE}x{MAX_SIDE}. "
            "Give a smaller one."
        )
