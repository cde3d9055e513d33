"""Proofs for the cells that only exact logic settles.

The engine says which cells those are. For each, a growing set of nearby clues is tried until it forces the
cell, and needless clues are then dropped. Cells that the clues alone do not force are proven from the mine
count.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from minesweep.analysis.ledger import LONGEST_PROOF, Ledger
from minesweep.analysis.totals import Budget, Clue, OutOfBudgetError, outward, shrink, totals
from minesweep_engine.game.rules import Cell, Logic

# A state takes about a microsecond. Real positions use a small part of these budgets.
_ALL_SEARCHES = 1_500_000
_ONE_SEARCH = 100_000
_MINE_COUNT_SEARCH = 500_000
_REACHES = (4, 12, 36, 108, 1000)  # clues around a cell


def prove_by_clues(ledger: Ledger, claims: Mapping[Cell, bool]) -> bool:
    """Prove the claims that the clues force alone. Return whether the budget was enough to try them all."""
    budget = Budget(_ALL_SEARCHES)
    pending, undecided = dict(claims), set()
    for reach in _REACHES:
        for cell in list(pending):
            if cell in ledger.known or budget.left <= 0:
                continue
            clues = list(islice(outward(ledger.over(cell), ledger.over), reach))
            try:
                _prove_nearby(ledger, cell, pending, clues, Budget(_ONE_SEARCH, budget))
            except OutOfBudgetError:
                undecided.add(cell)
                del pending[cell]
                continue
            if len(clues) < reach:  # there are no more to try
                del pending[cell]
    return undecided.union(pending) <= ledger.known.keys()


def _prove_nearby(
    ledger: Ledger, cell: Cell, wanted: Mapping[Cell, bool], clues: list[Clue], budget: Budget
) -> None:
    def force(some: list[Clue], cells: list[Cell]) -> bool:
        return not totals(some, budget, {cell: wanted[cell] for cell in cells}, cells)

    if not clues or not force(clues, [cell]):
        return
    clues = shrink(clues, lambda some: force(some, [cell]))
    proven = [cell]
    with suppress(OutOfBudgetError):  # the same clues often settle more than one cell
        others = sorted({other for clue in clues for other in clue.cells if other in wanted} - {cell})
        proven += [other for other in others if force(clues, [other])]

    used = [clue.at for clue in clues]
    given = ledger.known_around(used)
    # Few of the known cells around matter, so most of their proofs can be left out.
    support = ledger.support(used, given)
    if given and support and len(support) <= 3 * LONGEST_PROOF:
        shown = [ledger.shown[at] for at in [*used, *sorted(support - {*used})]]
        whole = shrink(shown, lambda some: force(some, proven))
        if len(whole) <= LONGEST_PROOF:
            used, given = [clue.at for clue in whole], set()
    ledger.record({cell: wanted[cell] for cell in proven}, Logic.EXACT, used, given)
    ledger.close(Logic.EXACT)


def prove_by_mine_count(ledger: Ledger, claims: dict[Cell, bool], mines: int) -> None:
    """Record the proof of `claims` from the mine count, with as few clues as the budget lets us find."""
    budget = Budget(_MINE_COUNT_SEARCH)
    unknown = sorted(ledger.hidden - ledger.known.keys())
    left = mines - sum(ledger.known.values())
    clues = shrink(ledger.open_clues(), lambda some: not totals(some, budget, claims, unknown) >> left & 1)
    ledger.record(claims, Logic.EXACT, [clue.at for clue in clues], list(ledger.known), uses_mine_count=True)
