"""Exact mine probabilities in a pattern, for any number of further hidden cells and of mines.

The pattern's arrangements of mines are counted once. Cells that touch the same clues form a group, and groups
are filled one after another. A state holds the mines that each partly filled clue still needs. Its counts of
arrangements, by mines used, are the digits of one large integer, so that multiplying two such integers
combines them. A forward and a backward pass give the mines in each group over all arrangements.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import comb, perm
from typing import NamedTuple

from minesweep.analysis.ledger import Ledger
from minesweep.analysis.totals import Budget, fill_order
from minesweep_engine.game.rules import Cell

_Owed = frozenset[tuple[int, int]]  # clues by number, each with the mines that it still needs
_Link = tuple[_Owed, int, _Owed]  # a state, the mines put in the next group, and the state after that


class PatternOdds(NamedTuple):
    cells: dict[Cell, Fraction]
    rest: Fraction | None  # of a cell that touches no clue; None if there is none


class Pattern:
    """A pattern's clues, prepared for counting. Too complex a pattern raises `OutOfBudgetError`."""

    def __init__(self, ledger: Ledger, budget: Budget) -> None:
        self.hidden, self.clues = sorted(ledger.hidden), ledger.open_clues()
        self.clued = sorted({cell for clue in self.clues for cell in clue.cells})
        members: defaultdict[tuple[int, ...], list[Cell]] = defaultdict(list)
        for cell in self.clued:
            members[tuple(at for at, clue in enumerate(self.clues) if cell in clue.cells)].append(cell)
        self._groups = {clues: members[clues] for (clues, _), _ in fill_order(self.clues, {}, ())}
        self._links = list(self._link(budget))
        self._digit = len(self.clued) + 4  # bits: a count of arrangements, times the mines in a group

    def odds(self, unknown: int, mines: int) -> PatternOdds | None:
        """Compute each hidden cell's chance of a mine, or return None if no placement fits."""
        cells, clued = len(self.hidden) + unknown, len(self.clued)
        if mines > cells:
            return None
        every, by_group = self._counts
        # In proportion to the ways of placing the other mines, but far smaller than those on a large board.
        weights = {used: perm(mines, used) * perm(cells - mines, clued - used) for used in every}
        if not (total := sum(count * weights[used] for used, count in every.items())):
            return None
        elsewhere = sum(count * weights[used] * (mines - used) for used, count in every.items())
        rest = Fraction(elsewhere, total * (cells - clued)) if cells > clued else None
        chances = dict.fromkeys(self.hidden, rest or Fraction(0))
        for group, counts in zip(self._groups.values(), by_group, strict=True):
            mined = sum(count * weights[used] for used, count in counts.items())
            chances |= dict.fromkeys(group, Fraction(mined, total * len(group)))
        return PatternOdds(chances, rest)

    @property
    def mine_counts(self) -> list[int]:
        """List the numbers of mines that the cells beside the clues can hold."""
        return list(self._counts[0])

    def _link(self, budget: Budget) -> Iterator[list[_Link]]:
        room = [len(clue.cells) for clue in self.clues]
        states: set[_Owed] = {frozenset()}
        for clues, cells in self._groups.items():
            budget.spend(len(states))
            links = []
            for at in clues:
                room[at] -= len(cells)
            for state in states:
                owed = {at: self.clues[at].mines for at in clues} | dict(state)
                fewest = max(0, *(owed[at] - room[at] for at in clues))
                for mines in range(fewest, min(len(cells), *(owed[at] for at in clues)) + 1):
                    after = ((at, left - mines * (at in clues)) for at, left in owed.items() if room[at])
                    links.append((state, mines, frozenset(after)))
            states = {after for _, _, after in links}
            yield links

    @cached_property
    def _counts(self) -> tuple[dict[int, int], list[dict[int, int]]]:
        """Count the arrangements that fit the clues, by the number of mines that they use.

        Also return, for each group of cells, its mines summed over those arrangements, keyed in the same way.
        """
        steps = [(len(cells), links) for cells, links in zip(self._groups.values(), self._links, strict=True)]
        reaching: list[dict[_Owed, int]] = [{frozenset(): 1}]
        for size, links in steps:
            reaching.append(defaultdict(int))
            for state, mines, after in links:
                reaching[-1][after] += (reaching[-2][state] * comb(size, mines)) << (self._digit * mines)
        finishing, by_group = defaultdict(int, dict.fromkeys(reaching.pop(), 1)), []
        for size, links in reversed(steps):
            later, finishing, before, mined = finishing, defaultdict(int), reaching.pop(), 0
            for state, mines, after in links:
                ways = (later[after] * comb(size, mines)) << (self._digit * mines)
                finishing[state] += ways
                mined += mines * before[state] * ways
            by_group.append(self._digits(mined))
        return self._digits(finishing[frozenset()]), by_group[::-1]

    def _digits(self, counts: int) -> dict[int, int]:
        mask = (1 << self._digit) - 1
        digits = ((counts >> place) & mask for place in range(0, counts.bit_length(), self._digit))
        return {used: count for used, count in enumerate(digits) if count}
