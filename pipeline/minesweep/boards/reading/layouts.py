"""Layouts: grids that show every mine."""

import numpy as np

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Grid, Header, Mask, around, grid_of
from minesweep.boards.reading.symbols import CLUES, HIDDEN_OR_ZERO, UNSEEN_MINE

_USUAL_MINES = ("*", "-1", "💣", "9", "true")
_EMPTY = {*HIDDEN_OR_ZERO, "false"}
_ADVICE = "A first click needs a layout, with * for each mine and . elsewhere; a position takes none."


def layout_grid(layout: Mask, header: Header, *notes: str) -> Grid:
    return grid_of(np.where(layout, "*", "."), header._replace(dialect="layout"), *notes)


def layout_of(grid: Grid) -> Mask:
    """The mines of `grid`. Any numbers in it must agree with them."""
    used = grid.symbols.keys()
    if used <= {"0", "1"}:
        return grid.where({"1"})
    mines = {next((symbol for symbol in (*_USUAL_MINES, "m", "x") if symbol in used), "m"), UNSEEN_MINE}
    allowed = mines | CLUES | _EMPTY | ({"h"} if "m" in mines and mines & used else set())
    if symbol := next((symbol for symbol in used if symbol not in allowed), None):
        place = grid.locate(grid.where({symbol}))
        raise InputError(f"{place}: a layout cannot hold {grid.spell(symbol)}. {_ADVICE}")
    layout = grid.where(mines)
    counts = around(layout)
    for clue in sorted(used & CLUES) if used - mines != {"0"} else ():  # lone zeros only mean "no mine"
        if (wrong := grid.where({clue}) & (counts != int(clue))).any():
            raise InputError(
                f"{grid.locate(wrong)} shows {clue}, but the layout has {counts[wrong][0]} around it. "
                + _ADVICE
            )
    return layout


def mine_symbol(grid: Grid, mines: int | None = None) -> str | None:
    """The symbol for a mine, if `grid` could be a whole layout with that many of them."""
    mine = next((symbol for symbol in _USUAL_MINES if symbol in grid.symbols), None)
    if mine is None or grid.header.dialect:
        return None
    try:
        layout = layout_of(grid)
    except InputError:
        return None
    # Beside numbers, a symbol for an empty cell can only be a zero.
    if grid.symbols.keys() & CLUES and around(layout)[grid.where(_EMPTY)].any():
        return None
    return mine if mines in (None, layout.sum()) else None
