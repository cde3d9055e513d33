"""Text that illustrates a kind of mistake by one guess, with the proof that the player missed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.analyzer import analyze_puzzle
from minesweep.analysis.mistakes import LESSONS
from minesweep.analysis.steps import Step, step_lines
from minesweep.boards.names import cell_name
from minesweep.boards.reading.puzzles import Puzzle


def guess_in_words(row: Mapping[str, Any]) -> str:
    """Format a guess and the reference solver's move, as in "r1c2 at 33.3%, not r0c0 at 10.0%".

    `row` is a row of the `guess_costs` table or of `minesweep.review`.
    """
    if row["cell"] is None:
        return "an error"
    played = f"{'a chord on ' * (len(row.get('cells', ())) > 1)}{cell_name(row['cell'])} at {row['risk']:.1%}"
    return f"{played}, not {cell_name(row['reference_cell'])} at {row['reference_risk']:.1%}"


def missed_proof(mistake: str | None, view: NDArray[np.int8], mines: int) -> list[Step]:
    """Return the steps that prove the easiest safe cell, or [] unless `mistake` is a missed proof."""
    if not (mistake and mistake.startswith("missed_")):
        return []
    return analyze_puzzle(Puzzle(view.astype(np.int8), mines, np.zeros(view.shape, np.bool_), ())).hint


def example_lines(game: str, row: Mapping[str, Any], proof: Sequence[Step]) -> Iterator[str]:
    """Yield terminal lines on one guess: the mistake, its cost, the missed proof and advice."""
    lesson = LESSONS[row["mistake"]]
    yield f"{row['mistake']}: {lesson.title}."
    yield f"  {game}, move {row['move']}: {guess_in_words(row)}. It cost {100 * row['cost']:.1f} points."
    yield from (f"    {line}" for line in step_lines(proof))
    yield f"  To change: {lesson.advice}"
