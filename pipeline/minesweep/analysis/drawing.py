"""A board for the terminal. Colour helps, but the characters alone say everything."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from rich.style import Style
from rich.text import Text

from minesweep.analysis.faces import Face, Mask, faces
from minesweep_engine.game.rules import Cell

_MEANINGS = {
    "S": "safe",
    "*": "mine",
    "F": "flag",
    "F?": "unproven flag",
    "F!": "wrong flag",
    "#": "hidden",
    ".": "zero",
}


def draw_board(
    view: NDArray[np.int8],
    *,
    probability: NDArray[np.float64] | None = None,
    safe: Mask | None = None,
    mines: Mask | None = None,
    flags: Mask | None = None,
    highlight: Cell | None = None,
    legend: str | None = None,
    width: int | None = None,
) -> Text:
    """Draw the board with its row and column numbers, and `highlight` in brackets.

    `legend` says what the brackets mean, and adds a key to the symbols in use. A board that is wider
    than `width` characters is cut into panels, one below another, because wrapped rows are unreadable.
    """
    grid = faces(view, probability, safe, mines, flags)
    rows, cols = view.shape
    margin = len(str(rows - 1))
    cell_width = max(2, len(str(cols - 1)))
    fitting = cols if width is None else max(1, (width - margin - 2) // (cell_width + 1))
    panels = -(-cols // fitting)
    step = -(-cols // panels)

    lines = []
    for start in range(0, cols, step):
        columns = range(start, min(start + step, cols))
        if start:
            lines.append(Text())
        lines.append(Text(" " * (margin + 1) + "".join(f" {col:>{cell_width}}" for col in columns), "dim"))
        for row in range(rows):
            line = Text.assemble((f"{row:>{margin}} ", "dim"))
            marked = highlight[1] - start if highlight and highlight[0] == row else None
            _append_cells(line, grid[row][start : columns.stop], cell_width, marked)
            lines.append(line)
    if legend is not None:
        lines += [Text(), Text(_key(grid, legend if highlight else None), "dim")]
    return Text("\n").join(lines)


def _append_cells(line: Text, cells: list[Face], cell_width: int, marked: int | None) -> None:
    """Append each cell as a gap and a text. The marked cell's brackets stand in the gaps on both sides."""
    closing = False
    for index, face in enumerate(cells):
        text = face.text.rjust(cell_width)
        if index == marked:
            line.append(f"[{text}]", _style("#ffffff", "#000000"))
        else:
            line.append(text if closing else f" {text}", _style(face.ink, face.paper))
        closing = index == marked


@cache
def _style(ink: str, paper: str) -> Style:
    return Style(color=ink, bgcolor=paper)


def _key(grid: list[list[Face]], brackets: str | None) -> str:
    shown = {face.text for row in grid for face in row}
    entries = [f"{symbol} {meaning}" for symbol, meaning in _MEANINGS.items() if symbol in shown]
    if any(len(text) == 2 and text[1].isdigit() for text in shown):
        entries.append("two digits: % chance of a mine")
    if brackets:
        entries.append(f"[ ] {brackets}")
    return "   ".join(entries)
