"""The two files that other Minesweeper programs open."""

import numpy as np
from numpy.typing import NDArray

from minesweep.boards.text import view_rows


def mine_text(view: NDArray[np.int8], mines: int) -> str:
    """A position as a `.mine` file: WIDTHxHEIGHTxMINES, then the rows with H for hidden."""
    rows, cols = view.shape
    return "\n".join([f"{cols}x{rows}x{mines}", *view_rows(view)]) + "\n"


def mbf_bytes(layout: NDArray[np.bool_]) -> bytes:
    """A layout as an `.mbf` file: width, height, a big-endian mine count, then each mine's column and row."""
    rows, cols = layout.shape
    places = np.argwhere(layout)[:, ::-1].astype(np.uint8)
    return bytes([cols, rows]) + len(places).to_bytes(2, "big") + places.tobytes()
