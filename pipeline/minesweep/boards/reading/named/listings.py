"""Text formats with a fixed shape: `.mine`, ms_toollib's `.board`, and a list of coordinates."""

import re

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Grid, Row, check_sides
from minesweep.boards.reading.headers import read_header

# The header, the rows, then a footer whose every line holds a word.
_MINE_FILE = re.compile(
    r"(\s*\d+x\d+x\d+) *\n((?:[0-8HFM?]+ *(?:\n|$))++)(?:\s|(?=.*[^\W\dHFM]{2}).+)*+", re.I
)
SECTION = re.compile(r"^[ \t]*\[(view|real)\][ \t]*$", re.I | re.M)
_ENTRY = re.compile(r"[(\[r] ?(\d{1,9}) ?[,c] ?(\d{1,9}) ?[)\]]? ?(?:[:=]|->) *['\"]?([^\s,;'\"(]*)")


def is_mine_file(text: str) -> bool:
    """Tell whether the text is a .mine file.

    Require an H among the cells: without one, a header such as `1x1x1` could be a row with x for hidden.
    """
    return bool((match := _MINE_FILE.fullmatch(text)) and "h" in match[2].lower())


def mine_grid(text: str) -> Grid:
    if not (match := _MINE_FILE.fullmatch(text)):
        raise InputError(
            "a .mine file is a line such as 30x16x99, then rows of 0 to 8, H and F. Try --format grid."
        )
    first = match[1].count("\n") + 1
    rows = [Row(f"line {number}", list(row)) for number, row in enumerate(match[2].split(), first + 1)]
    return Grid(rows, read_header([(f"line {first}", match[1].strip())]))


def board_grid(text: str, wants_layout: bool) -> Grid:
    sections: dict[str, list[Row]] = {}
    metadata = []
    rows: list[Row] = []
    for number, line in enumerate((line.strip() for line in text.split("\n")), 1):
        if section := SECTION.match(line):
            if section[1].lower() in sections:
                raise InputError(f"line {number} starts a second {line}. Give one board at a time.")
            rows = sections[section[1].lower()] = []
        elif re.match(r"(rows|columns|mines) ?:", line, re.I):
            metadata.append((f"line {number}", line))
        # A row can start with #, the symbol of a wrong flag, but it holds no space.
        elif line and not line.startswith("# ") and ":" not in line:
            rows.append(Row(f"line {number}", list(line)))
    header = read_header(metadata)
    if "real" in sections and (wants_layout or "view" not in sections):
        return Grid(sections["real"], header._replace(dialect="layout"))
    return Grid(sections.get("view", []), header._replace(dialect="board"))


def lists_coordinates(text: str) -> bool:
    """Tell whether the text lists cells as `(1,1): ?`: it starts with such an entry, or has over five."""
    return bool(_ENTRY.match(text.lstrip())) or sum(len(value) < 3 for *_, value in _ENTRY.findall(text)) > 5


def coordinates_grid(text: str) -> Grid:
    """Read `(ROW,COL): SYMBOL` for every cell, counted from 0 or from 1."""
    cells: dict[tuple[int, int], str] = {}
    prose = []
    for number, line in enumerate(text.split("\n"), 1):
        for row, col, symbol in (entries := _ENTRY.findall(line)):
            if cells.setdefault((int(row), int(col)), symbol) != symbol:
                raise InputError(f"line {number} gives ({row},{col}) a second value. Give each cell once.")
        prose += [(f"line {number}", line)] if line and not entries else []
    first = int(all(row and col for row, col in cells))
    rows, cols = (range(first, max((cell[axis] for cell in cells), default=0) + 1) for axis in (0, 1))
    check_sides(len(rows), len(cols))
    if missing := next((f"({r},{c})" for r in rows for c in cols if (r, c) not in cells), None):
        raise InputError(f"the list of coordinates lacks {missing}. Give every cell, the hidden ones too.")
    note = f"Read the coordinates as (row, column) from {first}; here they count from 0."
    return Grid([Row(f"row {r}", [cells[r, c] for c in cols]) for r in rows], read_header(prose), (note,))
