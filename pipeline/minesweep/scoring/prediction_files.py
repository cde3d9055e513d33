"""Reading a file of predictions, whose suffix gives its format and its compression."""

import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.io.common import get_handle  # type: ignore[import-not-found]

from minesweep.base.decoding import decode
from minesweep.base.errors import InputError
from minesweep.scoring.predictions import NEEDED

MOST_MEBIBYTES = 512  # of text, once unpacked
MOST_COLUMNS = 200  # short rows are padded to the widest, so more would let a small file fill the memory

_NAME = re.compile(r".*\.(?:parquet|(?:(?P<csv>csv|tsv)|(?P<json>jsonl?|ndjson))(?:\.(?:gz|bz2|xz|zst))?)")
# The first line that has position_id as a whole field. A title may mention it too.
_HEADER = re.compile(r'(?im)^(?:.*[,;\t|\r])?[ "]{0,9}position[ _-]?id[ "]*(?:[,;\t|\r]|$)')


def read_predictions(path: Path) -> pd.DataFrame:
    if not (name := _NAME.fullmatch(path.name.lower())):
        raise InputError(
            f"cannot tell the format of {path} from its name. End it in .parquet, .csv, .tsv, .jsonl or "
            ".json. If the text is compressed, add .gz, .bz2, .xz or .zst. Save a workbook as CSV."
        )
    try:
        if name["csv"]:
            return _csv_records(_text(path))
        return _json_records(_text(path)) if name["json"] else pd.read_parquet(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}.") from None
    except Exception as error:  # each decompressor has errors of its own
        cause = str(error).strip().rstrip(".")
        raise InputError(
            f"cannot read {path}: {cause}. It must be what its suffix says, with {NEEDED}."
        ) from None


def _text(path: Path) -> str:
    if path.suffix.lower() == ".zst":  # pandas would need another package, which accepts a cut file
        file = pa.input_stream(path, "zstd")
    else:
        file = get_handle(path, "rb", compression="infer", is_text=False).handle
    with file:
        data = file.read((MOST_MEBIBYTES << 20) + 1)
    if len(data) > MOST_MEBIBYTES << 20:
        raise ValueError(f"it holds more than {MOST_MEBIBYTES} MiB, which only a Parquet file may")
    return decode(data)


def _json_records(text: str) -> pd.DataFrame:
    """Parse JSON Lines or one array. Unlike `pd.read_json`, this names the line that is at fault."""
    if re.match(r"\s*\[\s*[][{]", text):  # one array, and not a line of a log such as "[INFO] ..."
        records = _parsed(text, 1)
    elif re.match(r"\s*\{ *\r?\n", text):  # one indented object
        records = [_parsed(text, 1)]
    else:
        lines = enumerate(re.split(r"\r\n?|\n", text), 1)
        records = [_parsed(line, number) for number, line in lines if line.strip()]
    if not all(isinstance(record, Mapping) for record in records):
        raise ValueError("each prediction must be a JSON object")
    if len(records) == 1 and all(isinstance(value, Mapping | list) for value in records[0].values()):
        raise ValueError('it is one JSON object. Write one for each prediction, as orient="records" does')
    _check_width(len({name for record in records for name in record}))
    return pd.DataFrame(records, dtype=object)


def _parsed(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {first_line + error.lineno - 1} is not JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError(f"the JSON that starts on line {first_line} is nested too deeply") from None


def _csv_records(text: str) -> pd.DataFrame:
    if not (found := _HEADER.search(text, 0, 1 << 20)):
        raise ValueError("it has no header with position_id")
    table = text[found.start() :]  # a spreadsheet may have a title above the header
    header = re.split(r"[\r\n]", table, maxsplit=1)[0]
    separator = max(",;\t|", key=header.count)
    _check_width(header.count(separator) + 1)
    # With the header read as a row, a line that has too many fields is an error and not an index.
    cells = pd.read_csv(
        io.StringIO(table), sep=separator, header=None, dtype=object, na_filter=False, skipinitialspace=True
    )
    rows = cells[1:].set_axis(list(cells.iloc[0]), axis="columns")
    return rows[(rows != "").any(axis="columns")]


def _check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise ValueError(f"it has {columns:,} columns, past the limit of {MOST_COLUMNS}")
