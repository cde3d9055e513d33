"""Layouts: grids that show every mine, and become a position by a first click."""

import re

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.names import named_clicks
from minesweep.boards.reading.grid import Dialect, Grid
from minesweep.boards.reading.readings import around
from minesweep.boards.reading.symbols import CLUES, HIDDEN_OR_ZERO
from minesweep_engine.game.rules import HIDDEN, Board, Cell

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


def parse_click(click: str | Cell, rows: int, cols: int) -> Cell:
    named = named_clicks(Board(rows, cols, mines=0))
    named["center"] = named["centre"]
    text = click.strip().lower() if isinstance(click, str) else "r{}c{}".format(*[*click, "?", "?"])
    match = re.fullmatch(r"r([0-9]{1,9})c([0-9]{1,9})", text)
    if text not in named and match is None:
        raise InputError(f"cannot read the click {click!r}. Write corner, edge, centre, or r3c5 (from 0).")
    row, col = (int(match[1]), int(match[2])) if match else named[text]
    if row >= rows or col >= cols:
        raise InputError(f"the click r{row}c{col} is off the board. Its last cell is r{rows - 1}c{cols - 1}.")
    return row, col


def view_after(layout: NDArray[np.bool_], click: Cell) -> NDArray[np.int8]:
    if layout[click]:
        raise InputError(f"the click r{click[0]}c{click[1]} hits a mine. Choose another cell with --click.")
    # The engine's flood fill would load Numba, which a refusal should not wait for.
    board, counts = Board(layout.shape[0], layout.shape[1], mines=0), around(layout).tolist()
    opened, pending = {click}, [click]
    while pending:
        row, col = cell = pending.pop()
        if counts[row][col] == 0:
            fresh = set(board.neighbours(cell)) - opened
            opened |= fresh
            pending += fresh
    view = np.full(layout.shape, HIDDEN, np.int8)
    for row, col in opened:
        view[row, col] = counts[row][col]
    return view
