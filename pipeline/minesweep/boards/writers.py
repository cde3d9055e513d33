"""Views and layouts as files that other Minesweeper programs open, and that we read back."""

import numpy as np
from numpy.typing import NDArray

from minesweep.boards.text import layout_rows, view_rows


def mine_text(view: NDArray[np.int8], mines: int) -> str:
    """Write a position as a `.mine` file: WIDTHxHEIGHTxMINES, then the rows with H for hidden."""
    rows, cols = view.shape
    return "\n".join([f"{cols}x{rows}x{mines}", *view_rows(view)]) + "\n"


def layout_text(layout: NDArray[np.bool_]) -> str:
    return "".join(f"{row}\n" for row in layout_rows(layout))


def mbf_bytes(layout: NDArray[np.bool_]) -> bytes:
    """Write a layout as `.mbf`: width, height, a big-endian count, then each mine's column and row."""
    rows, cols = layout.shape
    places = np.argwhere(layout)[:, ::-1].astype(np.uint8)
    return bytes([cols, rows]) + len(places).to_bytes(2, "big") + places.tobytes()
