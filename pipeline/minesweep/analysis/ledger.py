"""The ledger of cells proven so far, and the two levels of logic that need no search.

Both levels apply one rule. Take clues A and B, where every unproven cell of A also touches B. The mines that
B still needs beyond A's lie in the cells that touch only B. If there are no such mines, those cells are safe;
if there are as many mines as cells, all are mines. `single` logic is the case with no A. The deduction with
the shortest proof is made first.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.proof import Facts, Proof
from minesweep.analysis.totals import Clue
from minesweep.boards.reading.grid import around
from minesweep_engine.game.rules import HIDDEN, Cell, Logic

# A proof with more clues than this is hard to follow, and long chains would make the answer quadratic.
LONGEST_PROOF = 12


class ConflictError(Exception):
    """These clues cannot all hold, given what the ledger has proven."""

    def __init__(self, *clues: Cell) -> None:
        self.clues = clues


_Candidate = tuple[int, tuple[Cell, ...]]  # the length of its proof, and its clues: B, then any A


class Ledger:
    def __init__(self, view: NDArray[np.int8], mines: int | None = None) -> None:
        self.hidden: set[Cell] = set(cells_of(view == HIDDEN))
        self.known: dict[Cell, bool] = {}  # whether the cell holds a mine
        self.proofs: list[Proof] = []
        self.proof_of: dict[Cell, Proof] = {}
        self.shown: dict[Cell, Clue] = {}
        self._clues_over: dict[Cell, list[Cell]] = defaultdict(list)
        values = view.tolist()
        for at in cells_of((view > 0) | ((view == 0) & (around(view == HIDDEN) > 0))):
            row, col = at
            cells = self.hidden.intersection(
                [(r, c) for r in (row - 1, row, row + 1) for c in (col - 1, col, col + 1)]
            )
            self.shown[at] = Clue(at, frozenset(cells), values[row][col])
            for cell in cells:
                self._clues_over[cell].append(at)
        self.open = dict(self.shown)  # each clue without its known cells
        self._changed = set(self.shown)
        self._facts = Facts(self.hidden, mines, self.shown, self.known)

    def open_clues(self) -> list[Clue]:
        return [clue for clue in self.open.values() if clue.cells]

    def over(self, cell: Cell) -> list[Clue]:
        return [self.open[at] for at in self._clues_over.get(cell, ())]

    def known_around(self, clues: Iterable[Cell]) -> set[Cell]:
        return {cell for at in clues for cell in self.shown[at].cells if cell in self.known}

    def support(self, clues: Iterable[Cell], given: Iterable[Cell]) -> set[Cell] | None:
        """Return `clues` together with the clues that prove the `given` cells.

        Return None if the proof of a given cell relies on given cells of its own.
        """
        support = set(clues)
        for cell in given:
            if self.proof_of[cell].given:
                return None
            support.update(self.proof_of[cell].clues)
        return support

    def record(
        self,
        verdicts: Mapping[Cell, bool],
        logic: Logic,
        clues: Iterable[Cell],
        given: Iterable[Cell],
        uses_mine_count: bool = False,
    ) -> None:
        """Record a proof of `verdicts` (True for a mine), and remove the proven cells from the open clues.

        If the result stays short, the proofs of the `given` cells are merged into the new proof.
        """
        support = self.support(clues, given)
        if support is not None and len(support) <= LONGEST_PROOF:
            clues, given = support, ()
        safe = tuple(sorted(cell for cell, mine in verdicts.items() if not mine))
        mines = tuple(sorted(cell for cell, mine in verdicts.items() if mine))
        clues, given = tuple(sorted(clues)), tuple(sorted(given))
        proof = Proof(safe, mines, logic, clues, given, uses_mine_count, self._facts)
        self.proofs.append(proof)
        self.known.update(verdicts)
        self.proof_of.update(dict.fromkeys(verdicts, proof))
        for cell, mine in verdicts.items():
            for at, cells, owed in self.over(cell):
                self.open[at] = Clue(at, cells - {cell}, owed - mine)
                self._changed.add(at)

    def close(self, logic: Logic) -> None:
        """Make every deduction that needs no search, and record each as a proof by `logic`.

        Raise ConflictError if the clues contradict each other.
        """
        if logic == Logic.SUBSET:
            self._changed.update(clue.at for clue in self.open_clues())
        steps: list[_Candidate] = []
        while self._changed or steps:
            for at in sorted(self._changed):
                for clues in self._steps_around(at, pairs=logic != Logic.SINGLE):
                    if (found := self._conclude(clues)) is not None:
                        support = self.support(clues, found[1])
                        heapq.heappush(
                            steps, (len(support) if support else LONGEST_PROOF + len(clues), clues)
                        )
            self._changed.clear()
            if steps and (found := self._conclude(clues := heapq.heappop(steps)[1])):
                self.record(found[0], logic, clues, found[1])

    def _steps_around(self, at: Cell, pairs: bool) -> Iterable[tuple[Cell, ...]]:
        yield (at,)
        cells = self.open[at].cells
        for other in {other for cell in cells for other in self._clues_over[cell]} if pairs else ():
            if other != at and self.open[other].cells <= cells:
                yield at, other
            elif cells < self.open[other].cells:
                yield other, at

    def _conclude(self, clues: tuple[Cell, ...]) -> tuple[dict[Cell, bool], list[Cell]] | None:
        """Apply the rule to one clue or two. Return what is proven, and the known cells that were needed."""
        _, cells, owed = self.open[clues[0]]
        for inner in clues[1:]:
            cells, owed = cells - self.open[inner].cells, owed - self.open[inner].mines
        if not 0 <= owed <= len(cells):
            raise ConflictError(*clues)
        if not cells or 0 < owed < len(cells):
            return None
        mine = owed > 0
        outer_cells = self.shown[clues[0]].cells
        inner_cells = self.shown[clues[1]].cells if len(clues) > 1 else frozenset()
        given = [cell for cell in outer_cells - inner_cells if self.known.get(cell) == (not mine)]
        given += [cell for cell in inner_cells - outer_cells if self.known.get(cell) == mine]
        return dict.fromkeys(cells, mine), given


def cells_of(mask: NDArray[np.bool_]) -> list[Cell]:
    rows, cols = np.nonzero(mask)
    return list(zip(rows.tolist(), cols.tolist(), strict=True))
