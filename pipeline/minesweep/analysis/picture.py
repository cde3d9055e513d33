"""An analysis as a picture, for a file or a notebook."""

import textwrap
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch, Rectangle
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from minesweep.analysis import faces as looks
from minesweep.analysis.answer import Answer
from minesweep.analysis.narration import advice, masks, title, verdict

_DPI = 100
_CELL_PIXELS = (16, 40)  # the smallest that is legible, and the largest
_BOARD_PIXELS = 1200
_MARGIN, _LINE = 40, 20  # pixels
_LEAST_WIDTH = 640
_LETTER = 8  # the mean width of a caption's characters, in pixels


def draw_picture(analysis: Answer, spoiler_free: bool = False) -> Figure:
    """Draw an analysis. If it is to be `spoiler_free`, draw only the numbers, the flags and the verdict."""
    rows, cols = shape = analysis.view.shape
    if spoiler_free:
        faces = looks.player_faces(analysis.view, masks(analysis)["flags"])
    else:
        faces = looks.faces(analysis.view, analysis.probability, **masks(analysis))
    cell = int(np.clip(_BOARD_PIXELS // max(shape), *_CELL_PIXELS))
    width = max(cols * cell + 2 * _MARGIN, _LEAST_WIDTH)
    sentences = [title(analysis), verdict(analysis), *([] if spoiler_free else advice(analysis))]
    caption = [
        line for sentence in sentences for line in textwrap.wrap(sentence, (width - _MARGIN) // _LETTER)
    ]
    top, bottom = (len(caption) + 1) * _LINE + _MARGIN, 4 * _LINE
    height = top + rows * cell + bottom

    # A bare Figure leaves pyplot's state and the user's backend alone.
    figure = Figure((width / _DPI, height / _DPI), _DPI, facecolor="white")
    for index, line in enumerate(caption, 1):
        place = (_MARGIN / width, 1 - (index + 0.5) * _LINE / height)
        figure.text(*place, line, size=10, color="black", weight="normal" if index > 1 else "bold")
    axes = figure.add_axes((_MARGIN / width, bottom / height, cols * cell / width, rows * cell / height))
    _draw_cells(axes, faces, cell)
    if spoiler_free:
        return figure
    if analysis.best:
        corner = (analysis.best[1] - 0.5, analysis.best[0] - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor="black", lw=3, clip_on=False, zorder=4))
    anchor = ((_MARGIN - 8) / width, (bottom - 6) / height)
    key = _key(analysis)
    figure.legend(handles=key, loc="upper left", bbox_to_anchor=anchor, ncols=3, frameon=False, fontsize=9)
    return figure


def _draw_cells(axes: Axes, faces: list[list[looks.Face]], cell: int) -> None:
    rows, cols = len(faces), len(faces[0])
    papers = {paper: to_rgb(paper) for paper in {face.paper for row in faces for face in row}}
    pixels = (255 * np.array([[papers[face.paper] for face in row] for row in faces])).astype(np.uint8)
    axes.pcolormesh(np.arange(cols + 1) - 0.5, np.arange(rows + 1) - 0.5, pixels)
    axes.set(xlim=(-0.5, cols - 0.5), ylim=(rows - 0.5, -0.5))
    axes.hlines(np.arange(rows) + 0.5, -0.5, cols - 0.5, color="#9e9e9e", lw=0.5)
    axes.vlines(np.arange(cols) + 0.5, -0.5, rows - 0.5, color="#9e9e9e", lw=0.5)
    step = 1 if cell > 24 else 5
    axes.set(xticks=range(0, cols, step), yticks=range(0, rows, step))
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=8, labelcolor="#606060")
    axes.grid(False)

    # One collection for each symbol: a text object for each cell would take minutes on a large board.
    places = defaultdict(list)
    for row, line in enumerate(faces):
        for col, face in enumerate(line):
            places[face.text, face.ink].append((col, row))
    for (text, ink), offsets in places.items():
        if text in (".", ""):
            continue
        is_percentage = len(text) == 2 and text[1].isdigit()
        label = text.removeprefix("0") + "%" * (cell > 24) if is_percentage else text.replace("*", "✹")
        size = cell * ((0.32 if cell > 24 else 0.55) if is_percentage else 0.6)
        font = FontProperties(family="DejaVu Sans", weight="normal" if is_percentage else "bold")
        glyphs = TextPath((0, 0), label, size=size, prop=font)
        box = glyphs.get_extents()
        centred = glyphs.transformed(Affine2D().translate(-(box.x0 + box.x1) / 2, -(box.y0 + box.y1) / 2))
        marks = PathCollection([centred], offsets=offsets, offset_transform=axes.transData, fc=ink, ec="none")
        marks.set_transform(Affine2D())
        axes.add_collection(marks, autolim=False)


def _key(analysis: Answer) -> list[Patch]:
    undecided = np.any((analysis.probability > 0) & (analysis.probability < 1))
    entries = [
        (analysis.safe, looks.SAFE_COLOUR, "S  safe"),
        (
            analysis.certain_mines,
            looks.MINE_COLOUR,
            "✹  mine (F if flagged)" if analysis.flags else "✹  mine",
        ),
        (undecided, looks.risk_colour(0.4), f"%  {'' if analysis.exact else 'estimated '}chance of a mine"),
        (analysis.wrong_flags, looks.WRONG_FLAG_COLOUR, "F!  wrong flag"),
        (analysis.unproven_flags, looks.risk_colour(0.4), "F?  unproven flag"),
    ]
    key = [Patch(facecolor=colour, label=label) for shown, colour, label in entries if shown]
    return key + [Patch(facecolor="white", edgecolor="black", lw=2, label="best move")] * bool(analysis.best)
