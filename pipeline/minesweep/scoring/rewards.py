"""`minesweep.reward`: a reward function for training language models, as TRL's trainers call one."""

from collections.abc import Sequence
from typing import Any

from minesweep.base.errors import InputError
from minesweep.boards.questions import answered_cell
from minesweep.scoring.inputs import TIE


def reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """Give 1.0 to each completion whose answer is a cell with the lowest exact risk, and 0.0 to the rest.

    A completion is text or a list of chat messages. `columns` are those of `positions`, with an entry for
    each completion. It needs `probability` and `view`, and ignores the rest.

    >>> reward(["<answer>r0c2</answer>"], view=["1HH"], probability=[[None, 1.0, 0.0]])
    [1.0]
    """
    if isinstance(completions, str):
        raise InputError("reward takes a list of completions, not one text.")
    for name in ("probability", "view"):
        if name not in columns or len(columns[name]) != len(completions):
            raise InputError(
                f"reward needs the column {name} of positions, with an entry for each completion. "
                "Keep it in the trainer's dataset."
            )
    try:
        return list(map(_reward, completions, columns["view"], columns["probability"]))
    except TypeError as error:
        raise InputError(f"reward takes completions and the rows of positions: {error}.") from None


def _reward(completion: Any, view: str, probability: Sequence[float | None]) -> float:
    if (cell := answered_cell(completion)) is None:
        return 0.0
    (row, col), rows = cell, view.split()
    if row >= len(rows) or col >= len(rows[0]) or rows[row][col] != "H":
        return 0.0
    risk = probability[row * len(rows[0]) + col]
    if risk is None or len(probability) != len(rows) * len(rows[0]):
        raise TypeError("a probability does not belong to its view")
    if (bar := risk - TIE) > 0:
        for other in probability:  # None or NaN where revealed
            if other is not None and other < bar:
                return 0.0
    return 1.0
