"""Boards that come with a structure: arrays, JSON, rows of our tables and ms_toollib's `.board`."""

import csv
import io
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Count, Dialect, Grid, Header, Row, check_sides
from minesweep.boards.reading.headers import read_header
from minesweep.boards.reading.lines import is_compact, split_cells
from minesweep.boards.reading.symbols import tidy

_BOARD_KEYS = ("view", "layout", "game_board", "board", "grid")
_COUNT_KEYS = ("mines", "total_mines", "num_mines", "n_mines", "mine_count")  # minesweepr says total_mines
_SECTION = re.compile(r"^[ \t]*\[(view|real)\][ \t]*$", re.I | re.M)

_FENCE_OR_COMMENT = re.compile(r"^ *(```[a-z]* *|// (?!.*(?i:mine|bomb)).*)$", re.M)


def structured_grid(text: str, wants_layout: bool) -> Grid | None:
    """The board in a text that has a structure, or None if it is free form."""
    if _SECTION.search(text):
        return _board_file(text, wants_layout)
    bare = _FENCE_OR_COMMENT.sub("", text)
    return _json(bare) if bare.lstrip().startswith(("[", "{")) else _table_row(text)


def value_grid(value: Any) -> Grid:
    """The board in an array, a list of rows or a record."""
    if hasattr(value, "columns") and set(value.columns) & set(_BOARD_KEYS):  # a DataFrame of records
        value = value.to_dict("records")
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        if len(value) > 1:
            raise InputError(f"the table has {len(value):,} rows. Give the one row to analyse.")
        value = value[0]
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if hasattr(value, "keys") and not hasattr(value, "columns"):
        return _record({str(key).strip().lower(): item for key, item in dict(value).items()})
    return Grid(_rows(value), Header())


def _record(record: Mapping[str, Any]) -> Grid:
    key = next((key for key in _BOARD_KEYS if key in record), None)
    if key is None:
        raise InputError("the record holds no board. Give it a 'view' or a 'layout'.")
    stated = [key for key in _COUNT_KEYS if record.get(key) not in (None, "")]
    counts = tuple(Count(_whole(record, key), f"the field {key!r}") for key in stated)
    header = Header(Dialect.LAYOUT if key == "layout" else Dialect.PLAIN, counts=counts)
    if key == "layout" and "click_row" in record and "click_col" in record:
        header = replace(header, click=(_whole(record, "click_row"), _whole(record, "click_col")))
    board = record[key]
    return Grid(_rows(board.splitlines() if isinstance(board, str) else board), header)


def _whole(record: Mapping[str, Any], key: str) -> int:
    text = str(record[key]).strip()
    if not re.fullmatch(r"-?[0-9]{1,9}(\.0*)?", text):
        raise InputError(f"the field {key!r} must be a whole number, not {text[:20]!r}.")
    return int(float(text))


def _rows(value: Any) -> list[Row]:
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if getattr(value, "ndim", 0) == 2:
        check_sides(*value.shape)
    rows = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(rows, list | tuple):
        rows = [row.tolist() if hasattr(row, "tolist") else row for row in rows]
        if all(isinstance(row, str) for row in rows):
            split = [Row(f"row {r}", split_cells(tidy(row))) for r, row in enumerate(rows) if row.strip()]
            compact = is_compact(split)
            return [Row(place, list(" ".join(cells)) if compact else cells) for place, cells in split]
        if all(isinstance(row, list | tuple) for row in rows):
            return [Row(f"row {r}", [_cell(cell) for cell in row]) for r, row in enumerate(rows)]
    raise InputError("a board must have two dimensions. Give text, a 2-D array or a list of rows.")


def _cell(value: object) -> str:
    if isinstance(value, list | tuple | dict):
        raise InputError(
            "a board must have two dimensions, and this has more. Give one number for each cell."
        )
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value).strip()


def _json(text: str) -> Grid | None:
    try:
        value, end = json.JSONDecoder().raw_decode(text := text.strip())
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and re.match(r'\{\s*"', text):
            raise InputError(
                f"line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}. Correct it there."
            ) from None
        return None
    if isinstance(value, dict) and text[end:]:
        raise InputError("more text follows the first JSON record. Give one record at a time.")
    is_one_row = isinstance(value, list) and not any(isinstance(row, list | dict | str) for row in value)
    return None if text[end:] or is_one_row else value_grid(value)


def _table_row(text: str) -> Grid | None:
    """A row of `boards` or `positions`, saved as CSV under its column names."""
    names = text.lstrip().partition("\n")[0].lower()
    for separator in ",;\t":
        columns = {name.strip(' "') for name in names.split(separator)}
        if columns & {"view", "layout"} and columns & {"mines", "click_row"}:
            try:
                records = list(csv.DictReader(io.StringIO(text.lstrip()), delimiter=separator))
            except csv.Error as error:
                raise InputError(f"the table is not valid CSV: {error}. Save its row again.") from None
            return value_grid([record for record in records if any(record.values())])
    return None


def _board_file(text: str, wants_layout: bool) -> Grid:
    sections: dict[str, list[Row]] = {}
    metadata = []
    rows = None
    for number, line in enumerate((line.strip() for line in text.split("\n")), 1):
        if section := _SECTION.match(line):
            if section[1].lower() in sections:
                raise InputError(f"line {number} starts a second {line}. Give one board at a time.")
            rows = sections[section[1].lower()] = []
        elif re.match(r"(rows|columns|mines) ?:", line, re.I):
            metadata.append((f"line {number}", line))
        # A row can start with #, the symbol of a wrong flag, but it holds no space.
        elif rows is not None and line and not line.startswith(("# ", "```")) and ":" not in line:
            rows.append(Row(f"line {number}", list(line)))
    name = "real" if "view" not in sections or (wants_layout and "real" in sections) else "view"
    dialect = Dialect.LAYOUT if name == "real" else Dialect.BOARD
    return Grid(sections[name], replace(read_header(metadata), dialect=dialect))
