"""A proof about some cells, and the explanation of one cell through all the proofs that it rests on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from minesweep.analysis.arguments import Argument, argue, needed_for
from minesweep.analysis.steps import Step, Teller
from minesweep.analysis.totals import Clue
from minesweep_engine.game.rules import Cell, Logic


class Facts(NamedTuple):
    """What the proofs of one position refer to."""

    hidden: Collection[Cell]
    total: int | None  # of mines
    clues: Mapping[Cell, Clue]
    known: Mapping[Cell, bool]  # whether each proven cell holds a mine


@dataclass(frozen=True)
class Proof:
    """Why some cells are safe and some are mines.

    They follow from the numbers on `clues`, from the `given` cells, which earlier proofs settled, and
    from the board's total of mines if `uses_mine_count`. No other number on the board is needed.
    """

    safe: tuple[Cell, ...]
    certain_mines: tuple[Cell, ...]
    logic: Logic
    clues: tuple[Cell, ...]
    given: tuple[Cell, ...]
    uses_mine_count: bool
    _facts: Facts = field(repr=False, compare=False)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Return the argument for the proof's cells, as steps in words."""
        teller = Teller(self._facts.total, len(self._facts.hidden))
        self._tell(teller, self._verdicts.keys())
        return tuple(teller.steps)

    @cached_property
    def _verdicts(self) -> dict[Cell, bool]:
        return dict.fromkeys(self.safe, False) | dict.fromkeys(self.certain_mines, True)

    @cached_property
    def _argument(self) -> Argument:
        hidden, total, clues, known = self._facts
        whole_board = (hidden, total) if self.uses_mine_count and total is not None else None
        given = {cell: known[cell] for cell in self.given}
        return argue([clues[at] for at in self.clues], given, self._verdicts, whole_board)

    def _rests_on(self, cells: Collection[Cell]) -> set[Cell]:
        """Find the `given` cells that the argument for some of the proof's cells uses."""
        open_ends = needed_for(self._argument, cells)[1] if self.given else set()
        return open_ends if open_ends.isdisjoint(cells) else set(self.given)

    def _tell(self, teller: Teller, cells: Collection[Cell]) -> None:
        teller.recall({cell: self._facts.known[cell] for cell in self._rests_on(cells)})
        teller.tell(needed_for(self._argument, cells)[0])
        clues = [self._facts.clues[at] for at in self.clues]
        teller.assert_by_search({cell: self._verdicts[cell] for cell in cells}, clues, self.uses_mine_count)


def explanation(proofs: Sequence[Proof], cell: Cell) -> list[Step]:
    """List the steps that prove `cell`, including the steps for the earlier proofs that it needs.

    A proof from the mine count relies on every cell proven before it. Those cells are stated in one step, and
    not proven one by one.
    """
    wanted, chain = {cell}, []
    for proof in reversed(proofs):
        if cells := wanted.intersection(proof._verdicts):
            chain.append((proof, cells))
            wanted |= set() if proof.uses_mine_count else proof._rests_on(cells)
    facts = proofs[0]._facts
    teller = Teller(facts.total, len(facts.hidden))
    for proof, cells in reversed(chain):
        proof._tell(teller, cells)
    return teller.steps


def easiest_hint(proofs: Sequence[Proof]) -> list[Step]:
    """Explain the safe cell that takes the weakest logic, and then the fewest clues."""
    levels = list(Logic)
    easiest = min(
        (proof for proof in proofs if proof.safe),
        key=lambda proof: (levels.index(proof.logic), bool(proof.given), len(proof.clues)),
        default=None,
    )
    if easiest is None:
        return []
    first = next(
        cell for step in easiest.steps if not step.depth for cell in step.safe if cell in easiest.safe
    )
    return explanation(proofs, first)
