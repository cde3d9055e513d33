"""The results of analysing one position: proven cells, mine probabilities and the best move."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.advice import Advice, Question, advise
from minesweep.analysis.moves import ValuedMove, hidden_cell, leading_moves
from minesweep.analysis.proof import Proof, easiest_hint, explanation
from minesweep.analysis.steps import Step
from minesweep.analysis.words import digits, percent
from minesweep.base.errors import InputError
from minesweep.boards.names import cell_name
from minesweep.boards.text import view_rows
from minesweep_engine.game.rules import HIDDEN, Cell, Logic


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """All that is known of one position. Cells are (row, col), from 0. Moves are valued on first use."""

    view: NDArray[np.int8]  # -1 hidden, 0 to 8 revealed
    mines: int | None  # None if unknown
    exact: bool  # if not, `probability` is an estimate, and proofs may have been missed
    safe: list[Cell]
    certain_mines: list[Cell]
    proofs: list[Proof]  # each safe cell and certain mine is in exactly one
    probability: NDArray[np.float64]  # of a mine; NaN where revealed, or left open by an unknown count
    layouts: int | None  # None without a mine count, or if they are too many to count
    flags: list[Cell]
    notes: list[str]  # how the input was read
    asked: tuple[Cell, ...] = ()  # the user's own moves
    rollouts: int | None = None  # as the user gave it
    # These are set only if the input was a whole layout, which is then played by logic alone.
    no_guess: bool | None = None  # whether it can be cleared; None if that is too large to settle
    logic_needed: Logic | None = None  # the weakest logic that clears the layout
    stuck_view: NDArray[np.int8] | None = None  # the view at which no more cells can be proven safe

    @property
    def rows(self) -> int:
        return int(self.view.shape[0])

    @property
    def cols(self) -> int:
        return int(self.view.shape[1])

    @property
    def method(self) -> Literal["deduction", "probability", "none"]:
        """Return "deduction" if a cell is proven safe, "none" if the game is won, else "probability"."""
        is_won = len(self.certain_mines) == np.count_nonzero(self.view == HIDDEN)
        return "deduction" if self.safe else "none" if is_won else "probability"

    @property
    def guess_forced(self) -> bool | None:
        """Tell whether the player must guess, because the game is not won and no cell is safe.

        Return None if no cell was proven safe but the search was incomplete, so a proof may have been missed.
        """
        if self.method != "probability":
            return False
        return True if self.exact or self.layouts else None

    @property
    def wrong_flags(self) -> list[Cell]:
        return sorted(set(self.flags) & set(self.safe))

    @property
    def unproven_flags(self) -> list[Cell]:
        return sorted(set(self.flags) - set(self.safe) - set(self.certain_mines))

    @property
    def best(self) -> Cell | None:
        """Return the cell to click next.

        Return None if the game is won, or if the mine count is unknown and no cell is provably safe.
        """
        return self._advice.best

    @property
    def best_reason(self) -> str | None:
        return self._advice.reason

    @property
    def win_probability(self) -> float | None:
        """Return the chance of winning with perfect play, or None if the game was not solved exactly."""
        return self._advice.win_probability

    @cached_property
    def _advice(self) -> Advice:
        if self.method == "none":
            return Advice(win_probability=1.0)
        if self.mines is None:
            return Advice(self.safe[0], "safe") if self.safe else Advice()
        advice = advise(self._question(self.mines), counted=self.layouts is not None)
        return advice if self.exact else advice._replace(win_probability=None)

    def _question(self, mines: int) -> Question:
        return Question(self.view, mines, self.probability, self.rollouts)

    @cached_property
    def moves(self) -> list[ValuedMove]:
        """List the best click, then its closest rivals and the `asked` cells, from better to worse."""
        if self.best is None or self.mines is None:  # a cell asked about is then a mine of a won game
            return [ValuedMove(cell, 1.0, 0.0, True, 0.0, 1.0, 0.0) for cell in self.asked]
        moves = leading_moves(self._question(self.mines), self.best, self.asked)
        return moves if self.exact else [move.as_estimate() for move in moves]

    def proof(self, cell: Cell) -> Proof | None:
        """Find the proof that `cell` is safe or a mine. Return None if it is neither."""
        cell = (cell[0], cell[1])
        return next((proof for proof in self.proofs if cell in proof.safe + proof.certain_mines), None)

    def explain(self, cell: str | Cell) -> list[Step]:
        """List the steps that prove a cell safe or a mine, assuming no earlier deduction.

        Raise `minesweep.InputError` for a cell that is not proven to be either.
        """
        cell = hidden_cell(cell, self.view, "explain")
        if self.proof(cell):
            return explanation(self.proofs, cell)
        risk = float(self.probability[cell])
        odds = f"Its {'' if self.exact else 'estimated '}chance of a mine is {percent(risk)}."
        raise InputError(
            f"{cell_name(cell)} is not proven to be safe or a mine, so there is nothing to explain. "
            + ("The mine count may settle it." if isnan(risk) else odds)
        )

    @cached_property
    def hint(self) -> list[Step]:
        """Return the steps that prove the easiest safe cell, or an empty list if no cell is safe."""
        return easiest_hint(self.proofs)

    def to_dict(self) -> dict[str, Any]:
        """Return what `minesweep analyze --json` prints."""
        return {
            "rows": self.rows,
            "cols": self.cols,
            "mines": self.mines,
            "method": self.method,
            "exact": self.exact,
            "guess_forced": self.guess_forced,
            "no_guess": self.no_guess,
            "logic_needed": self.logic_needed and self.logic_needed.value,
            "stuck_view": None if self.stuck_view is None else view_rows(self.stuck_view),
            "safe": _pairs(self.safe),
            "certain_mines": _pairs(self.certain_mines),
            "best": list(self.best) if self.best else None,
            "best_reason": self.best_reason,
            "win_probability": self.win_probability,
            "moves": [move.to_dict() for move in self.moves],
            "layouts": None if self.layouts is None else digits(self.layouts),
            "flags": _pairs(self.flags),
            "wrong_flags": _pairs(self.wrong_flags),
            "unproven_flags": _pairs(self.unproven_flags),
            "notes": list(self.notes),
            "view": view_rows(self.view),
            "probability": [
                [None if isnan(chance) else chance for chance in row] for row in self.probability.tolist()
            ],
            "proofs": [
                {
                    "safe": _pairs(proof.safe),
                    "certain_mines": _pairs(proof.certain_mines),
                    "logic": proof.logic.value,
                    "clues": _pairs(proof.clues),
                    "given": _pairs(proof.given),
                    "uses_mine_count": proof.uses_mine_count,
                    "steps": [step.to_dict() for step in proof.steps],
                }
                for proof in self.proofs
            ],
            "hint": [step.to_dict() for step in self.hint],
        }


def _pairs(cells: list[Cell] | tuple[Cell, ...]) -> list[list[int]]:
    return [list(cell) for cell in cells]
