"""Views and layouts as the text that the dataset and the solver protocol use."""

import numpy as np
from numpy.typing import NDArray

_VIEW_SYMBOLS = np.frombuffer(b"012345678H", np.uint8)  # -1, hidden, indexes the last
_LAYOUT_SYMBOLS = np.frombuffer(b".*", np.uint8)


def view_rows(view: NDArray[np.int8]) -> list[str]:
    return _rows(_VIEW_SYMBOLS[view])


def layout_rows(layout: NDArray[np.bool_]) -> list[str]:
    return _rows(_LAYOUT_SYMBOLS[layout.astype(np.intp)])


def _rows(symbols: NDArray[np.uint8]) -> list[str]:
    text, cols = symbols.tobytes().decode(), symbols.shape[1]
    return [text[start : start + cols] for start in range(0, len(text), cols)]
