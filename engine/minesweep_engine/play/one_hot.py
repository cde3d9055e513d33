"""Views as a plane of floats for each thing that a cell can show.

An expert view takes 19 kB, so memory sets the speed, and reading it costs less than writing it. `encode`
takes planes with anything in them, and writes only those that are wrong: in a reused array, few are. `update`
knows what the planes hold, so it does not even read them.
"""

import numpy as np

from minesweep_engine.game.rules import HIDDEN
from minesweep_engine.runtime.jit import entry
from minesweep_engine.runtime.struct import Float32s, Int8s, Struct

CHANNELS = 10  # the numbers 0 to 8, then hidden


class OneHot(Struct):
    games: int
    cells: int
    views: Int8s
    encoded: Int8s  # for `update`: the views that the planes show
    planes: Float32s  # by game, channel and cell


@entry
def encode(one_hot: OneHot) -> None:
    views, planes, cells = one_hot.views, one_hot.planes, one_hot.cells
    for game in range(one_hot.games):
        for channel in range(CHANNELS):
            shown = np.int8(channel if channel < CHANNELS - 1 else HIDDEN)
            view, plane = game * cells, (game * CHANNELS + channel) * cells
            wrong = False
            for cell in range(cells):
                wrong |= planes[plane + cell] != np.float32(np.int8(views[view + cell]) == shown)
            if wrong:
                for cell in range(cells):
                    planes[plane + cell] = np.float32(np.int8(views[view + cell]) == shown)


@entry
def update(one_hot: OneHot) -> None:
    """Bring planes that show `encoded` up to date with `views`, writing only the cells that differ."""
    views, encoded, planes, cells = one_hot.views, one_hot.encoded, one_hot.planes, one_hot.cells
    for game in range(one_hot.games):
        view, first_plane = game * cells, game * CHANNELS * cells
        for cell in range(cells):
            old, new = encoded[view + cell], views[view + cell]
            if old != new:
                encoded[view + cell] = new
                if old >= HIDDEN:  # padding is in no plane
                    planes[first_plane + (CHANNELS - 1 if old == HIDDEN else old) * cells + cell] = 0.0
                if new >= HIDDEN:
                    planes[first_plane + (CHANNELS - 1 if new == HIDDEN else new) * cells + cell] = 1.0
