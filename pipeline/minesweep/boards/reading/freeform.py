"""Boards in plain text, as people, forums, spreadsheets and `.mine` files have them.

The same text can sometimes be cut into a grid in more than one way: a first column may be labels or
cells, and empty fields may be padding or cells. Every way is returned, for the clues to decide.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import gcd

from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Count, Grid, Header, Row, Size, usual_width
from minesweep.boards.reading.headers import read_header
from minesweep.boards.reading.lines import Page, is_compact, split_page
from minesweep.boards.reading.margins import counts_up, cuts
from minesweep.boards.reading.symbols import (
    ALWAYS_HIDDEN,
    BLANK,
    HIDDEN_OR_MINE,
    HIDDEN_OR_ZERO,
    KNOWN,
    canonical,
)
from minesweep_engine.game.rules import MAX_SIDE


def text_grids(text: str, labels: bool | None) -> list[Grid]:
    page = split_page(text)
    header = read_header(page.prose)
    grids: list[Grid] = []
    errors: list[InputError] = []
    for rows, facts in _with_and_without_a_numeric_header(page.rows, header, labels):
        for cells, fallback, notes in _with_and_without_blanks(rows):
            for board, label_notes in _with_and_without_labels(cells, facts, labels):
                try:
                    grids.append(Grid(board, facts, notes + label_notes, fallback))
                except InputError as error:
                    errors.append(error)
    if not grids or any(" " in grid.spellings for grid in grids):
        grids = _aligned_grids(page, header) or grids
    if not grids:
        raise errors[0]
    return grids


def _with_and_without_a_numeric_header(
    rows: list[Row], header: Header, labels: bool | None
) -> Iterator[tuple[list[Row], Header]]:
    """A first line of `ROWS COLS MINES` or `ROWS COLS`. Above three columns it could also be a row."""
    filled = [row for row in rows if any(row.cells)]
    numbers = [canonical(cell) for cell in filled[0].cells if cell] if len(filled) > 1 else []
    is_numeric = len(numbers) in (2, 3) and all(n.isdecimal() and len(n) < 10 for n in numbers)
    if header.size or not is_numeric or any(cut.plausible and "column" in cut.axes for cut in cuts(filled)):
        yield rows, header
        return
    place, body = filled[0].place, rows[rows.index(filled[0]) + 1 :]
    height, width, *mines = map(int, numbers)
    could_be_row = usual_width([Row("", [cell for cell in row.cells if cell]) for row in filled[1:]]) in (
        len(numbers),
        len(numbers) + 1,  # under column labels
    )
    could_be_row |= len(filled[0].cells) == len(filled[1].cells) and BLANK in filled[1].cells
    fits = len(filled) - 1 in (height, width) and labels is not False
    if not could_be_row or (fits and (mines or len(filled[1].cells) != 2)):
        counts = (*header.counts, *(Count(count, place) for count in mines))
        yield body, replace(header, size=Size(height, width, place), counts=counts)
    if could_be_row and not (fits and labels and height > 1):
        yield rows, header


def _with_and_without_blanks(rows: list[Row]) -> Iterator[tuple[list[Row], bool, tuple[str, ...]]]:
    """Empty fields are padding, unless the board has no other symbol for a zero or for a hidden cell."""
    filled = [row for row in rows if any(row.cells)]
    has_blanks = any(BLANK in row.cells for row in rows)
    unlabelled = next((cut.rows for cut in cuts(filled) if cut.plausible), filled)
    used = {canonical(cell) for cell in {cell for row in unlabelled for cell in row.cells}} - {BLANK}
    zeros = used & {"0", *HIDDEN_OR_ZERO}
    hiddens = used & {*ALWAYS_HIDDEN, *HIDDEN_OR_MINE, *HIDDEN_OR_ZERO} - {"*", "9"}
    are_cells = has_blanks and not (zeros and hiddens and len(zeros | hiddens) > 1)

    columns = {index for row in filled for index, cell in enumerate(row.cells) if cell} or {0}
    trimmed = [Row(place, cells[min(columns) : max(columns) + 1]) for place, cells in filled]
    if filled and not trimmed[0].cells[0] and counts_up(trimmed[0].cells[1:]):
        del trimmed[0].cells[0]  # the corner between the labels
    padded = len(filled) < len(rows) or any(len(row.cells) > len(columns) for row in filled)
    only_padding = not any(BLANK in row.cells for row in trimmed)
    if only_padding or not are_cells:
        yield trimmed, False, ("Skipped the empty cells around the board.",) if padded else ()
    if are_cells:
        width = usual_width(filled)
        # Whole rows or columns of empty fields are far more often padding than zeros.
        yield [row for row in rows if any(row.cells) or len(row.cells) == width], bool(hiddens - zeros), ()


def _with_and_without_labels(
    rows: list[Row], header: Header, labels: bool | None
) -> Iterator[tuple[list[Row], tuple[str, ...]]]:
    compact = is_compact(rows) and not any(BLANK in row.cells for row in rows[1:])
    compact &= not (header.size and header.size.cols == 1 == usual_width(rows))
    labelled = not compact or 2 * sum(len(row.cells) > 1 for row in rows) >= len(rows)
    if compact:
        rows = [Row(place, _characters(cells, labelled)) for place, cells in rows]
    ways = list(cuts(rows, labelled))
    has_run = any(min(len(cut.rows), usual_width(cut.rows)) > 1 or len(cut.axes) == 1 for cut in ways[:-1])
    size = sorted(header.size[:2]) if header.size else None
    if labels is not None:
        ways = ways[:1] if labels else ways[-1:]
    else:
        sized = [cut for cut in ways if sorted((len(cut.rows), usual_width(cut.rows))) == size]
        ways = sized or [cut for cut in ways if cut.plausible] or ways[-1:]
    for cut in ways:
        notes = []
        if cut.axes:
            notes.append(f"Skipped the {' and '.join(cut.axes)} labels; here rows and columns count from 0.")
        elif has_run and labels is None and size is None:
            notes.append("If the first row or column holds labels, say --labels.")
        yield cut.rows, tuple(notes)


def _characters(fields: list[str], labelled: bool) -> list[str]:
    if labelled and len(fields) in (2, 3):
        return [fields[0], *fields[1], *fields[2:]]
    return list(" ".join(fields))


def _aligned_grids(page: Page, header: Header) -> list[Grid]:
    """A board that shows its zeros as spaces, so that only its alignment says where the cells are."""
    lines = [page.texts[row.place] for row in page.rows]
    used = set("".join(lines).lower())
    if not lines or not used <= (KNOWN - {"0", "."}) | {" "} or len(lines) > MAX_SIDE:
        return []
    offsets = {offset for line in lines for offset, character in enumerate(line) if character != " "}
    first = min(offsets, default=0)
    step = gcd(*(offset - first for offset in offsets)) or 1
    columns = range(first, max(offsets, default=0) + 1, step)
    if len(columns) > MAX_SIDE:
        return []
    cells = [[line[offset : offset + 1].strip() for offset in columns] for line in lines]
    # A zero has only revealed neighbours. Otherwise the gap is a missing cell, and the row is ragged.
    for r, row in enumerate(cells):
        for c in (c for c, cell in enumerate(row) if cell == BLANK):
            around = (cell for near in cells[max(r - 1, 0) : r + 2] for cell in near[max(c - 1, 0) : c + 2])
            if not all(cell == BLANK or cell.isdecimal() for cell in around):
                return []
    return [Grid([Row(row.place, found) for row, found in zip(page.rows, cells, strict=True)], header)]
