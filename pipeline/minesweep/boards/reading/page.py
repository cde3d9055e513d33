"""Which lines of a text are the board, and the fields on each.

Prose and code fences cut a text into blocks, and the board is the largest. A damaged row must not be
mistaken for prose, nor a second board for a sample answer: whatever has the shape of a row is refused.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Row, usual_width
from minesweep.boards.reading.headers import is_size_line, read_header
from minesweep.boards.reading.margins import counts_up
from minesweep.boards.reading.symbols import KNOWN, NEVER_ZERO, canonical
from minesweep_engine.game.rules import MAX_SIDE

_MATRIX_ROW = re.compile(r"[\[{]([^\[\]{}]*+)[\]}]")
_FENCE = r"(?:```|~~~)[`~]*+(?:[a-z]*+ *$)?|\[/?code\]|</?(?:pre|code)>"
_FENCE_OR_MATRIX = re.compile(
    rf"({_FENCE})|([\[{{](?:[\s,]*+[\[{{][^\[\]{{}}]*+[\]}}])++[\s,]*+[\]}}])", re.I | re.M
)
_BANG_ROW = re.compile(r"^( *(?:\w{1,3} +)?)!(.*)!( *| +\w{1,3} *)\n", re.M)
_BANG_FRAME = re.compile(rf"^ *+[-+=_]{{3,}}+ *+\n(?:{_BANG_ROW.pattern}){{2,}}+(?= *[-+=_]{{3}})", re.M)
_RULE = re.compile(r"[-_=+:|\s\u2500-\u257f]+")
_MARKDOWN_RULE = re.compile(r" *+\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:? *+)? *")
_NEVER_IN_A_ROW = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d\d|\d:\d\d:\d\d|\(\d+, ?\d+\)|\br\d+c\d")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_NAMED_LABEL = re.compile(r"\b(r|c)(?:ow|ol|olumn)[ _]?(\d{1,3})\b:?", re.I)
_PUNCTUATED_LABEL = re.compile(r"^\s*(?:r?(\d{1,3})|([a-z]))\s?[:)]", re.I)
_WRAPPING = " \t\"'`\u2018\u2019\u201c\u201d[]"
_BOLD = re.compile(r"^\s*\*\*([^*]{1,4})\*\*\s*$")
_SHORTEST_ROW_IN_PROSE = 4  # fewer symbols than this at the end of a sentence are chance
_MOST_LINES = 8 * MAX_SIDE  # leaves room for frames, labels and a long post
_LONGEST_LINE = 40 * MAX_SIDE  # np.savetxt takes 26 characters a cell


@dataclass(frozen=True, eq=False)
class Line:
    place: str
    text: str
    part: int = 0  # grows at each fence and around each matrix, so it is odd inside them

    @cached_property
    def cells(self) -> list[str]:
        """The fields of the line. An empty field between two separators is kept."""
        line = _NAMED_LABEL.sub(r"\1\2", self.text)
        line = _PUNCTUATED_LABEL.sub(lambda label: f"r{label[1]} " if label[1] else f"{label[2]} ", line)
        line = re.sub(r"\] ?\[", "|", line)
        if "|" in line:
            line = line.strip().removeprefix("|").removesuffix("|")
        separator = next((mark for mark in ";,|\t" if mark in line), "\n")
        cells: list[str] = []
        for field in line.split(separator):
            words = (
                (_BOLD.sub(r"\1", field) if separator == "|" else field).strip(_WRAPPING).replace("|", " ")
            )
            cells += [word.strip(_WRAPPING).removeprefix("\\") for word in words.split()] or [""]
        return cells

    @property
    def row(self) -> Row:
        return Row(self.place, self.cells)

    @cached_property
    def is_drawn(self) -> bool:
        """Whether it could be part of a frame or a table. `-----` can also be a row of cells."""
        return bool(_RULE.fullmatch(self.text) and self.text.strip("| \t"))

    def spread(self, compact: bool) -> list[str]:
        """The symbols on the line."""
        return [canonical(cell) for cell in ("".join(self.cells) if compact else self.cells) if cell]


def split_page(text: str) -> tuple[list[Line], list[Line]]:
    """The rows of the board, with the empty lines among and around them, and the prose."""
    lines = _without_markdown_rule(_within_bounds(_lines(text)))
    prose = {line for line in lines if has_words(" ".join(line.cells)) or _NEVER_IN_A_ROW.search(line.text)}
    runs = groupby(lines, lambda line: (line.part, line in prose and not _is_comment(line)))
    blocks = [[line for line in run if line not in prose] for _, run in runs]
    block = max(blocks, key=_weight, default=[])
    board = [line for line in block if any(line.cells)]
    size = None
    if len(board) > 1 and _heads(board[0], board[1:]):
        size = read_header([("", board.pop(0).text)]).size
    board = _without_rules(board)

    compact = is_compact([line.row for line in board])
    width = usual_width([Row("", line.spread(compact)) for line in board])
    for end in (0, -1):
        while board and _is_remark(board[end].spread(compact), width):
            board.pop(end)
    kept = set(board)
    if board:
        first, last = lines.index(board[0]), lines.index(board[-1])
        sides = (lines[:first][::-1], lines[last + 1 :])
        empty = [list(takewhile(lambda line: not any(line.cells), side)) for side in sides]
        beside = [line for side, gap in zip(sides, empty, strict=True) for line in side[len(gap) :][:1]]
        is_whole = size is not None and size[0] == len(board)
        for line in (*lines[first:last], *empty[0], *empty[1], *([] if is_whole else beside)):
            is_damaged = line not in kept and not line.is_drawn and _is_damaged_row(line, compact, width)
            if line.part == board[0].part and (not any(line.cells) or is_damaged):
                kept.add(line)
        for other in (line for others in blocks if others is not block for line in others):
            if other.part % 2 >= board[0].part % 2 and _is_row(other, width):
                raise InputError(
                    f"{other.place} has the shape of a row, but text parts it from the board at "
                    f"{board[0].place}. Give one board, with nothing between its rows."
                )
    return [line for line in lines if line in kept], [line for line in lines if line not in kept]


def has_words(text: str) -> bool:
    words = (word.lower() for word in set(_LETTERS.findall(text)) if canonical(word) not in KNOWN)
    return any(len(set(word) - KNOWN) > 1 for word in words)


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


def _lines(text: str) -> list[Line]:
    """A matrix in nested brackets gives a line for each row, however it was wrapped."""
    text = re.sub(r"(?m)^ *+(?:> ?)++", "", text)  # a quotation
    text = _BANG_FRAME.sub(lambda frame: _BANG_ROW.sub("\\1|\\2|\\3\n", frame[0]), text)
    pieces = [*_FENCE_OR_MATRIX.split(text), None, None]
    lines, number, part = [], 1, 0
    for plain, _, matrix in zip(*[iter(pieces)] * 3, strict=True):
        lines += [Line(f"line {n}", line, part) for n, line in enumerate(plain.split("\n"), number)]
        rows = _MATRIX_ROW.findall(matrix[1:]) if matrix else []
        lines += [Line(f"row {r}", " ".join(row.split()), part + 1 | 1) for r, row in enumerate(rows)]
        number += plain.count("\n") + (matrix or "").count("\n")
        part += 4 if matrix else 1
    return lines


def _within_bounds(lines: list[Line]) -> list[Line]:
    """Refuse at once what is far too much for one board, before each line is examined."""
    limit = f"too much for a board within the limit of {MAX_SIDE}x{MAX_SIDE}. Give one board."
    filled = [index for index, line in enumerate(lines) if line.text.strip(" \t,;")] or [0]
    if filled[-1] - filled[0] > _MOST_LINES:
        raise InputError(f"the text runs to {lines[filled[-1]].place}, {limit}")
    for line in (lines[index] for index in filled):
        if len(line.text.strip()) > _LONGEST_LINE:
            raise InputError(f"{line.place} has {len(line.text):,} characters, {limit}")
    # A spreadsheet may save thousands of empty rows around the board.
    return lines[max(filled[0] - MAX_SIDE, 0) : filled[-1] + MAX_SIDE]


def _without_markdown_rule(lines: list[Line]) -> list[Line]:
    """Drop the second line of a Markdown table, and its first if that was left empty."""
    table = [line for line in lines if "|" in line.text]
    if len(table) < 2 or len(table[1].cells) < 2 or not _MARKDOWN_RULE.fullmatch(table[1].text):
        return lines
    head, rule, *body = table
    used = {canonical(cell) for line in (head, *body) for cell in line.cells}
    is_row = set(head.spread(False)) <= KNOWN and not counts_up(head.cells[1:])
    if any(head.cells) and is_row and set(rule.cells) == {"-"} <= used:
        raise InputError(
            f"{rule.place} may be a row of cells or the rule of a Markdown table. Write a rule as |---|---|, "
            "or the cells with another symbol."
        )
    if not any(head.cells) and not used & NEVER_ZERO and any("" in line.cells for line in body):
        raise InputError(
            f"{head.place} may be a row of cells or the empty head of a Markdown table. Write H for "
            "hidden cells."
        )
    return [line for line in lines if line is not rule and (line is not head or any(head.cells))]


def _without_rules(lines: list[Line]) -> list[Line]:
    others = [line for line in lines if not line.is_drawn]
    compact = is_compact([line.row for line in (lines if all(len(o.cells) == 1 for o in others) else others)])
    width = usual_width([Row("", line.spread(compact)) for line in others])
    symbols = [set(line.spread(compact)) for line in lines]
    used = {symbol for line in others for symbol in line.spread(compact)}
    hidden = used & NEVER_ZERO - {"10"}
    framed = bool(others) and all("|" in line.text for line in others[1:] or others)

    def holds_cells(index: int, line: Line) -> bool:
        if not symbols[index] <= {"-", "_"} or (framed and "|" not in line.text):
            return False
        if not hidden or symbols[index] <= used:
            return True
        # Another symbol means hidden, so these could only be zeros.
        beside = set().union(*symbols[max(index - 1, 0) : index + 2])
        return len(line.spread(compact)) == width and "0" not in used and not beside & hidden

    return [line for index, line in enumerate(lines) if not line.is_drawn or holds_cells(index, line)]


def _weight(block: list[Line]) -> tuple[int, int]:
    """How many symbols a block holds. Rules count only against each other."""
    counts = [sum(map(KNOWN.__contains__, line.spread(True))) for line in block]
    return sum(n for n, line in zip(counts, block, strict=True) if not line.is_drawn), sum(counts)


def _heads(line: Line, below: list[Line]) -> bool:
    """Whether a first line such as `2x2x1` is a header: with x for hidden, it could be a row."""
    rows = [row.spread(True) for row in below]
    could_be_row = all(len(row) == len(line.text.strip()) and "h" not in row for row in rows)
    size = read_header([("", line.text)]).size
    return is_size_line(line.text) and (not could_be_row or size == (len(rows), len(rows[0])))


def _is_comment(line: Line) -> bool:
    return line.text.lstrip().startswith(("# ", "//"))


def _is_remark(symbols: list[str], width: int) -> bool:
    """A short line with no word in it and few symbols, such as `Hi` or `:(`."""
    known = sum(symbol in KNOWN for symbol in symbols)
    return abs(len(symbols) - width) > 1 and 2 * known <= len(symbols) and not counts_up(symbols)


def _is_row(line: Line, width: int) -> bool:
    """Whether a line away from the board is all cells. A few numbers are a sample answer."""
    symbols = line.spread(compact=not set(line.spread(False)) <= KNOWN)
    if not symbols or not set(symbols) <= KNOWN or line.is_drawn or is_size_line(line.text):
        return False
    return len(symbols) == width or (len(symbols) > 1 and not all(map(str.isdecimal, symbols)))


def _is_damaged_row(line: Line, compact: bool, width: int) -> bool:
    """Whether a line of prose next to the board is mostly cells, or starts or ends with a whole row."""
    if (
        read_header([("", line.text)]).counts
        or is_size_line(line.text)
        or _NEVER_IN_A_ROW.fullmatch(line.text)
    ):
        return False
    if len(line.cells) == width and counts_up(line.cells[1:]):  # column labels, after a word in the corner
        return True
    known = [symbol in KNOWN for symbol in line.spread(compact)]
    run = max(len(list(takewhile(bool, side))) for side in (known, known[::-1]))
    mostly_cells = 2 * sum(known) > len(known) and (len(known) == width or sum(known) >= max(width - 2, 3))
    whole_row = run >= max(width, _SHORTEST_ROW_IN_PROSE)
    return whole_row or (mostly_cells and not _NEVER_IN_A_ROW.search(line.text))
