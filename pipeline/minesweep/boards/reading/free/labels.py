"""Row and column labels, and whether they could be cells instead.

A run such as `1 2 3 4` along an edge cannot be clues: it ends in a corner, which cannot touch more
mines than the cell before it. But a short run, such as `1 2`, is more likely a slip than labels.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from minesweep.boards.reading.grid import Row, usual_width
from minesweep.boards.reading.symbols import KNOWN, canonical

_LABEL = re.compile(r"[rc]?([0-9]{1,3})(?:\.0?)?|([a-z]{1,2})", re.I | re.A)


class _Cut(NamedTuple):
    rows: list[Row]  # without the labels
    axes: str
    is_certain: bool


def take_labels(
    rows: list[Row], size: tuple[int, int] | None, told: bool | None, has_row_labels: bool | None
) -> tuple[list[Row], tuple[str, ...]]:
    """Return the rows without the labels on their top and left edges, and notes for the user.

    `told` is the user's --labels or --no-labels. Without it, the stated `size` decides, or else the labels
    must be too long or too odd to be clues. `has_row_labels` is None unless the cut into cells has shown it.
    """
    if told is False or (told is None and has_size(rows, size)):
        return rows, ()
    cuts = list(_cuts(rows, has_row_labels is not False))
    for cut in cuts:
        if told or has_row_labels or cut.is_certain or has_size(cut.rows, size):
            return cut.rows, (f"Skipped the {cut.axes} labels; here rows and columns count from 0.",)
    is_doubtful = not size and any(_sides(cut.rows)[0] > 1 or cut.axes in ("row", "column") for cut in cuts)
    return rows, ("If the first row or column holds labels, say --labels.",) * is_doubtful


def has_size(rows: list[Row], size: tuple[int, int] | None) -> bool:
    """Tell whether a size was stated, and the rows have it either way round."""
    return size is not None and sorted(size) == _sides(rows)


def _sides(rows: list[Row]) -> list[int]:
    return sorted((len(rows), usual_width(rows)))


def _cuts(rows: list[Row], may_have_row_labels: bool) -> Iterator[_Cut]:
    """Yield each way to strip edges that count up like labels: both edges, then the top, then the left."""
    if len(rows) < 2:
        return
    top, body = [cell for cell in rows[0].cells if cell], rows[1:]
    if may_have_row_labels and counts_up(_firsts(body)):
        inner = _without_row_labels(body)
        width = usual_width(inner)
        corner, across = top[:-width], top[-width:]
        if len(across) == width and len(corner) <= 2 and counts_up(across):
            corner_is_cell = bool(corner) and canonical(corner[0]) in KNOWN
            yield _Cut(inner, "row and column", not corner_is_cell or len(body) > 2 or width > 2)
    if len(top) == usual_width(body) > 1 and counts_up(top):
        yield _Cut(body, "column", _surely_labels(top))
    if may_have_row_labels and counts_up(_firsts(rows)):
        yield _Cut(_without_row_labels(rows), "row", _surely_labels(_firsts(rows)))


def counts_up(labels: list[str]) -> bool:
    """Tell whether labels run 0 1 2, 1 2 3, A B C or r0 r1 r2. A long run may show only last digits."""
    numbers = [_number(label) for label in labels]
    if not numbers or numbers[0] not in (0, 1):
        return False
    expected = range(numbers[0] or 0, (numbers[0] or 0) + len(numbers))
    return numbers in (list(expected), [number % 10 for number in expected])


def _number(label: str) -> int | None:
    match = _LABEL.fullmatch(canonical(label) if label[:1].isdecimal() else label)
    if match is None:
        return None
    if match[1]:
        return int(match[1])
    # As a spreadsheet counts: A is 1 and AA is 27.
    return sum((ord(letter) - ord("a") + 1) * 26**place for place, letter in enumerate(label.lower()[::-1]))


def _surely_labels(labels: list[str]) -> bool:
    return len(labels) > 3 or labels == ["0", "1", "2"] or not all(map(str.isdecimal, labels))


def _firsts(rows: list[Row]) -> list[str]:
    return [row.cells[0] if len(row.cells) > 1 else "" for row in rows]


def _without_row_labels(rows: list[Row]) -> list[Row]:
    return [Row(place, cells[1:]) for place, cells in rows]
