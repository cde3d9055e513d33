"""The answer for one position."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.ledger import Proof
from minesweep.analysis.words import digits
from minesweep.boards.text import view_rows
from minesweep_engine.game.rules import HIDDEN, Cell


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """Cells are (row, col), from 0."""

    view: NDArray[np.int8]  # -1 hidden, 0 to 8 revealed
    mines: int
    exact: bool  # if not, `probability` is an estimate, and proofs may have been missed
    safe: list[Cell]
    certain_mines: list[Cell]
    proofs: list[Proof]  # each of those cells is in exactly one
    probability: NDArray[np.float64]  # of a mine; NaN where revealed
    layouts: int | None  # None unless exact
    best: Cell | None  # None once the game is won
    best_reason: str | None
    win_probability: float | None  # None unless the game is solved exactly
    flags: list[Cell]
    notes: list[str]  # how the input was read

    @property
    def rows(self) -> int:
        return int(self.view.shape[0])

    @property
    def cols(self) -> int:
        return int(self.view.shape[1])

    @property
    def method(self) -> Literal["deduction", "probability", "none"]:
        """How the next move is found."""
        return "deduction" if self.safe else "probability" if self.best else "none"

    @property
    def guess_forced(self) -> bool | None:
        """None if no safe cell was proven, but the count was not exact."""
        if self.method != "probability":
            return False
        return True if self.exact else None

    @property
    def wrong_flags(self) -> list[Cell]:
        return sorted(set(self.flags) & set(self.safe))

    @property
    def unproven_flags(self) -> list[Cell]:
        return sorted(set(self.flags) - set(self.safe) - set(self.certain_mines))

    def proof(self, cell: Cell) -> Proof | None:
        """Why `cell` is safe or a mine, or None if it is neither."""
        cell = (cell[0], cell[1])
        return next((proof for proof in self.proofs if cell in proof.safe + proof.certain_mines), None)

    def to_dict(self) -> dict[str, Any]:
        """What `minesweep analyze --json` prints."""
        return {
            "rows": self.rows,
            "cols": self.cols,
            "mines": self.mines,
            "method": self.method,
            "exact": self.exact,
            "guess_forced": self.guess_forced,
            "safe": _pairs(self.safe),
            "certain_mines": _pairs(self.certain_mines),
            "best": list(self.best) if self.best else None,
            "best_reason": self.best_reason,
            "win_probability": self.win_probability,
            "layouts": None if self.layouts is None else digits(self.layouts),
            "flags": _pairs(self.flags),
            "wrong_flags": _pairs(self.wrong_flags),
            "unproven_flags": _pairs(self.unproven_flags),
            "notes": list(self.notes),
            "view": view_rows(self.view),
            "probability": [
                [chance if value == HIDDEN else None for value, chance in zip(*row, strict=True)]
                for row in zip(self.view.tolist(), self.probability.tolist(), strict=True)
            ],
            "proofs": [
                {
                    "safe": _pairs(proof.safe),
                    "certain_mines": _pairs(proof.certain_mines),
                    "logic": proof.logic.value,
                    "clues": _pairs(proof.clues),
                    "given": _pairs(proof.given),
                    "uses_mine_count": proof.uses_mine_count,
                }
                for proof in self.proofs
            ],
        }


def _pairs(cells: list[Cell] | tuple[Cell, ...]) -> list[list[int]]:
    return [list(cell) for cell in cells]
