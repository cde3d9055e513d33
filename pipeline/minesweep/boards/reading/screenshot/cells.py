"""Weigh what each cell of a grid may show, from its looks alone."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial.distance import cdist
from scipy.special import log_expit, log_softmax

from minesweep.boards.reading.screenshot.locating import Lattice
from minesweep.boards.reading.screenshot.networks import (
    PATCH_PITCH,
    PATCH_SIDE,
    SYMBOLS,
    Floats,
    Pixels,
    classifier_input,
    run_network,
)

ZERO, HIDDEN, FLAG, MINE, NO_CELL = (SYMBOLS.index(symbol) for symbol in "0HF*X")

_RIM = (PATCH_SIDE - PATCH_PITCH) // 2
_ALIKE = 14  # of 255: the most by which two cells of one look differ anywhere, once they are blurred
_MOST_LOOKS = 300  # in a noisy picture, further cells each count as a look of their own
_MOST_COMPARED = 60
_BATCH = 64  # cells classified at once, which bounds the memory


class Looks(NamedTuple):
    """The cells of a grid, grouped by how they look."""

    of_cell: NDArray[np.intp]
    log_chances: Floats  # for each look, of each symbol but the last
    obscured: NDArray[np.bool_]  # for each cell, whether something else lies over it


def weigh_cells(picture: Image.Image, lattice: Lattice) -> Looks:
    patches = _patches(picture, lattice)
    batches = np.split(patches, range(_BATCH, len(patches), _BATCH))
    logits = np.concatenate(
        [run_network("classifier", classifier_input(batch))[:, 0, 0] for batch in batches]
    )
    obscured = log_softmax(logits, 1)[:, NO_CELL] > log_expit(lattice.inside.ravel())
    chances = log_softmax(logits[:, :NO_CELL], 1)
    # One blank cell says little of whether it is a zero or hidden, so the rest of the board is asked too.
    blank = np.logaddexp(chances[:, ZERO], chances[:, HIDDEN])
    opened = (chances[:, ZERO] - chances[:, HIDDEN] + lattice.opened.ravel()) / 2
    best = chances.argmax(1)
    opened += _like_a_number(patches, (best > ZERO) & (best < HIDDEN))
    chances[:, ZERO], chances[:, HIDDEN] = blank + log_expit(opened), blank + log_expit(-opened)

    looks = _group(patches)
    means = np.stack([np.bincount(looks, column) for column in chances.T], 1) / np.bincount(looks)[:, None]
    return Looks(
        looks.reshape(lattice.inside.shape), log_softmax(means, 1), obscured.reshape(lattice.inside.shape)
    )


def _patches(picture: Image.Image, lattice: Lattice) -> Pixels:
    """Cut out every cell with its rim, at the classifier's scale. What lies off the picture is black."""
    across, down = lattice.across, lattice.down
    rims = np.array([-across.pitch, -down.pitch, across.pitch, down.pitch]) * _RIM / PATCH_PITCH
    box = lattice.box + rims
    left, top, right, bottom = (box + np.sign(rims)).astype(int).tolist()
    size = (across.cells * PATCH_PITCH + 2 * _RIM, down.cells * PATCH_PITCH + 2 * _RIM)
    board = picture.crop((left, top, right, bottom))
    board = board.resize(size, Image.Resampling.BICUBIC, tuple(box - (left, top) * 2))
    windows = sliding_window_view(np.asarray(board), (PATCH_SIDE, PATCH_SIDE, 3))
    return windows[::PATCH_PITCH, ::PATCH_PITCH].reshape(-1, PATCH_SIDE, PATCH_SIDE, 3)


def _like_a_number(patches: Pixels, is_number: NDArray[np.bool_]) -> Floats:
    """Give each cell's log-odds of being opened, by whether its border is that of some numbered cell."""
    border = np.pad(np.pad(np.zeros((PATCH_PITCH - 6,) * 2, bool), 3, constant_values=True), _RIM)
    borders = patches[:, border].reshape(len(patches), -1)
    numbers = borders[is_number][:: 1 + is_number.sum() // _MOST_COMPARED]
    difference = cdist(borders, numbers, "cityblock").min(1, initial=np.inf) / borders.shape[1]
    return np.interp(difference, [2, 8], [2.5, -1]).astype(np.float32)


def _group(patches: Pixels) -> NDArray[np.intp]:
    """Give each cell the number of its look, which it shares with the cells that look alike."""
    inner = patches[:, _RIM + 1 : -_RIM - 1, _RIM + 1 : -_RIM - 1]
    blurred = inner.reshape(len(inner), 6, 3, 6, 3, 3).mean((2, 4), dtype=np.float32).reshape(len(inner), -1)
    looks, left = np.arange(len(patches)), np.arange(len(patches))
    for _ in range(_MOST_LOOKS):
        if len(left):
            alike = np.abs(blurred[left] - blurred[left[0]]).max(1) <= _ALIKE
            looks[left[alike]], left = left[0], left[~alike]
    return np.unique(looks, return_inverse=True)[1]
