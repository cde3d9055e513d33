"""Why no layout fits: the clues that contradict each other, or the mine counts that could fit."""

import re
from contextlib import suppress
from typing import NamedTuple

from minesweep.analysis.ledger import Ledger
from minesweep.analysis.totals import Budget, Clue, OutOfBudgetError, Web, shrink, totals, widen
from minesweep.analysis.words import listed
from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.boards.errors import BoardError
from minesweep.boards.names import cell_name
from minesweep_engine.game.rules import Cell

# Budgets in states: a few seconds to explain a refusal, and much less to check a board that seems sound.
THOROUGH = 2_000_000
BRIEF = 300_000
_WINDOW = 9  # clues tried together where a whole region is too wide to sweep
_MOST_NAMED = 40


class Fit(NamedTuple):
    counts: int  # a bit set: bit n is set if a total of n mines fits
    exact: bool  # if not, `counts` may hold some that do not fit


def fitting_counts(ledger: Ledger, work: int) -> Fit:
    """Find the mine counts that fit. Raise InputError on finding clues that contradict each other."""
    budget, windows = Budget(work), Budget(work // 4)
    web = Web(ledger.open_clues())
    counts = widen(1 << sum(ledger.known.values()), len(ledger.hidden) - len(ledger.known) - len(web.over))
    exact = True
    for part in sorted(web.components(), key=len):
        try:
            reached = totals(part, budget)
        except OutOfBudgetError:
            reached, exact = _outer_bounds(part), False
            with suppress(OutOfBudgetError):
                for window in (web.near(clue, _WINDOW) for clue in part):
                    if not totals(window, windows):
                        part, reached = window, 0
                        break
        if not reached:
            raise clash(ledger, [clue.at for clue in _core(part, Budget(work))])
        counts = _sums(counts, reached)
    return Fit(counts, exact)


def _outer_bounds(clues: list[Clue]) -> int:
    """Return a bit set that includes every mine total which the clues allow, and perhaps more.

    Clues that share no cell hold exactly their mines, and each remaining cell holds at most one.
    """
    taken: set[Cell] = set()
    fewest = 0
    for clue in sorted(clues):
        if taken.isdisjoint(clue.cells):
            taken |= clue.cells
            fewest += clue.mines
    return widen(1 << fewest, len({cell for clue in clues for cell in clue.cells} - taken))


def _runs(bits: int) -> list[tuple[int, int]]:
    """List the first and last index of each run of consecutive set bits."""
    return [(run.start(), run.end() - 1) for run in re.finditer("1+", f"{bits:b}"[::-1])]


def _sums(one: int, other: int) -> int:
    sums = 0
    for first, last in _runs(other):
        sums |= widen(one << first, last - first)
    return sums


def _core(clues: list[Clue], budget: Budget) -> list[Clue]:
    return shrink(clues, lambda some: not totals(some, budget))


def clash(ledger: Ledger, clues: list[Cell]) -> BoardError:
    """Build the error for `clues` that conflict with each other or with the ledger's proven cells.

    The message names a small set of clues that is contradictory by itself.
    """
    found = dict.fromkeys(clues)
    given = sorted(ledger.known_around(clues))
    seen = set(given)
    for cell in given:
        proof = ledger.proof_of[cell]
        found |= dict.fromkeys(proof.clues)
        given += [earlier for earlier in proof.given if earlier not in seen]
        seen.update(proof.given)
    core = sorted(_core([ledger.shown[at] for at in found], Budget(BRIEF)))
    if len(core) == 1:
        at, cells, mines = core[0]
        return BoardError(
            f"the {mines} at {cell_name(at)} has {plural(len(cells), 'hidden neighbour')}, too few for its "
            "mines. Check it and the cells around it.",
            [at],
        )
    named = listed([f"{cell_name(clue.at)} ({clue.mines})" for clue in core], _MOST_NAMED)
    message = f"the clues at {named} contradict each other. Check them and the cells around them."
    return BoardError(message, [clue.at for clue in core])


def miscount(fit: Fit, mines: int) -> InputError:
    """Build the error for a mine count that the clues rule out, listing the counts that may fit."""
    runs = [str(first) if first == last else f"{first} to {last}" for first, last in _runs(fit.counts)]
    counts = listed(runs, _MOST_NAMED, "or")
    cause = f"{mines} {'mine' if mines == 1 else 'mines'} cannot fit"
    if not fit.exact and not (mines >= 0 and fit.counts >> mines & 1):
        return InputError(
            f"{cause}: these clues allow no count outside {counts}. Correct the mine count, or check "
            "the clues."
        )
    if fit.exact:
        return InputError(f"{cause}: these clues allow {counts}. Correct the mine count, or check the clues.")
    return InputError(
        f"{cause}, or the clues contradict each other: they are too entangled to tell which. No count "
        f"outside {counts} can fit. Correct the mine count, or check the clues."
    )
