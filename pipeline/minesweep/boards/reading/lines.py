"""Which lines of a text are the board, and the cells on each.

A title or a footer may be dropped, but a damaged first or last row must not be mistaken for one. So
a line is prose only if it holds a word, and even then not if it has the shape of a row.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Row, usual_width
from minesweep.boards.reading.headers import is_size_line, read_header
from minesweep.boards.reading.margins import counts_up
from minesweep.boards.reading.symbols import ALWAYS_HIDDEN, HIDDEN_OR_MINE, KNOWN, canonical
from minesweep_engine.game.rules import MAX_SIDE

_FENCE = re.compile(r"(?:```|~~~)[`~]*(?:[a-z]*\s*$)?|\[/?code\]|</?(?:pre|code)>", re.I)
_MATRIX_START = re.compile(r"[\[{]\s*[\[{]")
_MATRIX_ROW = re.compile(r"[\s,]*[\[{]([^\[\]{}]*)[\]}]")
_RULE = re.compile(r"[-_=+:|\s\u2500-\u257f]+")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d\d|\d:\d\d:\d\d")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_SYMBOL_LETTERS = frozenset(symbol for symbol in KNOWN if len(symbol) == 1)
_NAMED_LABEL = re.compile(r"\b(r|c)(?:ow|ol|olumn)[ _]?(\d{1,3})\b:?", re.I)
_PUNCTUATED_LABEL = re.compile(r"^\s*(?:r?(\d{1,3})|([a-z]))\s?[:)]", re.I)
_WRAPPING = " \t\"'`\u2018\u2019\u201c\u201d[]"
_BOLD = re.compile(r"^\s*\*\*([^*]{1,4})\*\*\s*$")
_BARS = str.maketrans("│┃║", "|||")
_SHORTEST_ROW_IN_PROSE = 4  # fewer symbols than this at the end of a sentence are chance
_MOST_LINES = 8 * MAX_SIDE  # leaves room for frames, labels and a long post
_LONGEST_LINE = 40 * MAX_SIDE  # np.savetxt takes 26 characters a cell


class Line(NamedTuple):
    place: str
    text: str


class Page(NamedTuple):
    rows: list[Row]  # still with their labels and padding
    prose: list[Line]
    texts: dict[str, str]  # each row's line, by place


def split_page(text: str) -> Page:
    lines, outside = _unfence(_numbered(text))
    lines = _within_bounds([line for line in lines if line.text.strip(" ")])
    lines = _without_rules(lines)
    rows = [Row(place, split_cells(text)) for place, text in lines]
    is_row = [not _is_prose(line.text, row.cells) for line, row in zip(lines, rows, strict=True)]
    filled = [index for index, row in enumerate(rows) if is_row[index] and any(row.cells)]
    size = None
    if len(filled) > 1 and is_size_line(lines[filled[0]].text) and _heads(rows, filled, lines[filled[0]]):
        size = read_header([lines[filled[0]]]).size
        is_row[filled.pop(0)] = False

    board = [rows[index] for index in filled]
    compact = is_compact(board)
    width = usual_width([Row(place, _spread(cells, compact)) for place, cells in board])
    for end, step in ((0, -1), (-1, 1)):
        while filled and _is_remark(_spread(rows[filled[end]].cells, compact), width):
            is_row[filled.pop(end)] = False
        beyond = filled[end] + step if filled else -1
        may_lack_a_row = 0 <= beyond < len(rows) and not (size and size.rows == len(filled))
        if may_lack_a_row and _is_damaged_row(lines[beyond], rows[beyond], compact, width):
            is_row[beyond] = True
            filled = sorted([*filled, beyond])
    # Prose amid the rows stays in, to be refused there. Only a comment may stand between them.
    for index in range(filled[0], filled[-1]) if filled else ():
        is_row[index] = is_row[index] or not lines[index].text.lstrip().startswith(("# ", "//"))

    prose = [line for line, kept in zip(lines, is_row, strict=True) if not kept]
    return Page([row for row, kept in zip(rows, is_row, strict=True) if kept], outside + prose, dict(lines))


def _within_bounds(lines: list[Line]) -> list[Line]:
    """Refuse at once what is far too much for one board, before each line is examined."""
    limit = f"too much for a board within the limit of {MAX_SIDE}x{MAX_SIDE}. Give one board."
    filled = [index for index, line in enumerate(lines) if line.text.strip(" \t,;")]
    if not filled:
        return lines[:_MOST_LINES]
    if filled[-1] - filled[0] > _MOST_LINES:
        raise InputError(f"the text runs to {lines[filled[-1]].place}, {limit}")
    for place, text in (lines[index] for index in filled):
        if len(text.strip()) > _LONGEST_LINE:
            raise InputError(f"{place} has {len(text):,} characters, {limit}")
    # A spreadsheet may save thousands of empty rows around the board.
    return lines[max(filled[0] - MAX_SIDE, 0) : filled[-1] + MAX_SIDE]


def split_cells(line: str) -> list[str]:
    """The fields of a line. An empty field between two separators is kept."""
    line = _NAMED_LABEL.sub(r"\1\2", line.translate(_BARS))
    line = _PUNCTUATED_LABEL.sub(lambda match: f"r{match[1]} " if match[1] else f"{match[2]} ", line, count=1)
    line = re.sub(r"\] ?\[", "|", line)
    if "|" in line:
        line = line.strip().removeprefix("|").removesuffix("|")
    separator = next((mark for mark in ";,|\t" if mark in line), " ")
    cells: list[str] = []
    for field in line.split(separator) if separator != " " else [line]:
        words = (
            (_BOLD.sub(r"\1", field) if separator == "|" else field)
            .strip(_WRAPPING)
            .replace("|", " ")
            .split()
        )
        cells += [word.strip(_WRAPPING).removeprefix("\\") for word in words] or [""]
    return cells


def is_compact(rows: list[Row]) -> bool:
    """Whether cells are single characters with nothing between them, perhaps between labels."""
    fields = [[cell for cell in row.cells if cell] for row in rows if any(row.cells)]
    if all(len(cell) == 1 for row in fields for cell in row):
        return False
    if 2 * sum(len(row) == 1 for row in fields) > len(fields):
        cells = {row[0] for row in fields}
        numeric = len(set(map(len, cells))) > 1 or any(cell in ("-1", "10") or "+" in cell for cell in cells)
        return not (numeric and all(canonical(cell) in KNOWN for cell in cells))  # a matrix of one column
    runs = [row[1] for row in fields if len(row) in (2, 3) and len(row[1]) > 1]
    return 2 * len(runs) >= len(fields) and any(canonical(run) not in KNOWN for run in runs)


def _spread(cells: list[str], compact: bool) -> list[str]:
    return list("".join(cells)) if compact else [cell for cell in cells if cell]


def _numbered(text: str) -> list[Line]:
    """The lines, but a matrix in nested brackets gives a line for each row, however it was wrapped."""
    first = 1
    lines: list[Line] = []
    if start := _MATRIX_START.search(text):
        position, rows = start.start() + 1, []
        while row := _MATRIX_ROW.match(text, position):
            rows.append(" ".join(row[1].split()))
            position = row.end()
        if rows and text[position:].lstrip(", \t\n").startswith(("]", "}")):
            # The fence keeps what surrounds the matrix, such as `board = array(`, out of the board.
            lines = _lines(text[: start.start()].replace("```", ""), 1)
            lines += [
                Line("", "```"),
                *(Line(f"row {r}", row) for r, row in enumerate(rows)),
                Line("", "```"),
            ]
            text, first = text[position:].replace("```", ""), text.count("\n", 0, position) + 1
    return lines + _lines(text, first)


def _lines(text: str, first: int) -> list[Line]:
    return [
        Line(f"line {n}", re.sub(r"^ *(?:> ?)+", "", line)) for n, line in enumerate(text.split("\n"), first)
    ]


def _unfence(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The lines inside code fences and those outside. Without a closed fence, all are inside."""
    inside: list[Line] = []
    outside: list[Line] = []
    fences = 0
    for place, text in lines:
        for index, part in enumerate(_FENCE.split(text)):
            fences += index > 0
            (inside if fences % 2 else outside).append(Line(place, part))
    if fences % 2 or not any(line.text.strip() for line in inside):
        return [Line(place, _FENCE.sub("", text)) for place, text in lines], []
    return inside, outside


def _without_rules(lines: list[Line]) -> list[Line]:
    """Drop the lines of a frame or a Markdown table. `-----` can also be a row of cells."""
    drawn = [bool(_RULE.fullmatch(text) and text.strip("| \t")) for _, text in lines]
    if not any(drawn):
        return lines
    rows = [Row(place, split_cells(text)) for place, text in lines]
    rows = [Row(place, [] if _is_prose(" ".join(cells), cells) else cells) for place, cells in rows]
    others = [row for row, rule in zip(rows, drawn, strict=True) if not rule and row.cells]
    compact = is_compact(rows if all(len(row.cells) == 1 for row in others) else others)
    width = usual_width([Row(place, _spread(cells, compact)) for place, cells in others])
    symbols = [set(map(canonical, set(_spread(row.cells, compact)))) for row in rows]
    used = {symbol for found, rule in zip(symbols, drawn, strict=True) if not rule for symbol in found}
    hidden = used & {*ALWAYS_HIDDEN, *HIDDEN_OR_MINE} - {"*", "9", "10"}

    def holds_cells(index: int) -> bool:
        if not symbols[index] <= {"-", "_"}:
            return False
        if not hidden or symbols[index] <= used:
            return True
        # Another symbol means hidden, so these could only be zeros.
        beside = set().union(*symbols[max(index - 1, 0) : index + 2])
        return len(_spread(rows[index].cells, compact)) == width and "0" not in used and not beside & hidden

    kept: list[Line] = []
    in_table = False
    for index, line in enumerate(lines):
        if drawn[index] and not in_table and {"|", "-"} <= set(line.text) and _only_one_piped(kept):
            in_table = True
            if not any(split_cells(kept[-1].text)):  # Markdown needs a head, so people leave it empty
                kept.pop()
        elif not drawn[index] or holds_cells(index):
            kept.append(line)
    return kept


def _only_one_piped(lines: list[Line]) -> bool:
    return ["|" in line.text for line in lines[-2:]] in ([True], [False, True])


def _is_prose(text: str, cells: list[str]) -> bool:
    words = (word for cell in set(cells) for word in _LETTERS.findall(cell) if canonical(word) not in KNOWN)
    return any(len(set(word.lower()) - _SYMBOL_LETTERS) > 1 for word in words) or bool(
        _DATE_OR_TIME.search(text)
    )


def _heads(rows: list[Row], filled: list[int], line: Line) -> bool:
    """Whether a first line such as `2x2x1` is a header: with x for hidden, it could be a row."""
    size = read_header([line]).size
    below = ["".join(rows[index].cells).lower() for index in filled[1:]]
    could_be_row = all(len(row) == len(line.text.strip()) and "h" not in row for row in below)
    return not could_be_row or (size is not None and size[:2] == (len(below), len(below[0])))


def _is_remark(cells: list[str], width: int) -> bool:
    """A short line with no word in it and few symbols, such as `Hi` or `:(`."""
    known = sum(canonical(cell) in KNOWN for cell in cells)
    return abs(len(cells) - width) > 1 and 2 * known <= len(cells) and not counts_up(cells)


def _is_damaged_row(line: Line, row: Row, compact: bool, width: int) -> bool:
    """Whether a line of prose next to the board is mostly cells, or starts or ends with a whole row."""
    if read_header([line]).counts or is_size_line(line.text) or _DATE_OR_TIME.search(line.text):
        return False
    if len(row.cells) == width and counts_up(row.cells[1:]):  # column labels, after a word in the corner
        return True
    known = [canonical(cell) in KNOWN for cell in _spread(row.cells, compact)]
    run = max(len(list(takewhile(bool, side))) for side in (known, known[::-1]))
    mostly_cells = 2 * sum(known) > len(known) and (len(known) == width or sum(known) >= max(width - 2, 3))
    return mostly_cells or run >= max(width, _SHORTEST_ROW_IN_PROSE)
