"""Free-form grids, as people, forums and spreadsheets have them.

The same lines can be cut into cells in more than one way: a first line may be a header or a row, and an
empty line, field or space may be a cell or nothing. Every way is returned, for the clues to decide.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import gcd

from minesweep.boards.reading.grid import Count, Grid, Header, Row, around, usual_width
from minesweep.boards.reading.headers import read_header
from minesweep.boards.reading.margins import counts_up, cuts
from minesweep.boards.reading.page import Line, is_compact, split_page
from minesweep.boards.reading.symbols import BLANK, CLUES, HIDDEN_OR_ZERO, KNOWN, NEVER_ZERO, canonical
from minesweep_engine.game.rules import MAX_SIDE

_ZEROS = {"0", *HIDDEN_OR_ZERO} - {BLANK}
_HEADER_DOUBT = (
    "the first line may be a header or a row of cells, and both fit. Say --labels if it is a header, or "
    "--no-labels if it is a row."
)
_MARGIN_DOUBT = (
    "the spaces beside the board may be hidden cells or a margin, and both fit. Put its size on a first "
    "line, as in 9x9, or write H for hidden cells."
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
    counts = (*header.counts, *(Count(count, filled[0].place) for count in mines))
    header = header._replace(size=(rows, cols), size_place=filled[0].place, counts=counts)
    body = lines[lines.index(filled[0]) + 1 :]
    headed = [
        replace(grid, doubts=(*grid.doubts, _HEADER_DOUBT)) for grid in line_grids(body, header, labels)
    ]
    chosen = headed if labels else plain
    if labels is not None and not all(grid.fault for grid in chosen):
        return chosen
    return headed + plain if len(numbers) != len(filled[1].cells) else plain + headed


def line_grids(lines: list[Line], header: Header, labels: bool | None) -> list[Grid]:
    """The grids in lines that are all rows, labels or empty."""
    whole = Grid([], header)
    filled = [index for index, line in enumerate(lines) if line.text.strip(" ")] or [0]
    inner = lines[filled[0] : filled[-1] + 1]
    is_double_spaced = len(inner) > 3 and not any(line.text.strip(" ") for line in inner[1::2])
    if is_double_spaced and len(inner[1].text) < len(inner[0].text):
        lines, whole = (
            lines[filled[0] % 2 :: 2],
            replace(whole, notes=("Skipped every second, empty, line.",)),
        )
    rows, has_row_labels = _fields(lines, header)

    def finish(grids: Iterator[Grid], separated: bool) -> list[Grid]:
        whole_rows = (each for grid in grids for each in _with_and_without_gaps(grid, separated))
        return [
            each
            for grid in whole_rows
            for each in _with_and_without_labels(grid, labels, has_row_labels if separated else None)
        ]

    aligned = [] if has_row_labels else finish(_by_alignment(lines, whole), separated=False)
    aligned = [grid for grid in aligned if not grid.fault and _spaces_fit(grid)]
    if not all(grid.fallback for grid in aligned):
        return aligned
    return finish(_with_and_without_padding(replace(whole, rows=rows)), separated=True) + aligned


def _fields(lines: list[Line], header: Header) -> tuple[list[Row], bool | None]:
    """The rows by their separators, or else by characters. Then it is plain whether they have labels."""
    rows = [line.row for line in lines]
    fields = [[cell for cell in row.cells if cell] for row in rows]
    filled = [row for row in fields if row]
    spans = {"".join("x" if cell else "." for cell in row.cells).rstrip(".") for row in rows[1:]}
    has_holes = len({span.find("x") for span in spans if span}) > 1 or any("x." in span for span in spans)
    is_column = header.size and header.size[1] == 1 and all(len(row) == 1 for row in filled)
    if not is_compact(rows) or has_holes or is_column or (counts_up(filled[0]) and len(filled[0]) > 3):
        return rows, None
    firsts = [row[0] for row in filled if len(row) in (2, 3)]
    labelled = 2 * len(firsts) >= len(filled) and (counts_up(firsts) or counts_up(firsts[::-1]))
    cells = [[row[0], *row[1], *row[2:]] if labelled and row[1:] else list(" ".join(row)) for row in fields]
    return [Row(row.place, found) for row, found in zip(rows, cells, strict=True)], labelled


def _blanks_can_be_cells(rows: list[Row]) -> bool:
    """Not if the board has one symbol for a zero and another for a hidden cell."""
    unlabelled = next((cut.rows for cut in cuts(rows) if cut.plausible), rows)
    used = {canonical(cell) for row in unlabelled for cell in row.cells}
    return not (used & _ZEROS and len(used & (_ZEROS | NEVER_ZERO)) > 1)


def _with_and_without_padding(grid: Grid) -> Iterator[Grid]:
    """Empty fields are padding, unless the board lacks a symbol for a zero or for a hidden cell."""
    filled = [row for row in grid.rows if any(row.cells)]
    width = usual_width(filled)
    columns = {index for row in filled for index, cell in enumerate(row.cells) if cell} or {0}
    start, stop = min(columns), max(columns) + 1
    # An empty line that lacks the board's separators gets no cells.
    rows = [row if any(row.cells) or len(row.cells) == width > 1 else Row(row.place, []) for row in grid.rows]
    inner = rows[rows.index(filled[0]) : len(rows) - rows[::-1].index(filled[-1])] if filled else []
    trimmed = [Row(place, cells[start:stop]) for place, cells in inner]
    if filled and trimmed[0].cells[0] == BLANK and counts_up(trimmed[0].cells[1:]):
        del trimmed[0].cells[0]  # the corner between the labels
    is_padded = sum(len(row.cells) for row in rows) > sum(len(row.cells) for row in trimmed) + 1
    only_padding = not any(BLANK in row.cells for row in trimmed if any(row.cells))
    can_be_cells = bool(filled) and any(BLANK in row.cells for row in rows) and _blanks_can_be_cells(filled)
    # To take zeros above or left of the board for padding would change the name of every cell.
    shifts = can_be_cells and (start > 0 or any(row.cells for row in rows[: rows.index(filled[0])]))
    if only_padding or not can_be_cells:
        notes = ("Skipped the empty cells around the board.",) * is_padded
        yield replace(grid, rows=trimmed, notes=grid.notes + notes, fallback=shifts)
    if can_be_cells:
        yield replace(grid, rows=rows, fallback=only_padding and not shifts)


def _with_and_without_gaps(grid: Grid, separated: bool) -> Iterator[Grid]:
    """Empty lines between the rows. They are skipped only where they cannot be rows, and never quietly."""
    drawn = [index for index, row in enumerate(grid.rows) if row.cells] or [0]
    rows = list(grid.rows[drawn[0] : drawn[-1] + 1])
    filled = [row for row in rows if any(row.cells)]
    has_blanks = any(BLANK in row.cells for row in filled[1:])
    can_be_rows = len(filled) < len(rows) and bool(filled) and _blanks_can_be_cells(filled)
    # Empty fields make a row for certain if the other rows have some too, or if it lies at the edge.
    are_rows = can_be_rows and (has_blanks or not (any(rows[0].cells) and any(rows[-1].cells)))
    gaps = [row for row in rows if not row.cells or not (any(row.cells) or are_rows)]
    if not gaps:
        yield replace(grid, rows=rows)
        return
    doubt = (
        f"the blank {gaps[0].place} may be a row of the board or only a gap, and both fit. Write out its "
        "cells, or remove it."
    )
    if can_be_rows and not (separated and has_blanks):  # else a row would have its separators too
        blanks = [BLANK] * usual_width(filled)
        kept = [Row(place, cells or blanks) for place, cells in rows]
        can_hide = grid.blanks_can_hide and any(BLANK in row.cells for row in rows)
        yield replace(grid, rows=kept, doubts=(*grid.doubts, doubt), blanks_can_hide=can_hide)
    more = f" and {len(gaps) - 1} more" * (len(gaps) > 1)
    notes = (*grid.notes, f"Skipped the blank {gaps[0].place}{more} inside the board.")
    fallback = grid.fallback or (can_be_rows and any(row.cells for row in gaps))
    yield replace(grid, rows=[row for row in rows if row not in gaps], notes=notes, fallback=fallback)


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


def _by_alignment(lines: list[Line], whole: Grid) -> Iterator[Grid]:
    """A board with spaces for its zeros or its hidden cells, so that only alignment says where cells are."""
    filled = [line for line in lines if line.text.strip()]
    walled = {line: line.text.split("|")[1] for line in filled if line.text.count("|") == 2}
    framed = bool(walled) and all(line in walled or counts_up(line.cells) for line in filled)
    texts = walled if framed else {line: line.text for line in filled}
    used = set("".join(texts.values()).lower()) - {" "}
    if not used or not used <= KNOWN:
        return
    offsets = {offset for text in texts.values() for offset, mark in enumerate(text) if mark != " "}
    first, last, length = min(offsets), max(offsets), max(map(len, texts.values()))
    pitch = round(length / (whole.header.size[1] or 1)) if framed and whole.header.size else 0
    step = gcd(pitch, *(offset - first for offset in offsets))
    if step == 1 != pitch and not any(len(word) > 1 for text in texts.values() for word in text.split()):
        return  # cells between spaces, badly aligned
    padded = all(len(text) == length for text in texts.values())
    firsts = [text[first] for text in texts.values() if text[first : first + 1].strip()]
    # How many cells are hidden is unsure between clues that are far apart, and beside a row's label.
    is_sure = (
        not counts_up(firsts[:3]) or len(firsts) < 3 if step == 1 else used & _ZEROS or whole.header.size
    )
    can_hide, step = bool(padded and step and is_sure), step or 1
    texts |= {line: "" for line in lines if padded and not framed and line.text == " " * length}

    margin = int(first > 0 and last < length - 1)
    spans = [(margin, length - margin) if framed else (first, length), (0, length)] if padded else []
    ways = [range(start + (first - start) % step, stop, step) for start, stop in spans]
    for index, columns in enumerate(dict.fromkeys([*ways, range(first, last + 1, step)])):
        cells = {line: [text[at : at + 1].strip() for at in columns] for line, text in texts.items()}
        rows = [Row(line.place, cells.get(line, [])) for line in lines if line in cells or line not in filled]
        has_holes = any(BLANK in row.cells[columns.index(first) : columns.index(last) + 1] for row in rows)
        skipped = "the frame around" if framed else "the spaces left of" if columns[0] >= step else None
        notes = (*whole.notes, f"Skipped {skipped} the board.") if skipped else whole.notes
        fallback = index > 0 or not (framed or has_holes)
        if len(columns) <= MAX_SIDE + 1:  # with a label
            yield Grid(
                rows, whole.header, notes, fallback, (_MARGIN_DOUBT,) * index, can_hide and columns in ways
            )


def _spaces_fit(grid: Grid) -> bool:
    """A game opens all around a zero. Spaces that break this rule are missing cells, or mere spacing."""
    blank, zero = grid.where({BLANK}), grid.where(_ZEROS)
    near = around(blank) > 0
    as_zeros = "0" not in grid.symbols and not (near & ~blank & ~grid.where(CLUES)).any()
    as_hidden = (
        grid.blanks_can_hide and not (near & zero).any() and not grid.symbols.keys() & {*NEVER_ZERO, "9"}
    )
    return bool(blank.any() and (as_zeros or as_hidden))
