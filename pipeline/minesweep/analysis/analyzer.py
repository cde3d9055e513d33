"""From a board in any form to its analysis."""

import sys

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.contradictions import BRIEF, THOROUGH, clash, fitting_counts, miscount
from minesweep.analysis.faces import mask_of
from minesweep.analysis.ledger import ConflictError, Ledger, cells_of
from minesweep.analysis.proofs import prove
from minesweep.analysis.result import Analysis
from minesweep.base.errors import InputError
from minesweep.base.wording import COMPILING
from minesweep.boards.reading.puzzles import Puzzle, read_puzzle
from minesweep.play.game import Game
from minesweep_engine.game.rules import NODE_BUDGET, Cell, ContradictionError, Logic
from minesweep_engine.solvers.registry import Solver

# One position is worth more work than a move in a sweep. The larger budget is only paid for when needed.
_NODE_BUDGETS = (NODE_BUDGET, 5_000_000)
_SUSPICIOUS = 0.1  # an estimate this near to 0 or 1 is worth a search for a proof


def analyze(
    text: object,
    mines: int | None = None,
    *,
    click: str | tuple[int, int] | None = None,
    hidden: str | None = None,
    labels: bool | None = None,
) -> Analysis:
    """Every safe cell and certain mine with its proof, exact probabilities and the best move.

    `text` is a board as text or bytes, a `pathlib.Path`, a 2-D array, a `Game`, or a row of the `boards`
    or `positions` table. `mines` is the total, flagged ones included, where the board does not say it.
    `click` opens a layout. `hidden` names the symbol of a hidden cell, and `labels` says whether the
    first row or column holds labels; both are needed only when a refusal asks for them.
    Raises `minesweep.InputError` for a board that cannot be read or that no layout fits.

    >>> analysis = analyze("HH1HH", mines=1)
    >>> analysis.safe, analysis.layouts
    ([(0, 0), (0, 4)], 2)
    """
    if not isinstance(text, Game):
        puzzle = read_puzzle(text, mines, click=click, hidden=hidden, labels=labels)
    elif click is None and mines in (None, text.mines):
        puzzle = Puzzle(text.view.copy(), text.mines, np.zeros_like(text.layout), ())
    else:
        raise InputError("a game has its own mine count and first click. Leave `mines` and `click` out.")
    try:
        return _analyze(puzzle)
    except InputError as error:
        # The fault may lie in how the board was read, so the refusal says that too.
        raise InputError(" ".join([str(error), *puzzle.notes])) from None


def _analyze(puzzle: Puzzle) -> Analysis:
    view, mines = puzzle.view, puzzle.mines
    ledger = Ledger(view)
    try:
        ledger.close(Logic.SINGLE)
        ledger.close(Logic.SUBSET)
        probability, layouts = _count(ledger, puzzle)
        certain = _verdicts(ledger, probability, margin=0)
        suspected = _verdicts(ledger, probability, _SUSPICIOUS) if layouts is None else {}
        prove(ledger, certain, suspected, mines)
    except ConflictError as conflict:
        raise clash(ledger, list(conflict.clues)) from None

    safe = sorted(cell for cell, mine in ledger.known.items() if not mine)
    certain_mines = sorted(cell for cell, mine in ledger.known.items() if mine)
    probability[mask_of(safe, view.shape)] = 0
    probability[mask_of(certain_mines, view.shape)] = 1
    won = len(ledger.hidden) == mines
    best, reason, win_probability = (
        (None, None, 1.0) if won else _move(puzzle, probability, layouts is not None)
    )
    return Analysis(
        view=view,
        mines=mines,
        exact=layouts is not None,
        safe=safe,
        certain_mines=certain_mines,
        proofs=ledger.proofs,
        probability=probability,
        layouts=layouts,
        best=best,
        best_reason=reason,
        win_probability=win_probability,
        flags=cells_of(puzzle.flags),
        notes=list(puzzle.notes),
    )


def _count(ledger: Ledger, puzzle: Puzzle) -> tuple[NDArray[np.float64], int | None]:
    """The probabilities, and the number of layouts if they are exact."""
    view, mines = puzzle.view, puzzle.mines
    if 0 <= mines <= len(ledger.hidden):
        from minesweep_engine.inference.assessment import assess, count_layouts
        from minesweep_engine.signature import is_compiled

        if not is_compiled("positions"):
            print(COMPILING.format("positions"), file=sys.stderr)
        try:
            for budget in _NODE_BUDGETS:
                assessment = assess(view, mines, budget)
                if assessment.exact:
                    return assessment.probability, count_layouts(view, mines, budget)
            # An estimate does not notice that nothing fits.
            if fitting_counts(ledger, BRIEF).counts >> mines & 1:
                return assessment.probability, None
        except ContradictionError:
            pass
    raise miscount(fitting_counts(ledger, THOROUGH), mines)


def _verdicts(ledger: Ledger, probability: NDArray[np.float64], margin: float) -> dict[Cell, bool]:
    """Whether each open cell whose chance is within `margin` of 0 or 1 is a mine, the surest first."""
    doubt = np.minimum(probability, 1 - probability)
    cells = [cell for cell in cells_of(doubt <= margin) if cell not in ledger.known]
    return {cell: bool(probability[cell] > 0.5) for cell in sorted(cells, key=lambda cell: doubt[cell])}


def _move(puzzle: Puzzle, probability: NDArray[np.float64], exact: bool) -> tuple[Cell, str, float | None]:
    from minesweep_engine.solvers.choice import Reason, choose

    cell, reason, win_probability = choose(puzzle.view, puzzle.mines, Solver("best"))
    # The solver counts with a smaller budget, so it may have missed what is known here.
    lowest = np.nanmin(probability)
    if reason == Reason.ESTIMATE or (lowest == 0 and probability[cell] > 0):
        reason = Reason.SAFE if lowest == 0 else Reason.SAFEST if exact else Reason.ESTIMATE
        return cells_of(probability == lowest)[0], reason.value, None
    return (int(cell[0]), int(cell[1])), reason.value, win_probability
