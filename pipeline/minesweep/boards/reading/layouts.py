"""Layouts: grids that show every mine."""

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Dialect, Grid
from minesweep.boards.reading.meanings import around
from minesweep.boards.reading.symbols import CLUES, HIDDEN_OR_ZERO

_USUAL_MINES = ("*", "-1", "💣", "9")
_MINES = (*_USUAL_MINES, "m", "x", "true")
_EMPTY = {*HIDDEN_OR_ZERO, "h", "false"}


def layout_of(grid: Grid) -> NDArray[np.bool_]:
    """The mines of `grid`. Any numbers in it must agree with them."""
    used = dict.fromkeys(grid.spellings.values())
    if used.keys() <= {"0", "1"}:
        return np.asarray(grid.symbols == "1")
    mine = next((symbol for symbol in _MINES if symbol in used), "*")
    advice = "A first click needs a layout, with * for each mine and . elsewhere; a position takes none."
    for symbol in used:
        if symbol not in {mine, *CLUES, *_EMPTY} or (symbol == "h" and "m" not in used):
            raise InputError(f"{grid.locate(symbol)}: a layout cannot hold {grid.spell(symbol)}. {advice}")
    layout = np.asarray(grid.symbols == mine)
    counts = around(layout)
    if used.keys() == {mine, "0"}:  # the zeros only stand for "no mine"
        return layout
    for row, col in np.argwhere(np.isin(grid.symbols, list(CLUES)) & (grid.symbols != counts.astype(str)))[
        :1
    ]:
        raise InputError(
            f"{grid.rows[row].place}: r{row}c{col} shows {grid.symbols[row, col]}, but the layout has "
            f"{counts[row, col]} around it. {advice}"
        )
    return layout


def may_be_layout(grid: Grid, mines: int | None) -> str | None:
    """The symbol for a mine, if `grid` could be a whole layout with that many of them."""
    used = set(grid.spellings.values())
    mine = next((symbol for symbol in (*_USUAL_MINES, "true") if symbol in used), None)
    if mine is None or grid.header.dialect != Dialect.PLAIN:
        return None
    try:
        layout = layout_of(grid)
    except InputError:
        return None
    # Beside numbers, a symbol for an empty cell can only be a zero.
    if used & CLUES and around(layout)[np.isin(grid.symbols, list(_EMPTY))].any():
        return None
    return mine if mines in (None, layout.sum()) else None
