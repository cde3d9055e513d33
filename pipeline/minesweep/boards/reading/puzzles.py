"""Read any source of a board as a `Puzzle` (a position to analyse) or as a `Layout` (all the mines)."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.boards.names import cell_name, click_cell, usual_mines
from minesweep.boards.reading.choice import Candidate, choose
from minesweep.boards.reading.formats import read_grid
from minesweep.boards.reading.grid import Grid, Mask
from minesweep.boards.reading.layouts import is_also_a_view, layout_of, mine_symbol
from minesweep.boards.reading.meanings import Reading, option_for, readings
from minesweep.boards.reading.symbols import HIDDEN_OR_ZERO, canonical
from minesweep_engine.game.rules import Cell

Total = int | Literal["unknown"] | None

_WON_OR_LAYOUT = "If this is a layout and not a won game, give a first click, as in --click r3c3."


class Layout(NamedTuple):
    mined: Mask
    click: Cell | None  # if the source brings one


@dataclass(frozen=True)
class Puzzle:
    """A position as the player sees it, with its mine count, its flags and notes on how it was read."""

    view: NDArray[np.int8]
    mines: int | None  # None if unknown
    flags: Mask
    notes: tuple[str, ...]  # every choice that was made in reading it
    layout: tuple[Mask, Cell] | None = None  # with the click that opened the view


def read_puzzle(
    source: object,
    mines: Total = None,
    *,
    click: str | Cell | None = None,
    hidden: str | None = None,
    labels: bool | None = None,
    format: str | None = None,
) -> Puzzle:
    if isinstance(mines, Real) and not isinstance(mines, bool) and mines >= 0 and mines % 1 == 0:
        mines = int(mines)
    elif mines not in (None, "unknown"):
        raise InputError(f"the mine count must be a whole number, 0 or more, or 'unknown', not {mines!r}.")
    grid = read_grid(source, format, labels, wants_layout=click is not None)
    if click is not None or grid.header.dialect == "layout":
        return _after_first_click(grid, mines, click)
    if hidden is None:
        _refuse_a_layout(grid, mines)
    symbol = None if hidden is None else canonical(str(hidden))
    candidates = [_with_total(reading, mines) for reading in readings(grid, symbol)]
    reading, total, source_note = choose(candidates, told=hidden is not None)
    won = _WON_OR_LAYOUT if hidden is None and (reading.view > 0).any() and mine_symbol(grid, total) else ""
    notes = (*grid.notes, f"Read {reading.describe()}.", won, source_note)
    return Puzzle(reading.view, total, reading.flags, tuple(filter(None, notes)))


def read_view(source: object) -> NDArray[np.int8]:
    return read_puzzle(source, "unknown").view


def read_layout(source: object) -> Layout:
    grid = read_grid(source, None, None, wants_layout=True)
    return Layout(_counted(grid, None), grid.header.click)


def _counted(grid: Grid, mines: Total) -> Mask:
    layout = layout_of(grid)
    for stated in [mines] if mines is not None else [count.mines for count in grid.header.counts]:
        if stated != (count := int(layout.sum())):
            raise InputError(
                f"the layout holds {plural(count, 'mine')}, not {stated}. Correct or drop the count."
            )
    return layout


def _after_first_click(grid: Grid, mines: Total, click: str | Cell | None) -> Puzzle:
    layout = _counted(grid, mines)
    click = grid.header.click if click is None else click
    if click is None:
        raise InputError("this is a layout, which shows every mine. Give a first click, as in --click r3c3.")
    cell = click_cell(click, *layout.shape)
    if layout[cell]:
        raise InputError(f"the click {cell_name(cell)} hits a mine. Choose another cell with --click.")
    from minesweep_engine.game.playfield import Playfield

    game = Playfield(layout)
    game.open(cell)
    notes = (*grid.notes, f"Read a layout, and opened {cell_name(cell)}.")
    return Puzzle(game.view, int(layout.sum()), np.zeros_like(layout), notes, layout=(layout, cell))


def _refuse_a_layout(grid: Grid, mines: Total) -> None:
    stated = mines if isinstance(mines, int) else next((count.mines for count in grid.header.counts), None)
    if not is_also_a_view(grid) and (mine := mine_symbol(grid, stated)):
        empty = next((symbol for symbol in grid.symbols if symbol in HIDDEN_OR_ZERO), None)
        raise InputError(
            f"this may be a layout, with {grid.spell(mine)} for every mine. If so, give a first click, "
            "as in --click r3c3. If it is a position, say "
            f"{option_for(empty if empty and len(grid.symbols) == 2 else mine)}."
        )


def _with_total(reading: Reading, given: Total) -> Candidate:
    counts, flags = reading.grid.header.counts, int(reading.flags.sum())
    totals = {count.mines: count.place for count in counts if not count.left}
    totals = totals or {
        c.mines + flags: f"{c.place}: {c.mines} left and {plural(flags, 'flag')}" for c in counts
    }
    if isinstance(given, str):
        return Candidate(
            reading, None, "Took the mine count as unknown: what is proven holds for every total."
        )
    if given is not None:
        others = [f"{total} from {place}" for total, place in totals.items() if given not in totals]
        return Candidate(
            reading, given, f"Took {plural(given, 'mine')} as given, not {others[0]}." if others else ""
        )
    if len(totals) > 1:
        stated = " and ".join(f"{total} ({place})" for total, place in list(totals.items())[:3])
        raise InputError(f"the text gives several mine counts: {stated}. Give the total with --mines.")
    for total, place in totals.items():
        return Candidate(reading, total, f"Took the mine count from {place}.")
    rows, cols = reading.grid.shape
    usual = usual_mines(rows, cols)
    option = f"--mines {usual} if it has the usual count for {cols}x{rows}" if usual else "--mines N"
    note = f"The mine count is unknown, so what is proven holds for every total. For odds, add {option}."
    return Candidate(reading, None, note)
