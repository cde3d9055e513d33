"""Split a text into lines, and each line into fields."""

import re
from dataclasses import dataclass
from functools import cached_property

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Row
from minesweep.boards.reading.symbols import KNOWN, canonical
from minesweep_engine.game.rules import MAX_SIDE

_FENCE = r"(?:(?:```|~~~)[`~]*+(?:[a-z]*+ *$)?|\[/?code\]|</?(?:pre|code)>)\n?"
_MATRIX_ROW = r"[\[{][^\[\]{}]*+[\]}]"
_FENCE_OR_MATRIX = re.compile(rf"({_FENCE}|[\[{{](?:[\s,]*+{_MATRIX_ROW})++[\s,]*+[\]}}])", re.I | re.M)
# A frame with ! for its sides. Without the rules above and below, they could be flags.
_BANG_ROW = re.compile(r"^( *(?:\w{1,3} +)?)!(.*)!( *| +\w{1,3} *)\n", re.M)
_BANG_FRAME = re.compile(
    rf"^ *+[-+=_]{{3,}}+ *+\n(?=.*! |.*\n.*!)(?:{_BANG_ROW.pattern})++(?= *[-+=_]{{3}})", re.M
)
_RULE = re.compile(r"[-_=+:|\s\u2500-\u257f]+")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_GREETING = re.compile(r"[A-Z][a-z]{1,2}[!., ]*")
_NAMED_LABEL = re.compile(r"\b(r|c)(?:ow|ol|olumn)[ _]?(\d{1,3})\b:?", re.I)
_PUNCTUATED_LABEL = re.compile(r"^\s*(?:r?(\d{1,3})|([a-z]))\s?[:)]", re.I)
_WRAPPING = " \t\"'`\u2018\u2019\u201c\u201d[]"
_MOST_LINES = 8 * MAX_SIDE  # leaves room for frames, labels and a long post
_LONGEST_LINE = 40 * MAX_SIDE  # np.savetxt takes 26 characters a cell


@dataclass(frozen=True, eq=False)
class Line:
    place: str
    text: str
    part: int = 0  # code fences and bracketed matrices cut the text into numbered parts

    @cached_property
    def cells(self) -> list[str]:
        """Split the line into fields. An empty field between two separators is kept."""
        line = _NAMED_LABEL.sub(r"\1\2", self.text)
        line = _PUNCTUATED_LABEL.sub(lambda label: f"r{label[1]} " if label[1] else f"{label[2]} ", line)
        if "|" in line:
            line = line.strip().removeprefix("|").removesuffix("|")
        separator = next((mark for mark in ";,|\t" if mark in line), "\n")
        cells: list[str] = []
        for field in line.split(separator):
            words = field.strip(_WRAPPING).replace("|", " ").split()
            # Keep `1 2; 3 4` from passing for one row of four cells.
            cells += [" ".join(words)] if separator == ";" else [w.strip(_WRAPPING) for w in words] or [""]
        return cells

    @property
    def row(self) -> Row:
        return Row(self.place, self.cells)

    @property
    def is_filled(self) -> bool:
        return any(self.cells)

    @cached_property
    def is_drawn(self) -> bool:
        """Tell whether the line could be part of a frame or a table. `-----` can also be a row of cells."""
        return bool(_RULE.fullmatch(self.text) and self.text.strip("| \t"))

    def spread(self, compact: bool) -> list[str]:
        """List the symbols on the line: one for each field or, if `compact`, for each character."""
        return [canonical(cell) for cell in ("".join(self.cells) if compact else self.cells) if cell]


def split_lines(text: str) -> list[Line]:
    """Split a text into lines. A matrix in nested brackets gives one line a row, however it was wrapped."""
    text = re.sub(r"(?m)^ *+(?:> ?)++", "", text)  # a quotation
    text = _BANG_FRAME.sub(lambda frame: _BANG_ROW.sub("\\1|\\2|\\3\n", frame[0]), text)
    lines, number = [], 1
    for part, piece in enumerate(_FENCE_OR_MATRIX.split(text)):
        if part % 2 == 0:
            lines += [Line(f"line {n}", line, part) for n, line in enumerate(piece.split("\n"), number)]
        elif rows := re.findall(_MATRIX_ROW, piece[1:]):
            lines += [Line(f"row {r}", " ".join(row[1:-1].split()), part) for r, row in enumerate(rows)]
        number += piece.count("\n")
    return _within_bounds(lines)


def has_words(text: str) -> bool:
    words = (word.lower() for word in set(_LETTERS.findall(text)) if canonical(word) not in KNOWN)
    # One letter that is no symbol may be the user's own for a hidden cell, unless it stands as in "Hi".
    return any(len(set(word) - KNOWN) > (not _GREETING.fullmatch(text)) for word in words)


def is_compact(rows: list[Row]) -> bool:
    """Tell whether cells are single characters with nothing between them, perhaps between labels."""
    fields = [[cell for cell in row.cells if cell] for row in rows if any(row.cells)]
    if all(len(cell) == 1 for row in fields for cell in row):
        return False
    if 2 * sum(len(row) == 1 for row in fields) > len(fields):
        cells = {row[0] for row in fields}
        numeric = len(set(map(len, cells))) > 1 or any(cell in ("-1", "10") or "+" in cell for cell in cells)
        return not (numeric and all(canonical(cell) in KNOWN for cell in cells))  # a matrix of one column
    runs = [row[1] for row in fields if len(row) in (2, 3) and len(row[1]) > 1]
    return 2 * len(runs) >= len(fields) and any(canonical(run) not in KNOWN for run in runs)


def _within_bounds(lines: list[Line]) -> list[Line]:
    """Drop the empty lines far from the board. Raise `InputError` if the text is too large for one board."""
    limit = f"too much for a board within the limit of {MAX_SIDE}x{MAX_SIDE}. Give one board."
    filled = [index for index, line in enumerate(lines) if line.text.strip(" \t,;")] or [0]
    if filled[-1] - filled[0] > _MOST_LINES:
        raise InputError(f"the text runs to {lines[filled[-1]].place}, {limit}")
    for line in (lines[index] for index in filled):
        if len(line.text.strip()) > _LONGEST_LINE:
            raise InputError(f"{line.place} has {len(line.text):,} characters, {limit}")
    # A spreadsheet may save thousands of empty rows around the board.
    return lines[max(filled[0] - MAX_SIDE, 0) : filled[-1] + MAX_SIDE]
