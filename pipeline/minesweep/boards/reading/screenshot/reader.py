"""Read the one board in a picture, or say why that cannot be done."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from minesweep.base.errors import InputError
from minesweep.boards.names import usual_mines
from minesweep.boards.reading.grid import Mask, check_sides
from minesweep.boards.reading.screenshot.cells import HIDDEN, ZERO, Cells
from minesweep.boards.reading.screenshot.locating import Box, Lattice, find_lattices
from minesweep.boards.reading.screenshot.networks import SYMBOLS
from minesweep.boards.reading.screenshot.pictures import open_picture
from minesweep.boards.reading.screenshot.settling import Symbols, possible_openings, settle
from minesweep_engine.game.rules import Cell

_FEWEST_CELLS = 16
_EDGES: dict[str, int | tuple[slice, int]] = {
    "left": (slice(None), 0),
    "top": 0,
    "right": (slice(None), -1),
    "bottom": -1,
}


@dataclass(frozen=True)
class Screenshot:
    """The board that a picture shows, and where it lies."""

    rows: tuple[str, ...]  # 0 to 8, F for a flag, and H for any other hidden cell or a shown mine
    box: Box  # in pixels of the upright picture
    size: tuple[int, int]  # that picture's width and height
    doubtful: tuple[Cell, ...]  # `rows` has only the likeliest symbol for these
    notes: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    @property
    def usual_mines(self) -> int | None:
        return usual_mines(len(self.rows), len(self.rows[0]))


class _Found(NamedTuple):
    lattice: Lattice
    rows: tuple[str, ...]
    doubtful: Mask
    broken: Mask


def read_screenshot(data: bytes) -> Screenshot:
    """Read the board in a PNG, JPEG, WebP, GIF or BMP. Doubtful cells are listed, and raise no error."""
    picture = open_picture(data)
    found = [_read(picture, lattice) for lattice in find_lattices(picture)]
    lattice, rows, doubtful, broken = _only_board(found)
    # A board that is cut between two cells looks whole, but its last clues may lack their mines.
    if cut := lattice.cut_sides or [side for side in lattice.bare_sides if broken[_EDGES[side]].any()]:
        raise InputError(
            f"the board runs off the {cut[0]} edge of the picture. Take one that shows all of it."
        )
    notes = []
    if lattice.vague_sides:
        notes.append(f"The board's {lattice.vague_sides[0]} edge is unclear, so check its size.")
    if lattice.bare_sides:
        notes.append("The board reaches the picture's edge, and was taken to end there.")
    if any("*" in row for row in rows):
        notes.append("The mines that the picture shows count as hidden cells.")
    cells = tuple((row, col) for row, col in np.argwhere(doubtful).tolist())
    return Screenshot(
        tuple(row.replace("*", "H") for row in rows), lattice.box, picture.size, cells, tuple(notes)
    )


def _read(picture: Image.Image, lattice: Lattice) -> _Found:
    check_sides(*lattice.inside.shape)
    cells = Cells(picture, lattice)
    symbols, doubtful, broken = settle(cells.looks())
    if doubtful.any():  # the cells that are settled show what the others should look like
        examples = (symbols < HIDDEN) & ~doubtful, (symbols == HIDDEN) & ~doubtful
        symbols, doubtful, broken = settle(cells.looks(examples))
    _open_zeros(cells, symbols, doubtful)
    doubtful |= cells.strays(symbols == HIDDEN, symbols < HIDDEN)  # an odd digit can pass for a question mark
    for side, line in _EDGES.items():
        # Zeros can lie unseen past a side only if it has no closed cell, since a zero opens its neighbours.
        is_open = (symbols[line] < HIDDEN).all() and side not in lattice.bare_sides
        if cells.is_margin(line) or (is_open and cells.could_go_on(side, symbols == ZERO)):
            lattice.vague_sides.append(side)
    for side in lattice.vague_sides:
        doubtful[_EDGES[side]] = True
    return _Found(lattice, tuple("".join(SYMBOLS[at] for at in row) for row in symbols), doubtful, broken)


def _open_zeros(cells: Cells, symbols: Symbols, doubtful: Mask) -> None:
    """Turn into zeros, in place, each hidden area that fits as zeros and resembles no other closed cell."""
    if areas := list(possible_openings(symbols)):
        in_an_area = np.any(areas, 0)
        unlike_closed = cells.unlike((symbols >= HIDDEN) & ~in_an_area)
        unlike_opened = cells.unlike(symbols < HIDDEN)
        for area in areas:
            if unlike_closed[area].mean() > 0.5:
                symbols[area] = ZERO
                # A third look may also be a highlight on hidden cells.
                doubtful[area] |= unlike_opened[area].mean() > 0.5
        if not (symbols == ZERO).any():  # then nothing shows how a zero differs from a hidden cell
            doubtful |= in_an_area


def _only_board(found: list[_Found]) -> _Found:
    boards = [each for each in found if each.doubtful.mean() < 0.5 and each.doubtful.size >= _FEWEST_CELLS]
    if not boards:
        raise InputError(
            "found no board in the picture. Give a screenshot that shows the whole board, with square cells "
            "at least 12 pixels wide."
        )
    # A keyboard or a calendar is a grid too, so a second one counts only if it reads well as a board.
    if rivals := [each for each in boards[1:] if each.doubtful.mean() < 0.1]:
        sizes = " and ".join(f"{len(each.rows[0])}x{len(each.rows)}" for each in (boards[0], rivals[0]))
        raise InputError(f"the picture holds two boards, of {sizes} cells. Crop it to one.")
    is_off = boards[0].lattice.inside < 0
    if any((is_off.mean(axis)[1:-1] > 0.5).any() for axis in (0, 1)):
        raise InputError("the picture holds two boards, or something lies across one. Take it again.")
    return boards[0]
