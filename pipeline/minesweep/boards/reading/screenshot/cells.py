"""Weigh what each cell of a grid may show, from how it looks and which other cells it resembles.

A look is a group of cells that are drawn alike, and so must show the same symbol.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist
from scipy.special import log_expit, log_softmax

from minesweep.boards.reading.grid import Mask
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

ZERO, HIDDEN, NO_CELL = (SYMBOLS.index(symbol) for symbol in "0HX")

_RIM = (PATCH_SIDE - PATCH_PITCH) // 2
_BORDER = np.pad(np.pad(np.zeros((PATCH_PITCH - 6,) * 2, bool), 3, constant_values=True), _RIM)
_ALIKE = 9  # of 255: the most by which two cells of one look differ anywhere, once they are blurred
_UNLIKE = 20  # of 255: the mean difference at which two borders have nothing in common
_PLAIN = 8  # of 255: the most by which the colour varies along a strip that has no lines or marks
_MOST_LOOKS = 300  # in a noisy picture, further cells each count as a look of their own
_MOST_COMPARED = 60
_BATCH = 32  # cells classified at once, which bounds the memory


class Looks(NamedTuple):
    """The cells of a grid, grouped by how they look."""

    of_cell: NDArray[np.intp]
    log_chances: Floats  # for each look, of each symbol but the last
    obscured: Mask  # the cells over which something else lies


class Cells:
    def __init__(self, picture: Image.Image, lattice: Lattice) -> None:
        patches, self._shape = _patches(picture, lattice), lattice.inside.shape
        self._borders = patches[:, _BORDER].reshape(len(patches), -1)
        self._picture, self._lattice = picture, lattice
        self._patches = patches.reshape(*self._shape, *patches.shape[1:])
        logits = _classify(patches)
        at_first_sight = log_softmax(logits, 1)
        no_cell = at_first_sight[:, NO_CELL]
        # Faint digits can differ by less than the tolerance, so cells that are clearly read apart stay apart.
        clear = np.where(at_first_sight.max(1) > np.log(0.9), logits.argmax(1), len(SYMBOLS))
        keys = _first_alike(patches) * (len(SYMBOLS) + 1) + clear
        _, firsts, self._look = np.unique(keys, return_index=True, return_inverse=True)
        # One cell of each look is also seen a pixel to either side, which steadies the classifier.
        wider = np.pad(patches[firsts[:_MOST_LOOKS]], ((0, 0), (1, 1), (1, 1), (0, 0)), "edge")
        shifted = _classify(wider[:, 2:, 2:]) + _classify(wider[:, :-2, :-2])
        seen = self._look < _MOST_LOOKS
        logits[seen] = (logits[seen] + shifted[self._look[seen]]) / 3

        self._chances = log_softmax(logits[:, :NO_CELL], 1)
        best = self._chances.argmax(1)
        self._obscured = self._covered(no_cell, lattice.inside.ravel(), np.isin(best, (ZERO, HIDDEN)))
        # One blank cell says little of whether it is a zero or hidden, so the rest of the board is asked too.
        like_a_number = np.interp(self._difference((best > ZERO) & (best < HIDDEN)), [2, 8], [2.5, -1])
        self._opened = (logits[:, ZERO] - logits[:, HIDDEN] + lattice.opened.ravel()) / 2 + like_a_number

    def looks(self, examples: tuple[Mask, Mask] | None = None) -> Looks:
        """Pool the chances of cells that look alike. `examples` are cells known to be opened, and hidden."""
        opened, chances = self._opened, self._chances.copy()
        if examples and all(known.any() for known in examples):
            from_opened, from_hidden = (self._difference(known.ravel()) + 1 for known in examples)
            opened = opened + 3 * np.log(from_hidden / from_opened).clip(-1.5, 1.5)
        blank = np.logaddexp(chances[:, ZERO], chances[:, HIDDEN])
        chances[:, ZERO], chances[:, HIDDEN] = blank + log_expit(opened), blank + log_expit(-opened)
        sums = np.stack([np.bincount(self._look, column) for column in chances.T], 1)
        means = log_softmax(sums / np.bincount(self._look)[:, None], 1).astype(np.float32)
        return Looks(self._look.reshape(self._shape), means, self._obscured.reshape(self._shape))

    def unlike(self, examples: Mask) -> Mask:
        """Find the cells whose borders have nothing in common with that of any example."""
        return self._difference(examples.ravel()).reshape(self._shape) > _UNLIKE

    def strays(self, among: Mask, examples: Mask) -> Mask:
        """Find the cells of `among` whose borders are far more like the examples' than is usual for them."""
        difference = self._difference(examples.ravel()).reshape(self._shape)
        return among & (difference < np.median(difference[among]) / 4) if among.any() else among

    def could_go_on(self, side: str, zeros: Mask) -> bool:
        """Tell whether what lies past a side of the board looks like a line of its zeros."""
        name = "across" if side in ("left", "right") else "down"
        ruling = getattr(self._lattice, name)
        first = -1 if side in ("left", "top") else ruling.cells
        beyond = _patches(self._picture, self._lattice._replace(**{name: ruling.part(first, first + 1)}))
        firsts = _first_alike(np.concatenate([self._patches[zeros], beyond]))
        return bool((firsts[-len(beyond) :] < zeros.sum()).mean() > 0.7)

    def is_margin(self, line: int | tuple[slice, int]) -> bool:
        """Tell whether a row or column is one plain strip that runs on past a corner of the board."""
        patches = self._patches[line] if isinstance(line, int) else self._patches[line].swapaxes(1, 2)
        plain = np.ptp(patches[:, 5:-5].mean(1), axis=1).max(1) < _PLAIN
        return bool(plain[1:].all() or plain[:-1].all())

    def _covered(self, no_cell: Floats, inside: Floats, blank: Mask) -> Mask:
        """Find the cells that something lies over, given the log-chance that each is no cell at all."""
        # In a skin without lines a blank cell hardly looks like one, but it resembles those that surely are.
        covered = (no_cell > log_expit(inside)) & (self._difference(blank & (inside > 3)) > _UNLIKE)
        # A small tooltip can fool the finder, but it makes adjoining blanks that resemble no other cells.
        suspect = blank & (no_cell > np.log(0.2)) & (np.bincount(self._look)[self._look] < 8)
        unlike = np.minimum(self._difference(blank & ~suspect), self._difference(~blank)) > _UNLIKE
        areas = ndimage.label((suspect & unlike).reshape(self._shape))[0].ravel()
        return np.asarray(covered | ((areas > 0) & (np.bincount(areas)[areas] >= 3)))

    def _difference(self, examples: Mask) -> Floats:
        """Measure by how much, on average, each cell's border differs from that of the nearest example."""
        some = self._borders[examples][:: 1 + examples.sum() // _MOST_COMPARED]
        nearest = cdist(self._borders, some, "cityblock").min(1, initial=np.inf)
        return np.asarray(nearest / self._borders.shape[1], np.float32)


def _classify(patches: Pixels) -> Floats:
    batches = np.split(patches, range(_BATCH, len(patches), _BATCH))
    return np.concatenate([run_network("classifier", classifier_input(batch))[:, 0, 0] for batch in batches])


def _patches(picture: Image.Image, lattice: Lattice) -> Pixels:
    """Cut out every cell with its rim, at the classifier's scale. What lies off the picture is black."""
    across, down = lattice.across, lattice.down
    rims = np.array([-across.pitch, -down.pitch, across.pitch, down.pitch]) * _RIM / PATCH_PITCH
    box = np.array(lattice.box) + rims
    left, top, right, bottom = (box + np.sign(rims)).astype(int).tolist()
    size = (across.cells * PATCH_PITCH + 2 * _RIM, down.cells * PATCH_PITCH + 2 * _RIM)
    board = picture.crop((left, top, right, bottom))
    board = board.resize(size, Image.Resampling.BICUBIC, tuple(box - (left, top) * 2))
    windows = sliding_window_view(np.asarray(board), (PATCH_SIDE, PATCH_SIDE, 3))
    return windows[::PATCH_PITCH, ::PATCH_PITCH].reshape(-1, PATCH_SIDE, PATCH_SIDE, 3)


def _first_alike(patches: Pixels) -> NDArray[np.intp]:
    """Find, for each cell, the first cell that looks like it."""
    inner = patches[:, _RIM + 1 : -_RIM - 1, _RIM + 1 : -_RIM - 1]
    blurred = inner.reshape(len(inner), 6, 3, 6, 3, 3).mean((2, 4), dtype=np.float32).reshape(len(inner), -1)
    firsts, left = np.arange(len(patches)), np.arange(len(patches))
    for _ in range(_MOST_LOOKS):
        if len(left):
            alike = np.abs(blurred[left] - blurred[left[0]]).max(1) <= _ALIKE
            firsts[left[alike]], left = left[0], left[~alike]
    return firsts
