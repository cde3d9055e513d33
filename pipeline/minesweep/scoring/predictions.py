"""Reading a model's predictions: choosing their column, matching them to positions, and parsing them.

A prediction in the wrong form is refused. One that is well formed but absurd counts against the model.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.questions import answered_cell
from minesweep.kinds.positions.identity import position_ids

FORMS = ("probability", "cell", "answer")
NEEDED = "position_id, and one of probability, cell or answer"
_LABELS = {"safe", "certain_mines"}  # columns that only the dataset's own rows have
_ROUNDING = 0.005  # a copy of the labels is still one if it was rounded to two decimals
_SAMPLE = 100  # rows that are enough to tell what a column holds
_PUNCTUATION = str.maketrans("[](),;", "      ")
_NUMPY_NAME = re.compile(r"np\.\w+|array|dtype=\w+")
_PRINTED_MESSAGE = re.compile(r"""\[?\s*\{.*["'](?:role|content|type)["']\s*:""", re.DOTALL)


class Predictions(NamedTuple):
    form: str
    values: NDArray[np.object_]  # as given, one for each position; None where there is none
    rows: NDArray[np.int64]  # where each was given, from 1

    def only(self, kept: NDArray[np.bool_]) -> "Predictions":
        return Predictions(self.form, self.values[kept], self.rows[kept])

    def numbers(self, position: int, shape: tuple[int, int]) -> NDArray[np.float64] | None:
        """Parse the prediction for one position into a probability per cell, or a row and a column.

        Return None if the prediction is blank, or is a reply that names no cell. Raise InputError if it is
        malformed.
        """
        value = self.values[position]
        if _is_blank(value):
            return None
        try:
            if self.form == "probability":
                return _grid(value, shape)
            if (self.form == "answer" or isinstance(value, str)) and (cell := answered_cell(_reply(value))):
                return np.array(cell, np.float64)
            return _cell(value) if self.form == "cell" else None
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else f"{error!s:.200}"
            raise InputError(f"row {self.rows[position]} of the predictions: {cause}.") from None


def match(predictions: Any, positions: pd.DataFrame, column: str | None = None) -> Predictions:
    """Choose the predictions' column, and put its values in the order of the positions."""
    frame = predictions.to_pandas() if hasattr(predictions, "to_pandas") else predictions
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"the predictions must be a DataFrame with {NEEDED}.")
    if frame.index.name == "position_id" and "position_id" not in frame:
        frame = frame.reset_index()
    frame = frame.rename(columns=_column_name)
    name = _chosen_column(frame, column)
    places = _places(frame["position_id"], _ids(positions))
    given = np.where(frame[name].isna(), None, frame[name].to_numpy(object))  # type: ignore[call-overload]
    values, rows = np.full(len(positions), None, object), np.zeros(len(positions), np.int64)
    values[places], rows[places] = given, np.arange(1, len(frame) + 1)
    if column is None and name == "probability" and _has_labels(frame, given, positions.iloc[places]):
        raise InputError(
            "the predictions carry the labels of their positions, and probability is a label. "
            f"{_how_to_choose(frame)}"
        )
    return Predictions(name if name in FORMS else _commonest_form(given), values, rows)


def _column_name(name: object) -> str:
    return re.sub(r"^position[ -]?id$", "position_id", str(name).strip().lower())


def _chosen_column(frame: pd.DataFrame, column: str | None) -> str:
    names = list(frame.columns)
    if names.count("position_id") != 1:
        raise InputError(f"the predictions need one column position_id. They have {_listed(frame)}.")
    wanted = FORMS if column is None else (_column_name(column),)
    found = [name for name in names if name in wanted]
    if len(found) == 1:
        return str(found[0])
    needed = NEEDED if column is None else f"the column {column!r}"
    label = " In the dataset's own rows, probability is a label." if "probability" in found else ""
    raise InputError(f"the predictions need {needed} (and only one).{label} {_how_to_choose(frame)}")


def _how_to_choose(frame: pd.DataFrame) -> str:
    return f"Name the model's column with --column (in Python, column=). They have {_listed(frame)}."


def _listed(frame: pd.DataFrame) -> str:
    return ", ".join(f"{name!r:.40}" for name in frame.columns[:40]) or "no column"


def _has_labels(frame: pd.DataFrame, given: NDArray[np.object_], positions: pd.DataFrame) -> bool:
    """Tell whether `probability` may be a copy of the label, with the model's output in another column."""
    others = set(frame.columns) - {"position_id", "probability", ""}
    if others & _LABELS:
        return True
    with suppress(TypeError, ValueError, OverflowError):  # a malformed grid is refused later, with its row
        pairs = zip(given[:_SAMPLE], positions["probability"], strict=False)
        return bool(others and len(given)) and all(
            np.allclose(_numbers(said).ravel(), _numbers(truth), atol=_ROUNDING, equal_nan=True)
            for said, truth in pairs
        )
    return False


def _ids(positions: pd.DataFrame) -> "pd.Index[str]":
    ids = pd.Index(
        positions["position_id"]
        if "position_id" in positions
        else position_ids(positions["mines"].tolist(), positions["view"].tolist())
    )
    if ids.has_duplicates:
        raise InputError(
            f"the positions hold {ids[ids.duplicated()][0]} twice. Use drop_duplicates('position_id')."
        )
    return ids


def _places(named: "pd.Series[Any]", ids: "pd.Index[str]") -> NDArray[np.intp]:
    """Return the index in `ids` of each id in `named`. Raise InputError for an unknown or repeated id."""
    given = pd.Index([str(name).strip().lower() if np.isscalar(name) else "" for name in named.tolist()])
    places = ids.get_indexer(given)
    if (places < 0).any():
        row = int(np.argmax(places < 0))
        raise InputError(
            f"row {row + 1} of the predictions: no position has the position_id {given[row]!r:.60}. "
            "Score against the positions that the model was given."
        )
    if given.has_duplicates:
        row = int(np.argmax(given.duplicated()))
        raise InputError(
            f"row {row + 1} of the predictions repeats the position_id {given[row]} of row "
            f"{np.argmax(given == given[row]) + 1}. Give each position one prediction."
        )
    return places


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _commonest_form(values: NDArray[np.object_]) -> str:
    """Return the one of `FORMS` that most of a column's first values have."""
    sample = [value for value in values if not _is_blank(value)][:_SAMPLE]
    return Counter(map(_form, sample)).most_common(1)[0][0] if sample else "answer"


def _form(value: Any) -> str:
    try:
        count = _numbers(value).size
    except (TypeError, ValueError, OverflowError):
        return "answer"
    return "answer" if count < 2 else "cell" if count == 2 else "probability"


def _reply(value: Any) -> Any:
    """Parse a chat message that was saved as JSON or Python text. Return other replies as they are.

    Parsing lets the caller read the message's content without its reasoning.
    """
    if isinstance(value, str) and _PRINTED_MESSAGE.match(value):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                parsed = parse(value)
                if not isinstance(parsed, Mapping) or "role" in parsed or "content" in parsed:
                    return parsed
    return str(value) if np.isscalar(value) else value


def _grid(value: Any, shape: tuple[int, int]) -> NDArray[np.float64]:
    numbers, (rows, cols) = _numbers(value), shape
    if numbers.shape not in (shape, (rows * cols,)):
        found = " rows of ".join(map(str, numbers.shape or [1]))
        raise ValueError(f"its position has {rows} rows of {cols} cells, but probability has {found}")
    return numbers.ravel()


def _cell(value: Any) -> NDArray[np.float64]:
    numbers = _numbers(value)
    if numbers.shape != (2,) or any(number % 1 > 0 for number in numbers.tolist()):
        raise ValueError(f"a cell must be [row, col] in whole numbers, not {value!r:.40}")
    return numbers


def _numbers(value: Any) -> NDArray[np.float64]:
    """Read numbers from a list, a list of lists, or either as Python, NumPy or JSON would print it."""
    if isinstance(value, str):
        text = _NUMPY_NAME.sub("", value) if "(" in value else value
        text = text.lower().replace("null", "nan").replace("none", "nan")
        if "..." in text:
            raise ValueError("the numbers were cut short with '...'. Write them as a list, or use Parquet")
        if text.count("[") > 1:
            value = [row.translate(_PUNCTUATION).split() for row in re.findall(r"\[([^][]*)\]", text)]
        else:
            value = text.translate(_PUNCTUATION).split()
    elif isinstance(value, np.ndarray) and value.dtype == object:  # as Parquet gives a list of lists
        value = value.tolist()
    return np.asarray(value, np.float64)
