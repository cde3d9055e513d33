"""Finding the grids of cells in a picture.

The finder, a neural network, recognises only cells of about one size, so it is run on ever smaller copies of
the picture. For each small patch of pixels it predicts whether the patch is on a board, and its phase: how
far across and down its cell the patch lies. Along an axis the phases form a wave, whose frequency and offset
are those of the grid. A grid found this way is a sighting. A second run of the finder, at the best scale,
then settles where the board ends. A pitch is the distance from one cell to the next, in pixels.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.special import expit

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Mask
from minesweep.boards.reading.screenshot.networks import (
    FINDER_PITCHES,
    FINDER_STRIDE,
    Floats,
    finder_input,
    run_network,
)

Box = tuple[float, float, float, float]  # left, top, right, bottom

MIN_SIDE = 3  # cells
MAX_CELLS = 2500  # in all the grids of a picture, which bounds the time
_SCALE_STEP = 1.5  # a little less than the ratio of the finder's pitches, so that no pitch is missed
_BEST_PITCH = 10.5
_FEW_PIXELS = 600_000  # a picture with fewer is searched for cells of 8 pixels and up, any other from 12
_MOST_PIXELS = 3_700_000  # in the largest copy: enough to find 12-pixel cells in a 4K picture
_FEWEST_CELLS = 10
_MOST_STRETCH = 1.35  # of a cell's longer side to its shorter; letters in a terminal are narrower
_MOST_SIGHTINGS = 4  # how many sightings get a second look
_MARGIN = 8  # cells around a sighting that the second look takes in
_WHOLE = 0.8  # a cell counts if this share of its width and height is in the picture
_VAGUE = 0.35  # the chance of being on the board at which a line beyond it raises a doubt
_SLIVER = 0.25  # less than this share of a cell cannot be told from a frame


class Ruling(NamedTuple):
    """The cells of a grid along one axis, in pixels of the picture."""

    start: float
    pitch: float
    cells: int

    @property
    def end(self) -> float:
        return self.start + self.pitch * self.cells

    def part(self, first: int, stop: int) -> "Ruling":
        return Ruling(self.start + first * self.pitch, self.pitch, stop - first)


class Lattice(NamedTuple):
    """A grid of cells, with the finder's logits that each is on the board (`inside`) and is `opened`."""

    across: Ruling
    down: Ruling
    inside: Floats
    opened: Floats
    cut_sides: list[str]  # where the edge of the picture runs through cells
    vague_sides: list[str]  # where there may be one more line of cells
    bare_sides: list[str]  # where the picture shows too little beyond the cells to prove that they end

    @property
    def box(self) -> Box:
        return self.across.start, self.down.start, self.across.end, self.down.end


class _Sighting(NamedTuple):
    cells: float  # roughly how many follow one grid
    box: Box
    across: Ruling
    down: Ruling


class _Survey:
    """The finder's outputs for a part of a picture, at one scale."""

    def __init__(self, picture: Image.Image, box: Box, scale_x: float, scale_y: float) -> None:
        left, top, right, bottom = box
        cols, rows = (
            max(1, round(side / FINDER_STRIDE))
            for side in ((right - left) * scale_x, (bottom - top) * scale_y)
        )
        copy = picture.resize((cols * FINDER_STRIDE, rows * FINDER_STRIDE), Image.Resampling.BILINEAR, box, 3)
        outputs = run_network("finder", finder_input(np.asarray(copy)[None]))[0]
        self.inside, self.opened = outputs[..., 0], outputs[..., 1]
        self.phase_x, self.phase_y = (outputs[..., at] + 1j * outputs[..., at + 1] for at in (2, 4))
        self.step_x, self.step_y = (right - left) / cols, (bottom - top) / rows
        self.x, self.y = (
            left + (np.arange(cols) + 0.5) * self.step_x,
            top + (np.arange(rows) + 0.5) * self.step_y,
        )

    def sight(self, rows: slice, cols: slice) -> _Sighting:
        """Fit a grid to the phases in a window."""
        weight, x, y = expit(self.inside[rows, cols]), self.x[cols], self.y[rows]
        across, strength_x = _fit((self.phase_x[rows, cols] * weight).sum(0), x[0], self.step_x)
        down, strength_y = _fit((self.phase_y[rows, cols] * weight).sum(1), y[0], self.step_y)
        cells = min(strength_x, strength_y) * self.step_x * self.step_y / (across.pitch * down.pitch)
        return _Sighting(cells, (x[0], y[0], x[-1], y[-1]), across, down)


def find_lattices(picture: Image.Image) -> Iterator[Lattice]:
    """Yield the grids in a picture, the clearest first."""
    taken: list[Box] = []
    cells = 0
    for sighting in sorted(_sightings(picture), reverse=True):
        if len(taken) < _MOST_SIGHTINGS and not any(_overlap(sighting.box, box) for box in taken):
            lattice = _second_look(picture, sighting)
            is_new = lattice and not any(_overlap(lattice.box, box) for box in taken)
            taken.append(lattice.box if lattice else sighting.box)
            if lattice and is_new:
                _check_cells(cells := cells + lattice.inside.size)
                yield lattice


def _check_cells(cells: float) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"the picture is past the limit of {MAX_CELLS:,} cells. Give the board as text.")


def _sightings(picture: Image.Image) -> Iterator[_Sighting]:
    pixels = picture.width * picture.height
    scale = 1.0 if pixels < _FEW_PIXELS else min(1 / _SCALE_STEP, math.sqrt(_MOST_PIXELS / pixels))
    while min(picture.size) * scale >= MIN_SIDE * FINDER_PITCHES[0]:
        survey = _Survey(picture, (0, 0, *picture.size), scale, scale)
        is_ruled = (survey.inside > 0) & (np.abs(survey.phase_x * survey.phase_y) > 0.25)
        for rows, cols in ndimage.find_objects(ndimage.label(is_ruled)[0]):
            if min(survey.inside[rows, cols].shape) * FINDER_STRIDE >= MIN_SIDE * FINDER_PITCHES[0]:
                sighting = survey.sight(rows, cols)
                stretch = sighting.across.pitch / sighting.down.pitch
                if sighting.cells >= _FEWEST_CELLS and max(stretch, 1 / stretch) <= _MOST_STRETCH:
                    _check_cells(sighting.cells / 1.2)  # the count is rough, so allow for its error
                    yield sighting
        scale /= _SCALE_STEP


def _fit(wave: NDArray[np.complex64], first: float, step: float) -> tuple[Ruling, float]:
    """Fit a grid to `wave`: complex phases, `step` pixels apart, starting at the pixel `first`.

    Return the ruling of the strongest frequency, with no cells yet, and that frequency's magnitude.
    """
    length = 128 * len(wave)  # padding, which makes the spectrum fine enough
    lowest = round(length * FINDER_STRIDE / FINDER_PITCHES[1] / 1.3)
    spectrum = np.fft.fft(wave, length)
    peak = lowest + int(np.abs(spectrum[lowest : 3 * lowest]).argmax())
    pitch = step * length / peak
    return Ruling(first - float(np.angle(spectrum[peak])) / math.tau * pitch, pitch, 0), abs(spectrum[peak])


def _overlap(one: Box, other: Box) -> bool:
    return all(max(one[at], other[at]) < min(one[at + 2], other[at + 2]) for at in (0, 1))


def _second_look(picture: Image.Image, sighting: _Sighting) -> Lattice | None:
    (left, top, right, bottom), margin = sighting.box, _MARGIN * sighting.across.pitch
    box = (
        max(0, left - margin),
        max(0, top - margin),
        min(picture.width, right + margin),
        min(picture.height, bottom + margin),
    )
    survey = _Survey(picture, box, _BEST_PITCH / sighting.across.pitch, _BEST_PITCH / sighting.down.pitch)
    fitted = survey.sight(
        slice(*survey.y.searchsorted([top, bottom])), slice(*survey.x.searchsorted([left, right]))
    )
    across, in_col, shown_x = _cover(fitted.across, survey.x, box[0], box[2])
    down, in_row, shown_y = _cover(fitted.down, survey.y, box[1], box[3])
    inside, opened = (in_row @ values @ in_col.T for values in (survey.inside, survey.opened))
    inside += _like_the_board(picture, across, down, inside, np.outer(shown_y, shown_x) >= _WHOLE)

    seed = [
        round((at - ruling.start) / ruling.pitch)
        for at, ruling in zip(sighting.box, (across, down) * 2, strict=True)
    ]
    left, top, right, bottom = _settle_edges(expit(inside), seed, shown_x >= _WHOLE, shown_y >= _WHOLE)
    if min(right - left, bottom - top) < MIN_SIDE:
        return None
    beyond = {
        "left": (shown_x[left - 1], inside[top:bottom, left - 1]),
        "top": (shown_y[top - 1], inside[top - 1, left:right]),
        "right": (shown_x[right], inside[top:bottom, right]),
        "bottom": (shown_y[bottom], inside[bottom, left:right]),
    }
    return Lattice(
        across.part(left, right),
        down.part(top, bottom),
        inside[top:bottom, left:right],
        opened[top:bottom, left:right],
        [side for side, (shown, line) in beyond.items() if shown >= _SLIVER and expit(line).mean() > 0.5],
        [side for side, (shown, line) in beyond.items() if shown >= _WHOLE and expit(line).mean() > _VAGUE],
        [side for side, (shown, _) in beyond.items() if shown < _SLIVER],
    )


def _like_the_board(
    picture: Image.Image, across: Ruling, down: Ruling, inside: Floats, whole: Mask
) -> Floats:
    """Give each cell log-odds of being on the board, by where else its colour is found.

    This settles the outer cells of a skin without lines, where the finder has little to go by.
    """
    area = picture.crop((round(across.start), round(down.start), round(across.end), round(down.end)))
    colours = np.asarray(area.resize((3 * across.cells, 3 * down.cells), Image.Resampling.BOX))[1::3, 1::3]
    shades = (colours // 8).astype(np.intp) @ [1024, 32, 1]
    on, off = (
        np.bincount(shades[whole], share[whole], 32**3) + 1 for share in (expit(inside), expit(-inside))
    )
    return np.asarray(2 * np.log(on / off).clip(-1.25, 1.25)[shades], np.float32)


def _cover(
    ruling: Ruling, places: NDArray[np.float64], low: float, high: float
) -> tuple[Ruling, Floats, Floats]:
    """Extend a ruling until its cells reach past the pixel coordinates `low` and `high`.

    Return the new ruling, a matrix that averages the finder's outputs (at the pixel coordinates `places`)
    into its cells, and the share of each cell that lies between `low` and `high`.
    """
    first, stop = ((end - ruling.start) // ruling.pitch for end in (low, high))
    ruling = ruling.part(int(first) - 1, int(stop) + 2)
    centres = ruling.start + (np.arange(ruling.cells) + 0.5) * ruling.pitch
    weights = np.maximum(0.5 - np.abs(places - centres[:, None]) / ruling.pitch, 1e-9)
    shown = (0.5 + np.minimum(centres - low, high - centres) / ruling.pitch).clip(0, 1)
    return ruling, weights / weights.sum(1, keepdims=True), shown


def _settle_edges(
    inside: Floats, seed: list[int], whole_cols: NDArray[np.bool_], whole_rows: NDArray[np.bool_]
) -> list[int]:
    """Adjust the rectangle `seed` to the rows and columns of whole cells that are mostly on the board.

    `inside` is each cell's probability of being on the board. Return left, top, right and bottom, in cells.
    """
    left, top, right, bottom = seed
    for _ in range(2):
        left, right = _run(whole_cols & _on_board(inside[top:bottom]), left, right)
        top, bottom = _run(whole_rows & _on_board(inside[:, left:right].T), top, bottom)
    return [left, top, right, bottom]


def _on_board(inside: Floats) -> Mask:
    """Tell which columns are mostly on the board, or are so beyond doubt in a third of their cells."""
    return np.asarray((inside.mean(0) > 0.5) | ((inside > 0.97).mean(0) > 0.3))


def _run(on_board: NDArray[np.bool_], first: int, stop: int) -> tuple[int, int]:
    """Return the (start, stop) that spans every run of True in `on_board` that overlaps `first:stop`."""
    runs = ndimage.label(on_board)[0]
    lines = np.flatnonzero(on_board & np.isin(runs, runs[first:stop]))
    return (int(lines[0]), int(lines[-1]) + 1) if len(lines) else (first, first + 1)
