"""Render a game as text or as pixels, in the style of `minesweep analyze`."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.faces import faces
from minesweep.boards.text import view_rows
from minesweep.env.episodes import Episodes

RENDER_MODES = ("ansi", "rgb_array")
_PIXELS = 24  # a cell's side
_MINE = 9


def render(mode: str, episodes: Episodes, game: int) -> str | NDArray[np.uint8]:
    (view, _), mines = episodes.position(game), episodes.shown_mines(game)
    if mode == "ansi":
        return _as_text(view, mines)
    rows, cols = np.subtract(episodes.shape, view.shape) * _PIXELS  # a video's frames must be of one size
    return np.pad(_as_pixels(view, mines), ((0, rows), (0, cols), (0, 0)))


def _as_text(view: NDArray[np.int8], mines: NDArray[np.bool_]) -> str:
    symbols = np.where(mines, "*", [list(row) for row in view_rows(view)])
    return "".join("".join(row) + "\n" for row in symbols)


def _as_pixels(view: NDArray[np.int8], mines: NDArray[np.bool_]) -> NDArray[np.uint8]:
    rows, cols = view.shape
    cells = _tiles()[np.where(mines, _MINE, view)]
    return cells.swapaxes(1, 2).reshape(rows * _PIXELS, cols * _PIXELS, 3)


@cache
def _tiles() -> NDArray[np.uint8]:
    """Draw a tile for each of the numbers 0 to 8, a mine, and a hidden cell (last, so that -1 indexes it)."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    tiles, kinds = [], np.array([[*range(9), -1, -1]], np.int8)
    for face in faces(kinds, mines=np.arange(kinds.size)[None] == _MINE)[0]:
        figure = Figure((1, 1), _PIXELS, facecolor=face.paper, edgecolor="#808080", linewidth=3)
        text = {".": "", "#": "", "*": "✹"}.get(face.text, face.text)
        font = {"family": "DejaVu Sans", "weight": "bold", "size": 48}
        figure.text(0.5, 0.45, text, font, color=face.ink, ha="center", va="center")
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        tiles.append(np.array(canvas.buffer_rgba())[..., :3])  # type: ignore[no-untyped-call]
    return np.array(tiles)
