"""Boards as three well-known programming exercises write them: Exercism's, UVa 10189 and Hyperskill's."""

import re

import numpy as np

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Grid, Header, Row, around
from minesweep.boards.reading.headers import read_header

_EXERCISM_ROW = re.compile(r"[ *1-8]*")
_EXERCISM_RULE = re.compile(r"\+-+\+ *")
_CONTEST_SIZE = re.compile(r"([1-9]\d{0,8})[ \t]+([1-9]\d{0,8})")
_CONTEST_ROW = re.compile(r"[*#.]+")
_HYPERSKILL_RULE = r" *+[-—]++\|[-—]++\| *+$"
HYPERSKILL = re.compile(
    rf"^ *+\|1\d*+\| *+\n{_HYPERSKILL_RULE}\n((?: *+\d++\|[1-8./*X]++\| *+\n)++){_HYPERSKILL_RULE}",
    re.M | re.I,
)


def is_exercism(text: str) -> bool:
    """Tell whether the text is an Exercism layout: rows of spaces and `*`, perhaps with clues.

    If there are clues, a space beside a mine cannot be a cell, so such a text does not match.
    """
    grid = exercism_grid(text)
    used = set(grid.spellings)
    if not {" ", "*"} <= {cell or " " for cell in used} or not _EXERCISM_ROW.fullmatch("".join(used)):
        return False
    if used == {"", "*"}:
        return True
    return not grid.fault and not np.any(around(grid.where({"*"}))[grid.where({""})])


def exercism_grid(text: str) -> Grid:
    """Read a layout in which every character is a cell, with or without a frame of `+`, `-` and `|`."""
    lines = list(enumerate(text.rstrip("\n").split("\n"), 1))[len(text) - len(text.lstrip("\n")) :]
    if len(lines) > 2 and all(_EXERCISM_RULE.fullmatch(lines[end][1]) for end in (0, -1)):
        lines = [(number, line.rstrip().removeprefix("|").removesuffix("|")) for number, line in lines[1:-1]]
    rows = [Row(f"line {number}", [cell.strip(" ") for cell in line]) for number, line in lines]
    return Grid(rows, Header("layout"), ("Read every space as a cell without a mine.",))


def is_contest(text: str) -> bool:
    """Tell whether the text is a UVa 10189 input: `ROWS COLS`, the rows, and a closing `0 0`."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    is_closed = len(lines) > 2 and lines[-1].split() == ["0", "0"] and _CONTEST_SIZE.fullmatch(lines[0])
    return bool(is_closed and _CONTEST_ROW.fullmatch(lines[1]))


def contest_grid(text: str) -> Grid:
    """Read a line of `ROWS COLS`, rows of `*` and `.`, and the `0 0` that ends the input."""
    lines = [(f"line {n}", line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines or not (size := _CONTEST_SIZE.fullmatch(lines[0][1])):
        raise InputError("a contest's field starts with a line of ROWS COLS. Try --format grid.")
    body = lines[1 : -1 if lines[-1][1].split() == ["0", "0"] else None]
    if second := next((place for place, line in body if _CONTEST_SIZE.fullmatch(line)), None):
        raise InputError(f"{second} starts a second field. Give one board at a time.")
    header = Header("layout", (int(size[1]), int(size[2])), lines[0][0])
    return Grid([Row(place, list(line)) for place, line in body], header)


def hyperskill_grid(text: str) -> Grid:
    """Read numbered rows between bars, with `/` for a zero, `.` for a hidden cell and `*` for a flag."""
    frames = list(HYPERSKILL.finditer(text))
    if len(frames) != 1:
        raise InputError(f"expected one board in Hyperskill's frame, but found {len(frames)}. Give one.")
    first = text.count("\n", 0, frames[0].start(1)) + 1
    lines = enumerate(frames[0][1].splitlines(), first)
    rows = [Row(f"line {number}", list(line.split("|")[1])) for number, line in lines]
    prose = [(f"line {n}", line) for n, line in enumerate(text.split("\n"), 1) if line and "|" not in line]
    return Grid(rows, read_header(prose)._replace(dialect="hyperskill"))
