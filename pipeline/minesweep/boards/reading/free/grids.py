"""Free-form grids, as people, forums and spreadsheets have them.

A text is cut into cells in one way, by its layout and its symbols alone. The clues have no say in where the
board is. A blank is a cell only if the board lacks a symbol for a zero or for a hidden cell.
"""

from dataclasses import replace
from itertools import pairwise

from minesweep.base.errors import InputError
from minesweep.boards.reading.free.block import split_page
from minesweep.boards.reading.free.labels import counts_up, has_size, take_labels
from minesweep.boards.reading.free.lines import Line, is_compact
from minesweep.boards.reading.free.spaces import cut_by_column
from minesweep.boards.reading.grid import Grid, Header, MineCount, Row, usual_width
from minesweep.boards.reading.headers import read_header
from minesweep.boards.reading.symbols import BLANK, NEVER_ZERO, ZEROS, canonical, lacks_a_symbol

_SELDOM_BESIDE_HIDDEN_BLANKS = NEVER_ZERO | {"9", "*"}


def text_grid(text: str, labels: bool | None, wants_layout: bool) -> Grid:
    """Find the board in a text, and cut it into cells.

    If the size depends on how blanks were read, add a note that states the size.
    """
    lines, prose = split_page(text)
    header = read_header((line.place, line.text) for line in prose)
    grid = _under_numbers(lines, header, labels, wants_layout) or line_grid(
        lines, header, labels, wants_layout
    )
    rows, cols = grid.checked().shape
    has_blanks = BLANK in grid.symbols or any(line.text != line.text.strip(" \t,;") for line in lines)
    if not (has_blanks and lacks_a_symbol({*grid.symbols})):
        return grid  # every cell is written, so there was nothing to decide
    taken = f"Took the board to be {cols}x{rows} (width x height), starting at {grid.rows[0].place}."
    return replace(grid, notes=(taken, *grid.notes))


def _under_numbers(lines: list[Line], header: Header, labels: bool | None, wants_layout: bool) -> Grid | None:
    """Read a grid whose first line is `ROWS COLS MINES` or `ROWS COLS`.

    Return None if the first line is not such a header.
    """
    filled = [line for line in lines if line.is_filled]
    numbers = filled[0].spread(compact=False) if len(filled) > 1 and not header.size else []
    if len(numbers) not in (2, 3) or not all(number.isdecimal() and len(number) < 10 for number in numbers):
        return None
    rows, cols, *mines = map(int, numbers)
    could_be_row = len(numbers) == len(filled[1].cells)
    if could_be_row and (labels is False or not mines):
        return None
    place = filled[0].place
    counts = (*header.counts, *(MineCount(count, place) for count in mines))
    header = header._replace(size=(rows, cols), size_place=place, counts=counts)
    try:
        grid = line_grid(lines[lines.index(filled[0]) + 1 :], header, labels, wants_layout)
    except InputError:
        return None
    if grid.fault:  # numbers that no clue can have must be a header, so the size is what is wrong
        return grid if max(rows, cols) > 8 and not could_be_row and not filled[0].text[0].isspace() else None
    if could_be_row and labels is None and all(len(number) == 1 for number in numbers):
        raise InputError(
            "the first line may be a header or a row of cells. Say --labels if it is a header, or "
            "--no-labels if it is a row."
        )
    return grid


def line_grid(lines: list[Line], header: Header, labels: bool | None, wants_layout: bool) -> Grid:
    """Cut lines into a grid. Each line must be a row of cells, a row of labels, or empty."""
    rows, has_row_labels = _fields(lines, header)
    grid = Grid([], header)

    def blanks_are_cells(unlabelled: list[Row]) -> bool:
        used = _symbols(unlabelled)
        return not used & {*ZEROS, "h"} if wants_layout else lacks_a_symbol(used)

    # Cells between spaces need no alignment where labels show that every one of them is written.
    inner, _ = take_labels(trimmed := _trimmed(rows), header.size, labels, has_row_labels)
    has_labels = has_row_labels or (inner != trimmed and len({len(row.cells) for row in inner}) == 1)
    aligned = None if has_labels else cut_by_column(lines, header.size)
    inner_aligned = take_labels(_trimmed(aligned.rows), header.size, labels, None)[0] if aligned else []
    if aligned and blanks_are_cells(inner_aligned):
        rows, inner, has_row_labels = aligned.rows, inner_aligned, None
        grid = replace(grid, blanks_can_hide=aligned.can_hide, by_alignment=True)
        has_edges = aligned.is_framed
        grid = replace(grid, notes=("Skipped the frame around the board.",) * has_edges)
    else:
        has_edges = all("|" in line.text for line in lines if line.is_filled) or _starts_blank(rows)

    if not _symbols(rows) - {BLANK} or not blanks_are_cells(inner):
        rows, notes = _without_gaps(_cropped(rows))
    else:
        rows, notes = _with_blanks(rows, grid, has_edges or wants_layout)
    rows, label_notes = take_labels(rows, header.size, labels, has_row_labels)
    return replace(grid, rows=rows, notes=(*grid.notes, *notes, *label_notes))


def _fields(lines: list[Line], header: Header) -> tuple[list[Row], bool | None]:
    """Cut lines into cells at separators, or else into single characters.

    Return the rows, and whether they start with row labels (None if that is unclear).
    """
    rows = [line.row if line.text.strip(" ") else Row(line.place, []) for line in lines]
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


def _symbols(rows: list[Row]) -> set[str]:
    return {canonical(cell) for row in rows for cell in row.cells}


def _starts_blank(rows: list[Row]) -> bool:
    """Tell whether the first column is empty.

    Such a column may hold zeros, and dropping it as a margin would shift every cell's coordinates.
    """
    return not any(row.cells[0] for row in rows if row.cells)


def _cropped(rows: list[Row]) -> list[Row]:
    """Drop the empty rows and columns around the cells that are written."""
    written = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row.cells) if cell]
    if not written:
        return []
    left, right = min(c for _, c in written), max(c for _, c in written)
    inside = rows[written[0][0] : written[-1][0] + 1]
    return [Row(place, cells[left : right + 1] or cells) for place, cells in inside]


def _trimmed(rows: list[Row]) -> list[Row]:
    """Keep only the rows that have a cell written, without the empty columns around them."""
    return [row for row in _cropped(rows) if any(row.cells)]


def _without_gaps(rows: list[Row]) -> tuple[list[Row], tuple[str, ...]]:
    """Skip the empty lines inside a board, with a note. Refuse a row of bare separators."""
    if bare := next((row for row in rows if row.cells and not any(row.cells)), None):
        raise InputError(
            f"{bare.place} is an empty row inside the board. Write 0 to 8 or H for each of its cells, or "
            "remove it."
        )
    gaps = [row.place for row in rows if not row.cells]
    more = f" and {len(gaps) - 1} more" * (len(gaps) > 1)
    notes = (f"Skipped the blank {gaps[0]}{more} inside the board.",) if gaps else ()
    return [row for row in rows if row.cells], notes


def _with_blanks(rows: list[Row], grid: Grid, has_edges: bool) -> tuple[list[Row], tuple[str, ...]]:
    """Return the rows of a board whose blanks may be cells, and notes on any lines that were skipped.

    Blanks around the board are cells too, unless nothing shows that the board uses any: then they are a
    margin. `has_edges` says that a frame or separators mark where the board ends.
    """
    box, size = _cropped(rows), grid.header.size
    filled = [row for row in box if row.cells]
    inner, _ = take_labels(filled, size, None, None)
    has_holes = BLANK in _symbols(inner)
    is_whole = inner != filled or has_size(filled, size)
    may_hide = not _symbols(inner) & _SELDOM_BESIDE_HIDDEN_BLANKS
    if not is_whole and (has_edges or size or has_holes or may_hide):
        width = usual_width([row for row in rows if any(row.cells)])
        drawn = [at for at, row in enumerate(rows) if any(row.cells) or len(row.cells) == width]
        box = rows[drawn[0] : drawn[-1] + 1]

    gaps = [row for row in box if not row.cells]
    is_double_spaced = len(gaps) > 1 and all(bool(a.cells) != bool(b.cells) for a, b in pairwise(box))
    if gaps and is_double_spaced:
        return [row for row in box if row.cells], ("Skipped the blank line after each row.",)
    if gaps and not (grid.by_alignment and has_holes):
        raise InputError(
            f"the blank {gaps[0].place} may be a row of the board or only a gap. Write out its cells, or "
            "remove it."
        )
    blanks = [BLANK] * usual_width([row for row in box if row.cells])
    return [Row(place, cells if any(cells) else blanks) for place, cells in box], ()
