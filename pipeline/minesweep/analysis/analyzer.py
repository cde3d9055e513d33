"""From a board in any form to its analysis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.advice import checked_rollouts
from minesweep.analysis.clearing import Clearing, clear
from minesweep.analysis.contradictions import BRIEF, THOROUGH, clash, fitting_counts, miscount
from minesweep.analysis.exact_logic import prove_by_clues, prove_by_mine_count
from minesweep.analysis.faces import mask_of
from minesweep.analysis.ledger import ConflictError, Ledger, cells_of
from minesweep.analysis.moves import read_moves
from minesweep.analysis.result import Analysis
from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError
from minesweep.boards.errors import BoardError
from minesweep.boards.reading.puzzles import Puzzle, read_puzzle
from minesweep.play.game import Game, record_of
from minesweep_engine.game.rules import NODE_BUDGET, Cell, ContradictionError, Logic

# One position is worth more work than a move in a sweep. The larger budget is only paid for when needed.
_NODE_BUDGETS = (NODE_BUDGET, 5_000_000)
_SUSPICIOUS = 0.1  # an estimate this near to 0 or 1 is worth a search for a proof


def analyze(
    text: object,
    mines: int | Literal["unknown"] | None = None,
    *,
    click: str | tuple[int, int] | None = None,
    hidden: str | None = None,
    labels: bool | None = None,
    format: str | None = None,
    move: str | Cell | Sequence[str | Cell] | None = None,
    rollouts: int | None = None,
) -> Analysis:
    """Find every safe cell and certain mine with its proof, exact probabilities and the best move.

    `text` is a board as text or bytes, a `pathlib.Path`, a 2-D array, a `Game`, or a row of the `boards`
    or `positions` table. `mines` is the total, flagged ones included, where the board does not say it.
    With no total, or `"unknown"`, only what holds for every total is proven, and there are no odds.
    `click` opens a layout, and `no_guess` then says whether the whole of it can be cleared. `hidden` names
    the symbol of a hidden cell, `labels` says whether the first row or column holds labels, and `format`
    names the format of a text; these three are needed only to settle a doubt. `move` names a cell, or a
    list of them, to value among `moves`. `rollouts` is the number of layouts on which each of those is
    played out, or 0 for a quick estimate. No rollout is played until `best` or `moves` is read.
    Raise `minesweep.InputError` for a board that cannot be read or that no layout fits.

    >>> analysis = analyze("HH1HH", mines=1)
    >>> analysis.safe, analysis.layouts
    ([(0, 0), (0, 4)], 2)
    """
    relocated_from, rollouts = None, checked_rollouts(rollouts)
    if not isinstance(text, Game):
        puzzle = read_puzzle(text, mines, click=click, hidden=hidden, labels=labels, format=format)
    elif click is None and mines in (None, text.mines):
        puzzle = Puzzle(text.view.copy(), text.mines, np.zeros_like(text.layout), ())
        record = record_of(text)
        relocated_from = record.first_click if record.relocated else None
    else:
        raise InputError("a game has its own mine count and first click. Leave `mines` and `click` out.")
    try:
        return under_relocate(
            analyze_puzzle(puzzle, read_moves(move, puzzle.view, puzzle.mines), rollouts), relocated_from
        )
    except InputError as error:
        # The fault may lie in how the board was read, so the refusal says that too.
        cells = error.cells if isinstance(error, BoardError) else []
        raise BoardError(" ".join([str(error), *puzzle.notes]), cells) from None


def analyze_puzzle(puzzle: Puzzle, asked: tuple[Cell, ...] = (), rollouts: int | None = None) -> Analysis:
    view, mines, rollouts = puzzle.view, puzzle.mines, checked_rollouts(rollouts)
    ledger = Ledger(view, mines)
    try:
        ledger.close(Logic.SINGLE)
        ledger.close(Logic.SUBSET)
        if mines is None:
            probability, layouts, exact = (
                np.full(view.shape, np.nan),
                None,
                _prove_for_any_total(ledger, view),
            )
        else:
            probability, layouts = _count(ledger, view, mines)
            exact = layouts is not None
            certain = _settled(ledger, probability, margin=0)
            prove_by_clues(ledger, certain if exact else _settled(ledger, probability, _SUSPICIOUS))
            if rest := {cell: mine for cell, mine in certain.items() if cell not in ledger.known}:
                prove_by_mine_count(ledger, rest, mines)
    except ConflictError as conflict:
        raise clash(ledger, list(conflict.clues)) from None

    safe = sorted(cell for cell, mine in ledger.known.items() if not mine)
    certain_mines = sorted(cell for cell, mine in ledger.known.items() if mine)
    probability[mask_of(safe, view.shape)] = 0
    probability[mask_of(certain_mines, view.shape)] = 1
    clearing = clear(*puzzle.layout) if puzzle.layout else Clearing()
    return Analysis(
        view=view,
        mines=mines,
        exact=exact,
        safe=safe,
        certain_mines=certain_mines,
        proofs=ledger.proofs,
        probability=probability,
        layouts=layouts,
        flags=cells_of(puzzle.flags),
        notes=list(puzzle.notes),
        asked=asked,
        rollouts=rollouts,
        **clearing._asdict(),
    )


def under_relocate(analysis: Analysis, first_click: Cell | None) -> Analysis:
    """Mark an analysis as inexact if the `relocate` rule makes its layouts unequally likely.

    That rule moves a mine under the first click to the first free cell from the top left, so a layout is
    likelier the longer its run of mines at the start of the board. Return the analysis unchanged if the
    length of that run is proven, or if `first_click` is None.
    """
    settled = {first_click, *analysis.certain_mines}
    end = next((cell for cell in np.ndindex(analysis.view.shape) if cell not in settled), None)
    if first_click is None or end is None or not analysis.probability[end] > 0:
        return analysis
    note = (
        "In this game a mine under the first click moves to the top left (relocate), so the first cells of "
        "the board are mined more often than these odds say."
    )
    return replace(analysis, exact=False, notes=[*analysis.notes, note])


def _prove_for_any_total(ledger: Ledger, view: NDArray[np.int8]) -> bool:
    """Prove the cells that are certain for every total of mines. Return whether the search was complete.

    Such a cell is also certain at any one total that fits, so counting at one total finds all candidates.
    """
    fit = fitting_counts(ledger, THOROUGH)
    totals = [total for total, bit in enumerate(f"{fit.counts:b}"[::-1]) if bit == "1"]
    if not fit.exact:  # no total is known to fit, so look for safe cells among all under a clue
        prove_by_clues(ledger, {cell: False for clue in ledger.open_clues() for cell in sorted(clue.cells)})
        return False
    probability, layouts = _count(ledger, view, totals[len(totals) // 2])
    claims = _settled(ledger, probability, _SUSPICIOUS if layouts is None else 0)
    return prove_by_clues(ledger, claims) and layouts is not None


def _count(ledger: Ledger, view: NDArray[np.int8], mines: int) -> tuple[NDArray[np.float64], int | None]:
    """Return each cell's mine probability and the number of layouts (None if only estimated)."""
    if 0 <= mines <= len(ledger.hidden):
        from minesweep_engine.inference.assessment import assess, count_layouts

        compile_engine(["advice"])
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


def _settled(ledger: Ledger, probability: NDArray[np.float64], margin: float) -> dict[Cell, bool]:
    """Map each unproven cell with a mine probability within `margin` of 0 or 1 to whether it is near 1.

    The cells closest to certainty come first.
    """
    doubt = np.minimum(probability, 1 - probability)
    cells = [cell for cell in cells_of(doubt <= margin) if cell not in ledger.known]
    return {cell: bool(probability[cell] > 0.5) for cell in sorted(cells, key=lambda cell: doubt[cell])}
