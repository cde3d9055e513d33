"""From anything that holds a board to one position, or to a refusal that says what would settle it."""

import os
import re
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.boards.names import STANDARD_BOARDS, cell_name, click_cell
from minesweep.boards.reading import binary
from minesweep.boards.reading.freeform import text_grids
from minesweep.boards.reading.grid import Dialect, Grid
from minesweep.boards.reading.layouts import layout_of, may_be_layout
from minesweep.boards.reading.meanings import Meaning, Reading, around, option_for, readings
from minesweep.boards.reading.records import structured_grid, value_grid
from minesweep.boards.reading.symbols import BLANK, HIDDEN_OR_ZERO, canonical, tidy
from minesweep_engine.game.rules import HIDDEN, Cell, ContradictionError

_USUAL_COUNTS = {(board.rows, board.cols): board.mines for board in STANDARD_BOARDS.values()}
_USUAL_COUNTS |= {(8, 8): 10, (30, 16): 99}  # the first beginner board, and expert on a phone
_FILE_NAME = re.compile(r"[^\n]{1,255}\.(mine|mbf|board|txt|csv|tsv|json|md)", re.I)


@dataclass(frozen=True)
class Puzzle:
    """A view, and all else that its source says."""

    view: NDArray[np.int8]
    mines: int
    flags: NDArray[np.bool_]
    notes: tuple[str, ...]  # every choice that was made in reading it


class Layout(NamedTuple):
    mined: NDArray[np.bool_]
    click: Cell | None  # if the source brings one


class _Candidate(NamedTuple):
    reading: Reading
    mines: int
    source: str  # of the mine count


def read_puzzle(
    source: object,
    mines: int | None = None,
    *,
    click: str | Cell | None = None,
    hidden: str | None = None,
    labels: bool | None = None,
) -> Puzzle:
    if mines is not None:
        if isinstance(mines, bool) or not isinstance(mines, Real) or mines < 0 or mines % 1 != 0:
            raise InputError(f"the mine count must be a whole number, 0 or more, not {mines!r}.")
        mines = int(mines)
    grids = _grids(source, labels, wants_layout=click is not None)
    if click is not None or grids[0].header.dialect == Dialect.LAYOUT:
        return _after_first_click(grids[0], mines, click)
    symbol = None if hidden is None else canonical(str(hidden))
    return _decide(_candidates(grids, mines, symbol), told=hidden is not None)


def read_layout(source: object) -> Layout:
    grid = _grids(source, None, wants_layout=True)[0]
    return Layout(layout_of(grid), grid.header.click)


def read_view(source: object) -> NDArray[np.int8]:
    """The most usual reading of a view that needs no mine count."""
    return readings(_grids(source, None, wants_layout=False)[0], None)[0].view


def _grids(source: object, labels: bool | None, wants_layout: bool) -> list[Grid]:
    if isinstance(source, os.PathLike):
        source = binary.read_file(Path(source))
    elif isinstance(source, str) and _FILE_NAME.fullmatch(source):
        raise InputError(f"{source!r} looks like a file's name, not a board. Pass pathlib.Path({source!r}).")
    if isinstance(source, bytes | bytearray):
        binary.check_length(data := bytes(source))
        if layout := binary.mbf_grid(data):
            return [layout]
        source = binary.text_of(data)
    if not isinstance(source, str):
        return [value_grid(source)]
    binary.check_length(source)
    text = tidy(source).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    grid = structured_grid(text, wants_layout)
    return [grid] if grid else text_grids(text, labels)


def _after_first_click(grid: Grid, mines: int | None, click: str | Cell | None) -> Puzzle:
    layout = layout_of(grid)
    count = int(layout.sum())
    for stated in [mines] if mines is not None else [found.mines for found in grid.header.counts]:
        if stated != count:
            raise InputError(
                f"the layout holds {plural(count, 'mine')}, not {stated}. Correct or drop the count."
            )
    click = grid.header.click if click is None else click
    if click is None:
        raise InputError("this is a layout, which shows every mine. Give a first click, as in --click r3c3.")
    cell = click_cell(click, *layout.shape)
    if layout[cell]:
        raise InputError(f"the click {cell_name(cell)} hits a mine. Choose another cell with --click.")
    from minesweep_engine.game.game import Game

    game = Game(layout)
    game.open(cell)
    notes = (*grid.notes, f"Read a layout, and opened {cell_name(cell)}.")
    return Puzzle(game.view, count, np.zeros_like(layout), notes)


def _candidates(grids: list[Grid], mines: int | None, hidden: str | None) -> list[_Candidate]:
    candidates, errors = [], []
    for grid in [grid for grid in grids if hidden in grid.spellings.values()] or grids:
        stated = next((count.mines for count in grid.header.counts), None) if mines is None else mines
        if hidden is None and (mine := may_be_layout(grid, stated)):
            empty = next((symbol for symbol in grid.spellings.values() if symbol in HIDDEN_OR_ZERO), None)
            other = empty if empty and len(set(grid.spellings.values())) == 2 else mine
            raise InputError(
                f"this may be a layout, with {grid.spell(mine)} for every mine. If so, give a first click, "
                f"as in --click r3c3. If it is a position, say {option_for(other)}."
            )
        try:
            for reading in readings(grid, hidden):
                candidates.append(_Candidate(reading, *_mine_count(reading, mines)))
        except InputError as error:
            errors.append(error)
    if not candidates:
        raise errors[0]
    return candidates


def _mine_count(reading: Reading, given: int | None) -> tuple[int, str]:
    counts = reading.grid.header.counts
    totals = {count.mines: count.place for count in counts if not count.left}
    if not totals:
        flags = int(reading.flags.sum())
        totals = {c.mines + flags: f"{c.place}: {c.mines} left and {plural(flags, 'flag')}" for c in counts}
    if given is not None:
        overruled = [f"{total} from {place}" for total, place in totals.items() if given not in totals]
        return given, f"Took {plural(given, 'mine')} as given, not {overruled[0]}." if overruled else ""
    if len(totals) > 1:
        stated = " and ".join(f"{total} ({place})" for total, place in list(totals.items())[:3])
        raise InputError(f"the text gives several mine counts: {stated}. Give the total with --mines.")
    for total, place in totals.items():
        return total, f"Took the mine count from {place}."
    rows, cols = reading.grid.shape
    if (usual := _USUAL_COUNTS.get((rows, cols))) is None:
        raise InputError(
            f"how many mines does this {cols}x{rows} board have? Give the total, flagged ones included, "
            "with --mines."
        )
    return usual, f"Assumed {usual} mines, the usual count for {cols}x{rows}; --mines gives another."


def _decide(candidates: list[_Candidate], told: bool) -> Puzzle:
    """The one reading that fits. If none does, the nearest, so that the analysis can name its fault."""
    fitting = [candidate for candidate in candidates if _symbols_fit(candidate)] or candidates * told
    if len(candidates) > 1:
        fitting = [candidate for candidate in fitting if _clues_fit(candidate)]
    if len(fitting) > 1:
        fitting = [candidate for candidate in fitting if _has_a_layout(candidate)]
    if not fitting:
        return _nearest(candidates, told)

    best = min(fitting, key=_oddness)
    for other in fitting:
        same = other.mines == best.mines and np.array_equal(other.reading.view, best.reading.view)
        if _oddness(other) == _oddness(best) and not same:
            raise _ambiguity(best.reading, other.reading)
    return _position(best)


def _symbols_fit(candidate: _Candidate) -> bool:
    reading = candidate.reading
    # A hand-made puzzle may leave a zero's neighbours hidden. Believe that of a dot beside an H.
    dots_are_settled = reading.hidden is None and reading.meanings.get(".") == Meaning.ZERO
    if reading.unopened_zeros.any() and not dots_are_settled:
        return False
    if _has_stray_blanks(reading):
        return False
    # To read `.` as hidden beside `?` or `x`, those must be mines indeed, not merely somebody's flags.
    displaced = any(reading.meanings.get(symbol) == Meaning.MINE for symbol in ("?", "x", "-1"))
    return not (reading.hidden in HIDDEN_OR_ZERO and displaced and reading.surplus_mines(candidate.mines))


def _has_stray_blanks(reading: Reading) -> bool:
    """Whether cells are empty although other symbols stand for both a zero and a hidden cell."""
    return reading.meanings.get(BLANK) == Meaning.ZERO and "0" in reading.grid.spellings.values()


def _starved_clues(view: NDArray[np.int8]) -> int:
    return int((view > around(view == HIDDEN)).sum())


def _clues_fit(candidate: _Candidate) -> bool:
    view = candidate.reading.view
    return not _starved_clues(view) and 0 <= candidate.mines <= (view == HIDDEN).sum()


def _has_a_layout(candidate: _Candidate) -> bool:
    from minesweep_engine.inference.assessment import assess

    try:
        assess(candidate.reading.view, candidate.mines)
    except ContradictionError:
        return False
    return True


def _oddness(candidate: _Candidate) -> tuple[bool, bool, int]:
    reading = candidate.reading
    return reading.grid.fallback, reading.surplus_mines(candidate.mines) > 0, reading.spare_symbols


def _nearest(candidates: list[_Candidate], told: bool) -> Puzzle:
    def faults(candidate: _Candidate) -> int:
        reading = candidate.reading
        wrong = reading.surplus_mines(candidate.mines) + _starved_clues(reading.view)
        return wrong + int(reading.unopened_zeros.sum()) + reading.spare_symbols

    nearest = min(candidates, key=faults)
    reading = nearest.reading
    if told or _symbols_fit(nearest):
        return _position(nearest)
    if _has_stray_blanks(reading):
        raise InputError(
            f"{reading.grid.locate(BLANK)} has no value. Write 0 to 8 there, or the symbol for a hidden cell."
        )
    doubtful = reading.unopened_zeros if reading.unopened_zeros.any() else reading.cells(Meaning.MINE)
    row, col = np.argwhere(doubtful if doubtful.any() else reading.view == HIDDEN)[0]
    fault = "be a zero with a hidden neighbour" if reading.unopened_zeros.any() else "not fit"
    raise InputError(
        f"{reading.grid.rows[row].place}: no reading of the symbols fits. With {reading.describe()}, "
        f"r{row}c{col} would {fault}. Correct the board, or insist with {option_for(reading.hidden)}."
    )


def _ambiguity(one: Reading, other: Reading) -> InputError:
    if one.hidden == other.hidden:
        return InputError(
            "the first line may be a header or a row of cells, and both fit. Say --labels if it is a header, "
            "or --no-labels if it is a row."
        )
    ways = [f"{option_for(reading.hidden)} reads {reading.describe()}" for reading in (one, other)]
    return InputError(f"two readings fit, and their answers differ. Choose one: {ways[0]}; {ways[1]}.")


def _position(candidate: _Candidate) -> Puzzle:
    reading, mines, source = candidate
    described = f"Read {reading.describe()}."
    notes = tuple(note for note in (*reading.grid.notes, described, source) if note)
    return Puzzle(reading.view, mines, reading.flags, notes)
