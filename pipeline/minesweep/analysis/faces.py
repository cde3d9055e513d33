"""Each cell's "face" (its text and colours), shared by the terminal drawing and the picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import HIDDEN, Cell

Mask = NDArray[np.bool_]

# Safe cells are blue and risks shade to orange, which colour-blind readers can tell apart (Okabe and Ito).
# Proven mines are nearly black, so that no high risk is taken for one.
SAFE_COLOUR = "#0072b2"
MINE_COLOUR = "#3a3a3a"
WRONG_FLAG_COLOUR = "#f0e442"
_REVEALED_COLOUR = "#ffffff"
_UNKNOWN_COLOUR = "#bdbdbd"
_LOW_RISK, _HIGH_RISK = np.array([222, 222, 222]), np.array([240, 140, 40])
_CLUE_INK = (
    "#9e9e9e",
    "#0000d0",
    "#007000",
    "#c00000",
    "#000070",
    "#700000",
    "#007070",
    "#000000",
    "#606060",
)


class Face(NamedTuple):
    text: str  # at most two characters; a clue has one and a percentage two
    ink: str
    paper: str


def mask_of(cells: list[Cell], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, bool)
    mask[[row for row, _ in cells], [col for _, col in cells]] = True
    return mask


def faces(
    view: NDArray[np.int8],
    probability: NDArray[np.float64] | None = None,
    safe: Mask | None = None,
    mines: Mask | None = None,
    flags: Mask | None = None,
) -> list[list[Face]]:
    """Choose the text and colours of every cell. The texts alone are enough to read the board."""
    nowhere = np.zeros(view.shape, bool)
    layers = (
        view,
        np.full(view.shape, np.nan) if probability is None else probability,
        *(nowhere if mask is None else mask for mask in (safe, mines, flags)),
    )
    rows = zip(*(layer.tolist() for layer in layers), strict=True)
    return [[_face(*cell) for cell in zip(*row, strict=True)] for row in rows]


def player_faces(view: NDArray[np.int8], flags: Mask) -> list[list[Face]]:
    """Choose faces that show what the player sees, and give nothing away."""
    unmarked = {"#": "", "F?": "F"}
    rows = faces(view, flags=flags)
    return [[face._replace(text=unmarked.get(face.text, face.text)) for face in row] for row in rows]


def _face(value: int, probability: float, safe: bool, mine: bool, flag: bool) -> Face:
    if value != HIDDEN:
        return Face(str(value or "."), _CLUE_INK[value], _REVEALED_COLOUR)
    if safe:
        return Face("F!", "#000000", WRONG_FLAG_COLOUR) if flag else Face("S", "#ffffff", SAFE_COLOUR)
    if mine:
        return Face("F" if flag else "*", "#ffffff", MINE_COLOUR)
    if probability != probability:
        return Face("F?" if flag else "#", "#000000", _UNKNOWN_COLOUR)
    # Rounding must not make an open question look settled.
    percent = "<1" if probability < 0.005 else f"{min(round(100 * probability), 99):02d}"
    return Face("F?" if flag else percent, "#000000", _SHADES[round(100 * probability)])


def risk_colour(probability: float) -> str:
    red, green, blue = np.rint(_LOW_RISK + (_HIGH_RISK - _LOW_RISK) * probability).astype(int)
    return f"#{red:02x}{green:02x}{blue:02x}"


_SHADES = [risk_colour(percent / 100) for percent in range(101)]
