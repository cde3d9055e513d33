"""The requests of the Play screen.

The server keeps no game, so a restart loses none. The page holds the view and a seed, and each request deals
the mines again from that seed. The page gets the mines only when the game is over.
"""

import secrets
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from minesweep.base.errors import InputError
from minesweep.boards.names import click_cell
from minesweep.boards.text import layout_rows, view_rows
from minesweep.play.game import Game, dealt_game
from minesweep.web.bodies import Body, ViewRows, view_of
from minesweep_engine.game.rules import HIDDEN, Board, Cell, Convention, Deal, Logic, most_mines

# In the engine's steps: a fraction of a second for a uniform board, and then some seconds for a repaired one.
_UNIFORM_STEPS, _REPAIR_STEPS = 10**8, 3 * 10**9
_SEED_DIGITS = 15  # hexadecimal, as text, because JavaScript would round so large a number


class DealBody(Body):
    mines: NonNegativeInt
    click: Cell
    convention: Convention = Convention.OPENING
    no_guess: bool = False
    seed: Annotated[str, Field(pattern=f"^[0-9a-f]{{{_SEED_DIGITS}}}$")] | None = None  # None for a new game


class Clicks(Body):
    deal: DealBody
    rows: ViewRows
    cells: list[Cell] = Field(max_length=8)  # several for a chord


def open_cells(clicks: Clicks) -> dict[str, Any]:
    """Open cells of a game, and return its seed, its new view and, if that ended it, how it ended."""
    seed = clicks.deal.seed or secrets.token_hex(_SEED_DIGITS)[:_SEED_DIGITS]
    view = view_of(clicks.rows)
    layout = _layout(_deal(clicks.deal, view.shape, int(seed, 16)), clicks.deal.no_guess)
    cells = [click_cell(cell, *layout.shape) for cell in clicks.cells]
    for cell in cells:  # what a click uncovers does not depend on the clicks before it
        view = np.maximum(view, Game(layout, cell).view)
    lost = any(layout[cell] for cell in cells)
    ending = None
    if lost or np.array_equal(view == HIDDEN, layout):
        three_bv = Game(layout, clicks.deal.click).three_bv
        ending = {"won": not lost, "three_bv": three_bv, "layout": layout_rows(layout)}
    return {"seed": seed, "view": view_rows(view), "ending": ending}


def _deal(asked: DealBody, shape: tuple[int, ...], seed: int) -> Deal:
    rows, cols = shape
    click, convention = click_cell(asked.click, rows, cols), asked.convention
    if asked.no_guess and convention != Convention.OPENING:
        convention = Convention.SAFE  # a board that can be cleared has no mine under the first click
    most = min(most_mines(Board(rows, cols, 0), convention, click), rows * cols - 1)
    if asked.mines > most:
        raise InputError(f"after that first click, the board has room for at most {most} mines. Use fewer.")
    return Deal(Board(rows, cols, asked.mines), convention, click, seed)


@lru_cache(maxsize=16)
def _layout(deal: Deal, no_guess: bool) -> NDArray[np.bool_]:
    if not no_guess:
        return dealt_game(deal, trial=0).layout
    from minesweep_engine.play.no_guess import find_boards

    for repairs, steps in ((False, _UNIFORM_STEPS), (True, _REPAIR_STEPS)):
        if len(layouts := find_boards(deal, Logic.EXACT, repairs, 0, 1, steps).layouts):
            return np.asarray(layouts[0])
    raise InputError("found no such board that needs no guess. Use fewer mines, or start with an opening.")
