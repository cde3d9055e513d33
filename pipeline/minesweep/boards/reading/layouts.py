"""Layouts: grids that show every mine."""

import numpy as np

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Grid, Header, Mask, around, grid_of
from minesweep.boards.reading.symbols import BLANK, CLUES, HIDDEN_OR_ZERO, UNSEEN_MINE

_USUAL_MINES = ("*", "-1", "💣", "9", "true")
_EMPTY = {*HIDDEN_OR_ZERO, "false"}
_ADVICE = "A first click needs a layout, with * for each mine and . elsewhere; a position takes none."


def layout_grid(layout: Mask, header: Header, *notes: str) -> Grid:
    return grid_of(np.where(layout, "*", "."), header._replace(dialect="layout"), *notes)


def layout_of(grid: Grid) -> Mask:
    """Return the mask of the mines in `grid`. Raise `InputError` if a symbol or a clue does not fit it."""
    used = grid.symbols.keys()
    if used <= {"0", "1"}:
        return grid.where({"1"})
    mines = {next((symbol for symbol in (*_USUAL_MINES, "m", "x", "#") if symbol in used), "m"), UNSEEN_MINE}
    allowed = mines | CLUES | _EMPTY | ({"h"} if "m" in mines and mines & used else set())
    if symbol := next((symbol for symbol in used if symbol not in allowed), None):
        place = grid.locate(grid.where({symbol}))
        raise InputError(f"{place}: a layout cannot hold {grid.spell(symbol)}. {_ADVICE}")
    if grid.by_alignment and BLANK in used:
        raise InputError(
            "the spaces do not show where this layout's empty cells are. Write . for each empty cell, or "
            "give only its rows of spaces and *, all of one length."
        )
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
    """Return the symbol that marks mines if `grid` could be a whole layout, and otherwise None.

    If `mines` is given, the layout must have that many.
    """
    symbols = _USUAL_MINES if grid.symbols.keys() & CLUES else (*_USUAL_MINES, "#")
    mine = next((symbol for symbol in symbols if symbol in grid.symbols), None)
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


def is_also_a_view(grid: Grid) -> bool:
    """Tell whether a grid that could be a layout is also a won game, or one not yet begun."""
    used = grid.symbols.keys()
    return bool(used & CLUES - {"0"}) or used in ({"-1"}, {"9"}, {"#"}, {"#", BLANK})
