"""The kinds of mistake that a guess can be, and what to change about each."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from minesweep_engine.game.rules import Cell, Logic

if TYPE_CHECKING:
    from minesweep_engine.play.walk import Guess

_ROUNDING = 1e-9  # a chord's risk is a product, so it may differ in its last bits from an equal risk


class Mistake(StrEnum):
    MISSED_SINGLE = "missed_single"
    MISSED_SUBSET = "missed_subset"
    MISSED_EXACT = "missed_exact"
    RISKIER = "riskier"
    LESS_USEFUL = "less_useful"
    ERROR = "error"


class Lesson(NamedTuple):
    title: str
    advice: str  # for a solver's author and for a player alike


LESSONS = {
    Mistake.MISSED_SINGLE: Lesson(
        "Missed a cell that single numbers prove safe",
        "Before any guess, check every number: once all its mines are found, its other neighbours are safe.",
    ),
    Mistake.MISSED_SUBSET: Lesson(
        "Missed a cell that comparing two numbers proves safe",
        "Compare neighbouring numbers: where all the hidden cells of one touch the other, subtract the two.",
    ),
    Mistake.MISSED_EXACT: Lesson(
        "Missed a cell that deeper logic proves safe",
        "Look for overlaps such as the 1-2 pattern, and then try every way to place the mines that are left.",
    ),
    Mistake.RISKIER: Lesson(
        "Had to guess, and took a higher risk",
        "Work out each cell's chance of a mine, the cells far from any number too, and stay near the lowest.",
    ),
    Mistake.LESS_USEFUL: Lesson(
        "Had to guess, and chose a cell that reveals less",
        "Among cells of about the same risk, prefer the one whose number is likeliest to prove others safe.",
    ),
    Mistake.ERROR: Lesson(
        "Ended the game with an error",
        "Mend the fault that the game's `error` names: each one gives up the whole chance of winning.",
    ),
}


def mistake_of(guess: "Guess", mines: int, reference_cell: Cell, reference_risk: float) -> Mistake | None:
    """Name the kind of mistake that a guess is, or return None if it is the reference's own move."""
    from minesweep_engine.inference.assessment import deduce

    if not guess.cells:
        return Mistake.ERROR
    if list(guess.cells) == [reference_cell]:
        return None
    if guess.needed:
        return Mistake.RISKIER if guess.risk > reference_risk + _ROUNDING else Mistake.LESS_USEFUL
    proving = (logic for logic in Logic if deduce(guess.view, mines, logic).safe.any())
    return Mistake(f"missed_{next(proving, Logic.EXACT)}")
