"""Free-form grids, as people, forums and spreadsheets have them.

The same lines can be cut into cells in more than one way: a first line may be a header or a row, and an
empty line, field or space may be a cell or nothing. Every way is returned, for the clues to decide.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from minesweep.boards.reading.free.alignment import aligned_grids, spaces_fit
from minesweep.boards.reading.free.blanks import with_and_without_gaps, with_and_without_padding
from minesweep.boards.reading.free.lines import Line, is_compact
from minesweep.boards.reading.free.margins import counts_up, cuts
from minesweep.boards.reading.free.page import split_page
from minesweep.boards.reading.grid import Grid, Header, MineCount, Row, usual_width
from minesweep.boards.reading.headers import read_header

_MARGIN = re.compile(r"^$|^[ \t,;]|[ \t,;]$|^\| +\||\| +\|$")
_HEADER_DOUBT = (
    "the first line may be a header or a row of cells, and both fit. Say --labels if it is a header, or "
    "--no-labels if it is a row."
)


def text_grids(text: str, labels: bool | None) -> list[Grid]:
    lines, prose = split_page(text)
    header = read_header((line.place, line.text) for line in prose)
    plain = line_grids(lines, header, labels)
    # A first line of `ROWS COLS MINES` or `ROWS COLS`.
    filled = [line for line in lines if any(line.cells)]
    numbers = filled[0].spread(compact=False) if len(filled) > 1 and not header.size else []
    if len(numbers) not in (2, 3) or not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return plain
    rows, cols, *mines = map(int, numbers)
    if not mines and len(filled[1].cells) == 2:
        return plain
    counts = (*header.counts, *(MineCount(count, filled[0].place) for count in mines))
    header = header._replace(size=(rows, cols), size_place=filled[0].place, counts=counts)
    body = lines[lines.index(filled[0]) + 1 :]
    headed = [
        replace(grid, doubts=(*grid.doubts, _HEADER_DOUBT)) for grid in line_grids(body, header, labels)
    ]
    chosen = headed if labels else plain
    if labels is not None and not all(grid.fault for grid in chosen):
        return chosen
    # Put the likelier first: if both have faults, its fault is the one reported.
    return headed + plain if len(numbers) != len(filled[1].cells) else plain + headed


def line_grids(lines: list[Line], header: Header, labels: bool | None) -> list[Grid]:
    """The grids in lines that are all rows, labels or empty."""
    has_margin = any(_MARGIN.search(line.text) for line in lines if line.text or line is not lines[-1])
    start = Grid([], header, has_margin=has_margin and not header.size)
    rows, has_row_labels = _fields(lines, header)

    aligned = [
        grid
        for spaced in ([] if has_row_labels else aligned_grids(lines, start))
        for gapless in with_and_without_gaps(spaced, separated=False)
        for grid in _with_and_without_labels(gapless, labels, None)
        if not grid.fault and spaces_fit(grid)
    ]
    if not all(grid.fallback for grid in aligned):
        return aligned
    return [
        grid
        for trimmed in with_and_without_padding(replace(start, rows=rows))
        for gapless in with_and_without_gaps(trimmed, separated=True)
        for grid in _with_and_without_labels(gapless, labels, has_row_labels)
    ] + aligned


def _fields(lines: list[Line], header: Header) -> tuple[list[Row], bool | None]:
    """The rows, cut at separators or else into characters, and whether they have labels (None if unclear)."""
    rows = [line.row for line in lines]
    fields = [[cell for cell in row.cells if cell] for row in rows]
    filled = [row for row in fields if row]
    # A sparse table has few fields on a line too, but not always in the same columns.
    columns = {index for row in rows[1:] for index, cell in enumerate(row.cells) if cell}
    is_sparse = len(columns) > max(map(len, fields[1:]), default=0)
    is_column = header.size and header.size[1] == 1 and all(len(row) == 1 for row in filled)
    if not is_compact(rows) or is_sparse or is_column or (len(filled[0]) > 3 and counts_up(filled[0])):
        return rows, None
    firsts = [row[0] for row in filled if len(row) in (2, 3)]
    labelled = 2 * len(firsts) >= len(filled) and counts_up(firsts)
    cells = [[row[0], *" ".join(row[1:])] if labelled and row[1:] else list(" ".join(row)) for row in fields]
    return [Row(row.place, found) for row, found in zip(rows, cells, strict=True)], labelled


def _with_and_without_labels(grid: Grid, labels: bool | None, has_row_labels: bool | None) -> Iterator[Grid]:
    ways = list(cuts(list(grid.rows), has_row_labels is not False))
    has_run = any(min(len(cut.rows), usual_width(cut.rows)) > 1 or len(cut.axes) == 1 for cut in ways[:-1])
    size = sorted(grid.header.size or ())
    if labels is not None or has_row_labels:
        ways = ways[-1:] if labels is False else ways[:1]
    else:
        sized = [cut for cut in ways if sorted((len(cut.rows), usual_width(cut.rows))) == size]
        ways = sized or [cut for cut in ways if cut.plausible] or ways[-1:]
    for cut in ways:
        notes = []
        if cut.axes:
            notes.append(f"Skipped the {' and '.join(cut.axes)} labels; here rows and columns count from 0.")
        elif has_run and labels is None and not size:
            notes.append("If the first row or column holds labels, say --labels.")
        yield replace(grid, rows=cut.rows, notes=(*grid.notes, *notes))
