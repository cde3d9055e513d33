"""`minesweep.arrays` and `minesweep.prompt`: stored positions as a model takes them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.questions import question
from minesweep_engine.game.rules import HIDDEN

TIE = 1e-9  # risks that differ by no more than this are equal
_MEND = "Take rows of minesweep.load(SOURCE, 'positions')."


class Arrays(NamedTuple):
    view: NDArray[np.int8]  # (n, rows, cols): -1 hidden, 0 to 8 revealed
    probability: NDArray[np.float64]  # (n, rows, cols): NaN where revealed
    mines: NDArray[np.int64]  # (n,)


def arrays(positions: pd.DataFrame) -> Arrays:
    """Stack positions of one size as `view` and `probability`, of shape (n, rows, cols), and `mines`.

    A view is -1 where a cell is hidden. A probability is NaN where it is revealed.
    """
    positions = frame_of(positions, ["rows", "cols", "mines", "view", "probability"])
    sizes = positions[["cols", "rows"]].drop_duplicates().to_numpy()
    if len(sizes) > 1:
        listed = ", ".join(f"{cols}x{rows}" for cols, rows in sizes[:5])
        raise InputError(
            f"arrays takes one size at a time, not {listed}. Select one, as in "
            "positions[positions.board == 'expert']."
        )
    shape = (len(positions), *sizes[0][::-1])
    try:
        text = "".join(positions["view"].tolist()).encode().translate(None, b"\r\n")
        symbols = np.frombuffer(text, np.int8).reshape(shape)
        probability = np.array(positions["probability"].tolist(), np.float64).reshape(shape)
    except (TypeError, ValueError):
        raise InputError(f"each position needs a view and a probability for every cell. {_MEND}") from None
    view = np.where(symbols == ord("H"), HIDDEN, symbols - ord("0"))
    return Arrays(view, probability, positions["mines"].to_numpy(np.int64, copy=True))


def prompt(position: "Mapping[str, Any] | pd.Series[Any] | tuple[Any, ...]") -> str:
    """Write the question for a language model, from one row of positions. `score` grades the reply."""
    row: Any = position._asdict() if hasattr(position, "_asdict") else position
    if not (hasattr(row, "get") and isinstance(row.get("view"), str) and "mines" in row):
        raise InputError("prompt takes one row with a view and mines, such as positions.iloc[0].")
    return question(row["view"].split(), int(row["mines"]))


def frame_of(positions: Any, columns: Iterable[str]) -> pd.DataFrame:
    """Turn a Hugging Face dataset or an Arrow table into a DataFrame, and check that it has `columns`."""
    frame = positions.to_pandas() if hasattr(positions, "to_pandas") else positions
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"the positions must be a DataFrame, not {type(positions).__name__}. {_MEND}")
    if missing := [column for column in columns if column not in frame]:
        raise InputError(f"the positions have no column {missing[0]}. {_MEND}")
    if frame.empty:
        raise InputError("there are no positions. Select a board or split that the data has.")
    return frame
