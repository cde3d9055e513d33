"""Boards that come with a structure: arrays, JSON, and rows of our tables."""

import csv
import io
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from minesweep.base.errors import InputError
from minesweep.boards.reading.free.grids import line_grid
from minesweep.boards.reading.free.lines import Line
from minesweep.boards.reading.grid import (
    Grid,
    Header,
    Mask,
    MineCount,
    Row,
    around,
    check_sides,
    grid_of,
)
from minesweep.boards.reading.layouts import layout_grid, layout_of, mine_symbol
from minesweep.boards.reading.named.exercises import exercism_grid, is_exercism
from minesweep.boards.reading.symbols import ALWAYS_HIDDEN, CLUES, canonical, tidy

# The names of a record's fields, in lower case and without their underscores.
_VIEWS = ("view", "layout", "gameboard", "board", "grid", "field", "puzzle", "state", "observation", "obs")
_LAYOUT = (
    "layout|solution|(board|is|has)?(mine|bomb)s?(map|mask|grid|board|field|layout|positions|locations)?"
)
_COUNT = "(total|num|n)?(mines|bombs)|minecount"
_SIDES = ("(n|num)?rows|height", "(n|num)?(cols|columns)|width")
_REVEALED = "(is)?(revealed|opened|open|visible|uncovered)(mask|cells)?"
_HIDDEN = "(is)?(hidden|covered|closed|unrevealed)(mask|cells)?"
_FLAGGED = "(is)?flag(s|ged)?(mask|cells)?"
_TRUTH = {"0": False, "1": True, "false": False, "true": True}


def is_json(text: str) -> bool:
    """Tell whether the text is a JSON object, even a malformed one, or a JSON list of rows or records.

    Other text in brackets is left to the free-form reader.
    """
    try:
        value = json.loads(text) if text.lstrip().startswith(("[", "{")) else None
    except ValueError:
        return bool(re.match(r'\s*\{\s*"', text))
    return isinstance(value, dict) or any(isinstance(row, list | dict | str) for row in value or ())


def json_grid(text: str, wants_layout: bool) -> Grid:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise InputError(f"the text is not one valid JSON value ({error}). Correct it there.") from None
    return value_grid(value, wants_layout)


def table_separator(text: str) -> str | None:
    """Return the CSV separator if the first line has the column names of a table of boards, or else None."""
    for separator in ",;\t":
        columns = {name.strip(' "') for name in text.lstrip().partition("\n")[0].lower().split(separator)}
        if columns & {"view", "layout"} and columns & {"mines", "click_row"}:
            return separator
    return None


def table_grid(text: str, wants_layout: bool) -> Grid:
    try:
        records = list(csv.DictReader(io.StringIO(text.lstrip()), delimiter=table_separator(text) or ","))
    except csv.Error as error:
        raise InputError(f"the table is not valid CSV: {error}. Save its row again.") from None
    return value_grid([record for record in records if any(record.values())], wants_layout)


def value_grid(value: Any, wants_layout: bool) -> Grid:
    """Read the board in an array, a list of rows or a record."""
    if hasattr(value, "columns") and set(map(_plain, value.columns)) & set(_VIEWS):  # a DataFrame of records
        value = value.to_dict("records")
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        if len(value) > 1:
            raise InputError(f"the table has {len(value):,} rows. Give the one row to analyse.")
        value = value[0]
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if hasattr(value, "keys") and not hasattr(value, "columns"):
        return _record({str(key).strip(): _listed(item) for key, item in dict(value).items()}, wants_layout)
    return _matrix(value, Header(), wants_layout)


def _record(record: dict[str, Any], wants_layout: bool) -> Grid:
    boards = {key: value for key, value in record.items() if isinstance(value, list)}
    boards |= {key: value.splitlines() for key, value in record.items() if _holds_rows(key, value)}
    numbers = {
        key: record[key] for key in record if key not in boards and str(record[key]) not in ("None", "")
    }
    views, layouts = [key for name in _VIEWS for key in _named(boards, name)], _named(boards, _LAYOUT)
    key = next(iter(layouts + views if wants_layout else views + layouts), None)
    if key is None:
        raise InputError("the record holds no board. Give it a 'view' or a 'layout'.")
    header = Header(
        counts=tuple(MineCount(_whole(record, k), f"the field {k!r}") for k in _named(numbers, _COUNT))
    )
    if key in layouts:
        click = _pair(numbers, "clickrow", "clickcol")
        header = header._replace(dialect="layout", click=click)
    size = _pair(numbers, *_SIDES) if key in layouts and _is_pairs(boards[key]) else None
    if size and size != (len(boards[key]), 2):
        check_sides(*size)
        grid = layout_grid(_mask(boards, key, size), header, f"Read {key!r} as [row, col], from 0.")
    else:
        grid = _matrix(boards[key], header, wants_layout or key in layouts).checked()
    hides_cells = grid.symbols.keys() & {*ALWAYS_HIDDEN, "?", "#"} or _plain(key) == "view"
    others = {other: value for other, value in boards.items() if other not in (key, *layouts)}
    return grid if wants_layout or hides_cells else _masked(grid, others)


def _masked(grid: Grid, fields: dict[str, list[Any]]) -> Grid:
    """Hide the cells that a mask among the other `fields` says the player cannot see."""
    key = next((key for names in (_REVEALED, _HIDDEN, "mask") for key in _named(fields, names)), None)
    is_layout = grid.header.dialect == "layout"
    layout = layout_of(grid) if is_layout or mine_symbol(grid) or grid.symbols.keys() <= {"0", "1"} else None
    if key is None or (_plain(key) == "mask" and not (layout is not None and layout.any())):
        unread = [key for key in fields if _is_mask(fields[key], grid.shape) and not _named([key], _FLAGGED)]
        # Ignore a mask that only marks which cells are clues, since it adds nothing.
        unread = [
            key for key in unread if len(set((_mask(fields, key, grid.shape) ^ grid.where(CLUES)).flat)) > 1
        ]
        if unread and (key or mine_symbol(grid)):
            raise InputError(
                f"cannot tell what {unread[0]!r} marks. Name it 'revealed' or 'hidden', or drop it."
            )
        return grid
    shown = _mask(fields, key, grid.shape)
    if _named([key], _HIDDEN) or (_plain(key) == "mask" and shown[layout].all()):
        shown = ~shown
    cells, counts = np.array([row.cells for row in grid.rows]), grid.header.counts
    # A view that hides its cells as -1 can look like a layout, but then no safe cell is hidden.
    if layout is not None and (is_layout or ((layout & ~shown).any() and (~layout & ~shown).any())):
        if (layout & shown).any():
            raise InputError(f"{grid.locate(layout & shown)} is a mine, but {key!r} reveals it. Hide it.")
        cells, counts = around(layout).astype(str), (*counts, MineCount(int(layout.sum()), "the layout"))
    cells = np.where(shown, cells, "H")
    for flags in _named(fields, _FLAGGED):
        cells[_mask(fields, flags, grid.shape) & ~shown] = "F"
    return grid_of(cells, Header(counts=counts), f"Took the revealed cells from {key!r}.")


def _mask(fields: dict[str, list[Any]], key: str, shape: tuple[int, int]) -> Mask:
    """Read the field `key`, which is a grid of true and false or a list of [row, col]."""
    if _is_mask(value := fields[key], shape):
        return np.array([[_TRUTH[canonical(str(cell))] for cell in row] for row in value])
    if not _is_pairs(value) or not all(0 <= row < shape[0] and 0 <= col < shape[1] for row, col in value):
        raise InputError(
            f"the field {key!r} must be {shape[0]} rows of {shape[1]} true or false, or a list of [row, col] "
            "on the board, from 0."
        )
    mask = np.zeros(shape, bool)
    mask[[row for row, _ in value], [col for _, col in value]] = True
    return mask


def _is_mask(value: list[Any], shape: tuple[int, int]) -> bool:
    fits = len(value) == shape[0] and all(
        isinstance(row, list | str) and len(row) == shape[1] for row in value
    )
    return fits and all(canonical(str(cell)) in _TRUTH for row in value for cell in row)


def _is_pairs(value: list[Any]) -> bool:
    return all(isinstance(pair, list) and list(map(type, pair)) == [int, int] for pair in value)


def _holds_rows(key: str, value: object) -> bool:
    """Tell whether a field's text is a board: it has a board's name, or several lines."""
    return isinstance(value, str) and (_plain(key) in _VIEWS or "\n" in value.strip())


def _plain(key: object) -> str:
    return re.sub(r"[ _-]", "", str(key).lower())


def _named(keys: Mapping[str, Any] | list[str], names: str) -> list[str]:
    return [key for key in keys if re.fullmatch(names, _plain(key))]


def _pair(record: dict[str, Any], *names: str) -> tuple[int, int] | None:
    first, second = (_named(record, name) for name in names)
    return (_whole(record, first[0]), _whole(record, second[0])) if first and second else None


def _whole(record: dict[str, Any], key: str) -> int:
    text = str(record[key]).strip()
    if not re.fullmatch(r"-?[0-9]{1,9}(\.0*)?", text):
        raise InputError(f"the field {key!r} must be a whole number, not {text[:20]!r}.")
    return int(float(text))


def _listed(value: Any) -> Any:
    """Turn arrays, frames and tuples into lists, two levels deep."""
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        return value
    return [
        row.tolist() if hasattr(row, "tolist") else list(row) if isinstance(row, tuple) else row
        for row in value
    ]


def _matrix(value: Any, header: Header, wants_layout: bool) -> Grid:
    if len(getattr(value, "shape", ())) == 2:
        check_sides(*value.shape)
    rows = _listed(value)
    if isinstance(rows, list) and all(isinstance(row, str) for row in rows):
        if wants_layout and is_exercism(text := "\n".join(rows)):
            return replace(exercism_grid(text), header=header._replace(dialect="layout"))
        lines = [Line(f"row {r}", tidy(row)) for r, row in enumerate(rows)]
        return line_grid(lines, header, labels=False, wants_layout=wants_layout)
    is_matrix = isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    if not is_matrix or any(isinstance(cell, list | tuple | dict) for row in rows for cell in row):
        raise InputError("a board must have two dimensions. Give one grid of whole numbers, -1 for hidden.")
    return Grid([Row(f"row {r}", list(map(_cell, row))) for r, row in enumerate(rows)], header)


def _cell(value: object) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
