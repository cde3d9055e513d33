"""A model's predictions: read from a file, matched with their positions, and parsed.

A prediction in the wrong form is refused. One that is well formed but absurd is the model's to answer for.
"""

import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from minesweep.base.decoding import decode
from minesweep.base.errors import InputError
from minesweep.scoring.questions import last_cell

FORMS = ("probability", "cell", "answer")
_COLUMNS = "position_id, and one of probability, cell or answer"
_HEADER = re.compile(r"^.*?\bposition[ _-]?id\b", re.IGNORECASE | re.MULTILINE)
_PUNCTUATION = str.maketrans("[](),;", "      ")
_NUMPY_NAME = re.compile(r"np\.\w+|array|dtype=\w+")


class Predictions(NamedTuple):
    form: str
    values: NDArray[np.object_]  # as given, one for each position; None where there is none
    rows: NDArray[np.int64]  # where each was given, from 1

    def only(self, kept: NDArray[np.bool_]) -> "Predictions":
        return Predictions(self.form, self.values[kept], self.rows[kept])

    def numbers(self, position: int, shape: tuple[int, int]) -> NDArray[np.float64] | None:
        """A probability for each cell, or a row and a column. None if the model gave neither."""
        value = self.values[position]
        if value is None or (isinstance(value, str) and not value.strip()):
            return None
        if self.form == "answer" and not isinstance(value, str) and np.ndim(value):
            raise InputError(f"row {self.rows[position]} of the predictions: an answer must be one text.")
        if self.form != "probability" and not np.ndim(value) and (cell := last_cell(str(value))):
            return np.array(cell, np.float64)
        if self.form == "answer":
            return None
        try:
            return _grid(value, shape) if self.form == "probability" else _cell(value)
        except (TypeError, ValueError) as error:
            raise InputError(f"row {self.rows[position]} of the predictions: {error}.") from None


def match(predictions: Any, ids: "pd.Index[str]") -> Predictions:
    """The predictions in the order of `ids`."""
    frame = predictions.to_pandas() if hasattr(predictions, "to_pandas") else predictions
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"the predictions must be a DataFrame with {_COLUMNS}.")
    if frame.index.name == "position_id" and "position_id" not in frame:
        frame = frame.reset_index()
    frame = frame.rename(columns=_column_name)
    forms = [name for name in frame.columns if name in FORMS]
    if list(frame.columns).count("position_id") != 1 or len(forms) != 1:
        found = ", ".join(map(repr, frame.columns[:30])) or "no column"
        raise InputError(f"the predictions need {_COLUMNS} (and only one). They have {found}.")
    given = pd.Index(frame["position_id"].astype(str).fillna("").str.strip().str.lower())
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
    values, rows = np.full(len(ids), None, object), np.zeros(len(ids), np.int64)
    values[places] = np.where(frame[forms[0]].isna(), None, frame[forms[0]].to_numpy(object))  # type: ignore
    rows[places] = np.arange(1, len(frame) + 1)
    return Predictions(forms[0], values, rows)


def read_predictions(path: Path) -> pd.DataFrame:
    """Parquet, JSON Lines or CSV, whatever the file is called."""
    try:
        data = path.read_bytes()
        if data.startswith(b"PAR1"):
            return pd.read_parquet(io.BytesIO(data))
        text = decode(data).strip()
        return _json_records(text) if text.startswith(("{", "[")) else _csv_records(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, pa.ArrowException) as error:
        cause = str(error).strip().rstrip(".")
        raise InputError(
            f"cannot read {path}: {cause}. Give Parquet, CSV or JSON Lines with {_COLUMNS}."
        ) from None


def _json_records(text: str) -> pd.DataFrame:
    if text.startswith("["):
        records = json.loads(text)
    else:
        records = []
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            try:
                records += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not JSON ({error.msg})") from None
    if not all(isinstance(record, Mapping) for record in records):
        raise ValueError("each prediction must be a JSON object")
    return pd.DataFrame(records, dtype=object)


def _csv_records(text: str) -> pd.DataFrame:
    if not (header := _HEADER.search(text)):
        raise ValueError("it has no header with position_id")
    table = text[header.start() :]
    separator = max(",;\t|", key=re.split(r"[\r\n]", table, maxsplit=1)[0].count)
    # With the header read as a row, a line that has too many fields is an error and not an index.
    cells = pd.read_csv(
        io.StringIO(table), sep=separator, header=None, dtype=object, na_filter=False, skipinitialspace=True
    )
    rows = cells[1:].set_axis(list(cells.iloc[0]), axis="columns")
    return rows[(rows != "").any(axis="columns")]


def _column_name(name: object) -> str:
    return re.sub(r"^position[ -]?id$", "position_id", str(name).strip().lower())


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
    """From a list, a list of lists, or either as Python, NumPy or JSON would print it."""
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
