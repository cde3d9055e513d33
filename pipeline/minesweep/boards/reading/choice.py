"""Choose among the readings of a grid: the different ways to give each of its symbols a meaning.

If several readings fit and disagree, the error says which option settles the matter.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError
from minesweep.boards.names import cell_name
from minesweep.boards.reading.grid import around
from minesweep.boards.reading.meanings import UNCOUNTED_SPACES, Meaning, Reading, option_for
from minesweep.boards.reading.symbols import BLANK
from minesweep_engine.game.rules import HIDDEN, ContradictionError

_MOST_TOTALS = 200  # mine counts to try when the count is unknown; a reading that needs more is taken to fit


class Candidate(NamedTuple):
    reading: Reading
    mines: int | None  # None if unknown
    note: str  # where the count came from


def choose(candidates: list[Candidate], told: bool) -> Candidate:
    """Return the candidate whose reading fits the rules, or raise `InputError` if that is ambiguous.

    If none fits, take the one with the fewest faults: raise if its symbols make no sense, and otherwise
    return it, so that analysis can name the contradiction. `told` says that the user named the hidden symbol.
    """
    _check_walls([each.reading for each in candidates])
    fitting = [each for each in candidates if not _misfit(each)] or candidates * told
    if len(candidates) > 1:
        fitting = [each for each in fitting if _clues_fit(each)]
    if len({(each.mines, each.reading.view.tobytes()) for each in fitting}) > 1:
        fitting = [each for each in fitting if _has_a_layout(each)]
    if not fitting:
        nearest = min(candidates, key=_faults)
        if not told and (misfit := _misfit(nearest)):
            raise InputError(misfit)
        return nearest

    least = min(map(_oddness, fitting))
    best, *others = (each for each in fitting if _oddness(each) == least)
    if any(each.mines != best.mines or (each.reading.view != best.reading.view).any() for each in others):
        raise _ambiguity([each.reading for each in (best, *others)])
    return best


def _check_walls(readings: list[Reading]) -> None:
    grid = readings[0].grid
    for wall in {"!", "*"} - {reading.hidden for reading in readings}:
        if grid.shape[0] > 1 and grid.shape[1] > 2 and grid.where({wall})[:, [0, -1]].all():
            raise InputError(
                f"the {wall!r} at both ends of every row may be a frame or flags. Remove the frame, or write "
                "flags as F."
            )


def _misfit(candidate: Candidate) -> str | None:
    """Return the reason why the symbols cannot mean what the candidate's reading says, or None."""
    reading, grid = candidate.reading, candidate.reading.grid
    has_second_zero = reading.meanings.get(BLANK) == Meaning.ZERO and "0" in grid.symbols
    blanks_must_hide = BLANK in grid.symbols and Meaning.HIDDEN not in reading.meanings.values()
    if blanks_must_hide and not grid.blanks_can_hide and (has_second_zero or _starved_clues(reading)):
        return UNCOUNTED_SPACES
    if has_second_zero:
        return f"{grid.locate(grid.where({BLANK}))} has no value. Write 0 to 8 there, or H for a hidden cell."
    # A hand-made puzzle may leave a zero's neighbours hidden. Allow that where dots are the zeros and another
    # symbol, such as H, plainly means hidden.
    dots_are_settled = reading.hidden is None and "." in grid.symbols and BLANK not in grid.symbols
    if reading.unopened_zeros.any() and not dots_are_settled:
        cells, fault = reading.unopened_zeros, "be a zero with a hidden neighbour"
    elif reading.displaces and reading.surplus_mines(candidate.mines):
        cells, fault = reading.flags, "be one of too many mines"
    else:
        return None
    row, col = np.argwhere(cells)[0]
    otherwise = f", or insist with {option_for(reading.hidden)}"
    if BLANK in grid.symbols:
        rows, cols = grid.shape
        otherwise = f". Its blanks were taken as cells, which makes it {cols}x{rows}: remove any that are not"
    return (
        f"{grid.rows[row].place}: no reading of the symbols fits. With {reading.describe()}, "
        f"{cell_name((row, col))} would {fault}. Correct the board{otherwise}."
    )


def _starved_clues(reading: Reading) -> int:
    return int((reading.view > around(reading.view == HIDDEN)).sum())


def _clues_fit(candidate: Candidate) -> bool:
    reading = candidate.reading
    return not _starved_clues(reading) and 0 <= (candidate.mines or 0) <= (reading.view == HIDDEN).sum()


def _has_a_layout(candidate: Candidate) -> bool:
    from minesweep_engine.inference.assessment import assess

    compile_engine(["positions"])
    view = candidate.reading.view
    hidden = int((view == HIDDEN).sum())
    # Cells that touch no clue take any number of mines, so one total stands for those just below it.
    free = int(((view == HIDDEN) & (around(view != HIDDEN) == 0)).sum())
    totals = range(free, hidden + free + 1, free + 1) if candidate.mines is None else [candidate.mines]
    for total in totals[:_MOST_TOTALS]:
        with suppress(ContradictionError):
            assess(view, min(total, hidden))
            return True
    return len(totals) > _MOST_TOTALS


def _oddness(candidate: Candidate) -> tuple[bool, int]:
    return candidate.reading.surplus_mines(candidate.mines) > 0, candidate.reading.spare_symbols


def _faults(candidate: Candidate) -> int:
    reading = candidate.reading
    wrong = reading.surplus_mines(candidate.mines) + _starved_clues(reading)
    return wrong + int(reading.unopened_zeros.sum()) + reading.spare_symbols


def _ambiguity(readings: list[Reading]) -> InputError:
    ways = [f"{option_for(reading.hidden)} reads {reading.describe()}" for reading in readings]
    fit = f"{'two' if len(ways) == 2 else 'several'} readings fit, and their answers differ."
    return InputError(" ".join([fit, f"Choose one: {'; '.join(ways)}.", *readings[0].grid.notes]))
