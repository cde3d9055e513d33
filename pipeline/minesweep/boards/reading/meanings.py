"""What the symbols of a grid can mean.

One symbol means hidden. Choosing it settles the rest: a `.` that is not hidden is a zero, and an `x`
or a `-1` that is not hidden is a mine that somebody marked. Each choice is one reading. A board that has a
`0` needs no other symbol for a zero, so there `.`, `_`, `#` and `?` may all stand for hidden cells at once.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError
from minesweep.boards.errors import BoardError
from minesweep.boards.reading.grid import Grid, Mask, around
from minesweep.boards.reading.symbols import (
    ALWAYS_HIDDEN,
    BLANK,
    CLUES,
    FLAGS,
    HIDDEN_OR_ZERO,
    MARKS,
    USUALLY_HIDDEN,
)
from minesweep_engine.game.rules import HIDDEN

UNCOUNTED_SPACES = (
    "the spaces do not show how many cells are hidden. Write H for each hidden cell, or put the board's size "
    "on a first line, as in 9x9."
)


class Meaning(StrEnum):
    HIDDEN = "hidden"
    ZERO = "a zero"
    FLAG = "a flag"
    MINE = "a known mine, checked like a flag"
    MARK = "a mark on a hidden cell"


_UNLESS_HIDDEN = {
    **dict.fromkeys(FLAGS, Meaning.FLAG),
    **dict.fromkeys((*MARKS, "?"), Meaning.MARK),
    **dict.fromkeys(("x", "-1", "-2", "*"), Meaning.MINE),
    **dict.fromkeys(HIDDEN_OR_ZERO, Meaning.ZERO),
}


@dataclass(frozen=True)
class Reading:
    grid: Grid
    meanings: dict[str, Meaning]  # of every symbol in the grid but the clues
    hidden: str | None  # the symbol that was chosen to mean hidden, if there was a choice

    def cells(self, *meanings: Meaning) -> Mask:
        return self.grid.where([symbol for symbol, meaning in self.meanings.items() if meaning in meanings])

    @cached_property
    def view(self) -> NDArray[np.int8]:
        values = {s: 0 if meaning == Meaning.ZERO else HIDDEN for s, meaning in self.meanings.items()}
        return np.array([values[s] if s in values else int(s) for s in self.grid.symbols], np.int8)[
            self.grid.codes
        ]

    @property
    def flags(self) -> Mask:
        return self.cells(Meaning.FLAG, Meaning.MINE)

    @property
    def displaces(self) -> bool:
        """Tell whether this reading takes a symbol such as `.` for hidden, though a likelier one is
        present.
        """
        return self.hidden in HIDDEN_OR_ZERO and any(symbol in self.meanings for symbol in USUALLY_HIDDEN)

    @property
    def spare_symbols(self) -> int:
        """Count the symbols that this reading needs beyond one for a zero and one for a mine."""
        meanings = list(self.meanings.values())
        zeros = meanings.count(Meaning.ZERO) + ("0" in self.grid.symbols)
        return max(zeros - 1, 0) + max(meanings.count(Meaning.FLAG) + meanings.count(Meaning.MINE) - 1, 0)

    @cached_property
    def unopened_zeros(self) -> Mask:
        """Find the cells read as zeros that have a hidden neighbour, which a game would have opened."""
        return self.cells(Meaning.ZERO) & (around(self.cells(Meaning.HIDDEN)) > 0)

    def surplus_mines(self, mines: int | None) -> int:
        """Count the clues that touch too many known mines, plus the known mines beyond the total `mines`.

        If no symbol means hidden, flags count as known mines too.
        """
        known = self.cells(Meaning.MINE) if Meaning.HIDDEN in self.meanings.values() else self.flags
        overfull = (self.view != HIDDEN) & (around(known) > self.view)
        return int(overfull.sum()) + (0 if mines is None else max(int(known.sum()) - mines, 0))

    def describe(self) -> str:
        said = (f"{self.grid.spell(symbol)} as {meaning}" for symbol, meaning in self.meanings.items())
        return ", ".join(said) or "no cell as hidden"


def readings(grid: Grid, hidden: str | None) -> list[Reading]:
    """List the readings of `grid`, the most usual first. `hidden` is the symbol that --hidden named."""
    if hidden == BLANK and not grid.blanks_can_hide:
        raise InputError(UNCOUNTED_SPACES)
    used = [symbol for symbol in grid.symbols if symbol not in CLUES - {hidden}]
    found, unknown = [], []
    for choice in [hidden] if hidden is not None else _hidden_choices(grid, used):
        known = _meanings(choice, grid)
        unknown.append([symbol for symbol in used if symbol not in known])
        if not unknown[-1]:
            found.append(Reading(grid, {symbol: known[symbol] for symbol in used}, choice))
    if not found:
        symbol = min(unknown, key=len)[0]
        raise BoardError(
            f"{grid.locate(grid.where({symbol}))}: unknown symbol {grid.spell(symbol)}. Write whole "
            "numbers, 0 to 8 for a revealed cell, H for a hidden one and F for a flag, or name your symbol "
            "for hidden with --hidden.",
            [(row, col) for row, col in np.argwhere(grid.where({symbol})).tolist()],
        )
    return found


def _hidden_choices(grid: Grid, used: list[str]) -> list[str | None]:
    if grid.header.dialect in ("board", "hyperskill") or ALWAYS_HIDDEN.intersection(used):
        return [None]
    has_zero = "0" in grid.symbols
    order = (*HIDDEN_OR_ZERO, *USUALLY_HIDDEN) if has_zero else (*USUALLY_HIDDEN, *HIDDEN_OR_ZERO)
    choices: list[str | None] = [symbol for symbol in order if symbol in used]
    has_own_symbol = has_zero and {*choices} & {*HIDDEN_OR_ZERO, "#"} != {BLANK}
    if BLANK in choices and (has_own_symbol or not grid.blanks_can_hide):
        choices.remove(BLANK)
    if set(used) - FLAGS - MARKS - {"*", BLANK} == {"9"}:  # beside another symbol for hidden, a 9 is a slip
        return ["9"]
    if not set(USUALLY_HIDDEN).intersection(used):
        lone_flag = used if len(used) == 1 and used[0] in FLAGS else []
        choices += [*(["*"] if "*" in used else []), None, *lone_flag]
    return choices


def _meanings(hidden: str | None, grid: Grid) -> dict[str, Meaning]:
    meanings, dialect, has_zero = dict(_UNLESS_HIDDEN), grid.header.dialect, "0" in grid.symbols
    if has_zero:
        meanings |= dict.fromkeys({*HIDDEN_OR_ZERO, "#"} - {BLANK}, Meaning.HIDDEN)
    if dialect == "board":
        meanings |= {"⬜": Meaning.HIDDEN, "@": Meaning.MINE, "#": Meaning.FLAG}
    elif dialect == "hyperskill":
        meanings |= {".": Meaning.HIDDEN, "/": Meaning.ZERO, "*": Meaning.FLAG}
    elif dialect == "mine" or (hidden in HIDDEN_OR_ZERO and not has_zero):
        meanings["?"] = Meaning.MINE
    return meanings | dict.fromkeys(ALWAYS_HIDDEN | {"h" if hidden is None else hidden}, Meaning.HIDDEN)


def option_for(symbol: str | None) -> str:
    """Write the option that makes `symbol` the hidden one, quoted for a shell."""
    name = "blank" if symbol == BLANK else symbol or "H"
    return f"--hidden={name}" if name.isalnum() or name in ("-1", "-2", ".", "_") else f"--hidden='{name}'"
