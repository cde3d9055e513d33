"""Which lines of a text are the board.

The board is the one block of consecutive lines that hold only cells, apart from labels and a frame. Lines
with words, and code fences, end a block. No line inside the block is dropped, and a second block is refused.
"""

import re
from dataclasses import replace
from itertools import groupby, takewhile

from minesweep.base.errors import InputError
from minesweep.boards.reading.free.labels import counts_up
from minesweep.boards.reading.free.lines import Line, has_words, is_compact, split_lines
from minesweep.boards.reading.grid import Row, usual_width
from minesweep.boards.reading.headers import is_size_line, read_header
from minesweep.boards.reading.symbols import KNOWN, NEVER_ZERO, canonical, lacks_a_symbol

_MARKDOWN_RULE = re.compile(r"\s*+\|?(?: *+:?-++:? *+\|)++(?: *+:?-++:? *+)? *")
# A date, a time, or the name of a cell as in a sample answer.
_NEVER_IN_A_ROW = re.compile(r"\d{4}-\d\d-\d\d|\d\d/\d\d/\d\d|\d:\d\d:\d\d|\(\d+, ?\d+\)|\br\d+c\d")
_SHORTEST_ROW_IN_PROSE = 4  # fewer symbols than this at the end of a sentence are chance


def split_page(text: str) -> tuple[list[Line], list[Line]]:
    """Return the lines of a text that hold the board, and all the other lines.

    Empty lines within and around the board count as the board's.
    """
    lines = _without_markdown_rule(split_lines(text))
    runs = groupby(lines, lambda line: None if _is_prose(line) else line.part)
    block = _only_block([list(run) for part, run in runs if part is not None])
    filled = [line for line in block if line.is_filled]
    size = None
    if len(filled) > 1 and _is_header(filled[0], filled[1:]):
        size, block = read_header([("", filled[0].text)]).size, block[block.index(filled[0]) + 1 :]
    block = _without_rules(block)
    rows = [line for line in block if line.is_filled]
    kept = {*block, *([] if size and size[0] == len(rows) else _damaged_rows(lines, rows))}
    return [line for line in lines if line in kept], [line for line in lines if line not in kept]


def _is_prose(line: Line) -> bool:
    return has_words(" ".join(line.cells)) or bool(_NEVER_IN_A_ROW.search(line.text))


def _only_block(blocks: list[list[Line]]) -> list[Line]:
    """Return the block of lines that holds the board, or raise `InputError` if several do.

    A block that is only an underline, a size or a sample answer does not count.
    """
    blocks = [block for block in blocks if any(line.is_filled for line in block)]
    drawn = [block for block in blocks if not all(line.is_drawn for line in block if line.is_filled)]
    boards = [block for block in drawn if not all(map(_is_aside, block))]
    if not boards or _shape([line for line in boards[0] if line.is_filled])[1] == 2:
        boards = drawn or blocks  # rows of two numbers may then belong to the board
    if len(boards) > 1:
        first, second = (next(line for line in block if line.is_filled) for block in boards[:2])
        raise InputError(
            f"{second.place} has the shape of a row, but text separates it from the rows at {first.place}. "
            "Give one board, with nothing between its rows."
        )
    return boards[0] if boards else []


def _is_aside(line: Line) -> bool:
    """Tell whether a line is a lone mark, a size, an underline, or a row and a column as in `2 5`."""
    is_pair = len(line.cells) == 2 and all(map(str.isdecimal, line.cells))
    return is_pair or len(line.spread(compact=True)) < 2 or line.is_drawn or is_size_line(line.text)


def _is_header(line: Line, below: list[Line]) -> bool:
    """Tell whether a first line such as `2x2x1` gives the size. With x for hidden, it could be a row."""
    rows = [row.spread(compact=True) for row in below]
    could_be_row = all(len(row) == len(line.text.strip()) and "h" not in row for row in rows)
    size = read_header([("", line.text)]).size
    return is_size_line(line.text) and (not could_be_row or size == (len(rows), len(rows[0])))


def _shape(rows: list[Line]) -> tuple[bool, int]:
    """Return whether the cells of `rows` are written without separators, and the commonest row width."""
    compact = is_compact([line.row for line in rows])
    return compact, usual_width([Row("", line.spread(compact)) for line in rows])


def _without_markdown_rule(lines: list[Line]) -> list[Line]:
    """Drop the second line of a Markdown table, and the bars of its first if that was left empty."""
    table = [line for line in lines if "|" in line.text]
    if len(table) < 2 or not _MARKDOWN_RULE.fullmatch(table[1].text):
        return lines
    head, rule, *body = table
    if len(rule.cells) == 1 < len("".join(head.cells)):  # inside a frame
        return lines
    used = {canonical(cell) for line in (head, *body) for cell in line.cells}
    is_row = set(head.spread(False)) <= KNOWN and not counts_up(head.cells[1:])
    if head.is_filled and is_row and set(rule.cells) == {"-"} <= used:
        raise InputError(
            f"{rule.place} may be a row of cells or the rule of a Markdown table. Write a rule as |---|---|, "
            "or the cells with another symbol."
        )
    if not head.is_filled and not used & NEVER_ZERO and any("" in line.cells for line in body):
        raise InputError(
            f"{head.place} may be a row of cells or the empty head of a Markdown table. Write H for "
            "hidden cells."
        )
    emptied = {} if head.is_filled else {head: replace(head, text="")}
    return [emptied.get(line, line) for line in lines if line is not rule]


def _without_rules(block: list[Line]) -> list[Line]:
    """Drop the horizontal lines of a frame or a table, but keep rows whose cells are all `-` or `_`."""
    others = [line for line in block if line.is_filled and not line.is_drawn]
    rows = [line for line in block if line.is_filled] if all(len(o.cells) == 1 for o in others) else others
    compact, width = _shape(rows)
    used = {symbol for line in others for symbol in line.spread(compact)}
    walled = [line for line in block if "|" in line.text]
    is_framed = bool(walled) and all(line in walled for line in others[1:] or others)

    def holds_cells(line: Line) -> bool:
        symbols = line.spread(compact)
        if not {*symbols} <= {"-", "_"} or (is_framed and line not in walled):
            return False
        return {*symbols} <= used or (lacks_a_symbol(used) and len(symbols) == width)

    return [line for line in block if not line.is_drawn or holds_cells(line)]


def _damaged_rows(lines: list[Line], rows: list[Line]) -> list[Line]:
    """Find the lines with words, just above or below the board, that are mostly cells or hold a whole row.

    They are kept as rows, so that a slip of the keyboard is refused and never makes the board smaller.
    """
    if not rows:
        return []
    compact, width = _shape(rows)
    filled = [line for line in lines if line.is_filled and line.part == rows[0].part]
    first, last = filled.index(rows[0]), filled.index(rows[-1])

    def is_row(line: Line) -> bool:
        header = read_header([("", line.text)])
        if not _is_prose(line) or header.counts or header.size or _NEVER_IN_A_ROW.fullmatch(line.text):
            return False
        if len(line.cells) == width and counts_up(line.cells[1:]):  # column labels, after a corner's word
            return True
        known = [symbol in KNOWN for symbol in line.spread(compact)]
        run = max(len(list(takewhile(bool, side))) for side in (known, known[::-1]))
        mostly = 2 * sum(known) > len(known) and (len(known) == width or sum(known) >= max(width - 2, 3))
        return run >= max(width, _SHORTEST_ROW_IN_PROSE) or (mostly and not _NEVER_IN_A_ROW.search(line.text))

    return list(filter(is_row, filled[:first][-1:] + filled[last + 1 :][:1]))
