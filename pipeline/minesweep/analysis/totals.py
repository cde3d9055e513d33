"""Which totals of mines a set of clues allows. Proofs and contradiction checks are built on this.

Cells that touch the same clues form a group, and groups are given their mines one after another. A state
packs into one integer the mines that each partly filled clue still needs. Each state maps to a bit set, in
which bit n is set if the state can be reached with n mines. The cost is the number of states, which a budget
bounds.

The engine counts the layouts of whole boards, but proofs must examine any subset of the clues.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from minesweep_engine.game.rules import Cell

_BROKEN = 1  # the lowest bit of a state: a claim has been broken
_SLOT_BITS = 4


class Clue(NamedTuple):
    at: Cell
    cells: frozenset[Cell]
    mines: int  # among `cells`


class OutOfBudgetError(Exception):
    """A search ran out of budget, so its question stays open."""


@dataclass
class Budget:
    """A limit on work, counted in states and not seconds so that every machine gives the same answer."""

    left: int
    parent: "Budget | None" = None

    def spend(self, work: int) -> None:
        self.left -= work
        if self.parent:
            self.parent.spend(work)
        if self.left < 0:
            raise OutOfBudgetError


def totals(
    clues: Sequence[Clue],
    budget: Budget,
    claims: Mapping[Cell, bool] | None = None,
    cells: Collection[Cell] = (),
) -> int:
    """Return a bit set of the possible totals of mines in the clues' cells and the extra `cells`.

    Bit n is set if n mines fit, so 0 means that nothing fits. `claims` maps cells to whether they hold a
    mine. If it is given, only layouts that break a claim count, so a result of 0 proves all the claims.
    """
    budget.spend(20 * len(clues) + len(cells))  # setting up costs about this many states
    if any(not 0 <= clue.mines <= len(clue.cells) for clue in clues):
        return 0
    room = [len(clue.cells) for clue in clues]
    shifts: dict[int, int] = {}
    spare_shifts: list[int] = []
    states = {0 if claims else _BROKEN: 1}
    for (members, claim), size in fill_order(clues, claims or {}, cells):
        opening = 0
        for index in members:
            if index not in shifts:
                shifts[index] = spare_shifts.pop() if spare_shifts else 1 + _SLOT_BITS * len(shifts)
                opening += clues[index].mines << shifts[index]
            room[index] -= size
        budget.spend(len(states))
        limits = [(shifts[index], room[index]) for index in members]
        states = _fill(states, opening, limits, size, claim) if members else _fill_free(states, size, claim)
        spare_shifts += [shifts.pop(index) for index in members if room[index] == 0]
    return states.get(_BROKEN, 0)


def _fill(
    states: dict[int, int], opening: int, limits: list[tuple[int, int]], size: int, claim: bool | None
) -> dict[int, int]:
    one_mine = sum(1 << shift for shift, _ in limits)
    breaks = [_BROKEN * (claim is not None and mines != size * claim) for mines in range(size + 1)]
    after: dict[int, int] = defaultdict(int)
    for state, reached in states.items():
        state += opening
        fewest, most = 0, size
        for shift, room in limits:
            owed = state >> shift & 15
            if owed < most:
                most = owed
            if owed - room > fewest:
                fewest = owed - room
        for mines in range(fewest, most + 1):
            after[state - mines * one_mine | breaks[mines]] |= reached << mines
    return after


def _fill_free(states: dict[int, int], size: int, claim: bool | None) -> dict[int, int]:
    """Fill the cells that are under no clue. There may be thousands, so all totals are added at once."""
    after: dict[int, int] = defaultdict(int)
    for state, reached in states.items():
        if claim is None:
            after[state] |= widen(reached, size)
        else:
            after[state] |= reached << size * claim
            after[state | _BROKEN] |= widen(reached, size - 1) << (not claim)
    return after


def widen(reached: int, extra: int) -> int:
    """Add anything from 0 to `extra` to each total in the set of bits `reached`."""
    covered = 0
    while covered < extra:
        step = min(covered + 1, extra - covered)
        reached |= reached << step
        covered += step
    return reached


_Group = tuple[tuple[tuple[int, ...], bool | None], int]  # (clue indices, claim), size


def fill_order(clues: Sequence[Clue], claims: Mapping[Cell, bool], cells: Collection[Cell]) -> list[_Group]:
    """Order the groups of cells so that few clues are half filled at a time."""
    members: dict[Cell, list[int]] = {cell: [] for cell in cells}
    for index, clue in enumerate(clues):
        for cell in sorted(clue.cells):
            members.setdefault(cell, []).append(index)

    def grouped(order: Collection[Cell]) -> list[_Group]:
        sizes: dict[tuple[tuple[int, ...], bool | None], int] = defaultdict(int)
        for cell in order:
            sizes[tuple(members[cell]), claims.get(cell)] += 1
        return list(sizes.items())

    if len(clues) <= 8:
        return grouped(members)
    along = [cell for part in Web(clues).components() for clue in part for cell in sorted(clue.cells)]
    orders = (
        dict.fromkeys([*along, *members]),
        sorted(members),
        sorted(members, key=lambda cell: cell[::-1]),
    )
    return min((grouped(order) for order in orders), key=_cost)


def _cost(groups: list[_Group]) -> int:
    last = {index: step for step, ((members, _), _) in enumerate(groups) for index in members}
    half_filled: set[int] = set()
    cost = 0
    for step, ((members, _), _) in enumerate(groups):
        half_filled.update(members)
        half_filled.difference_update(index for index in members if last[index] == step)
        cost += 1 << len(half_filled)
    return cost


class Web:
    """Clues, joined where they share a cell."""

    def __init__(self, clues: Sequence[Clue]) -> None:
        self.clues = clues
        self.over: dict[Cell, list[Clue]] = defaultdict(list)
        for clue in clues:
            for cell in clue.cells:
                self.over[cell].append(clue)

    def components(self) -> Iterator[list[Clue]]:
        seen: set[Clue] = set()
        for clue in self.clues:
            if clue not in seen:
                part = list(outward([clue], self.over.__getitem__))
                seen.update(part)
                yield part

    def near(self, clue: Clue, count: int) -> list[Clue]:
        return list(islice(outward([clue], self.over.__getitem__), count))


def outward(first: list[Clue], over: Callable[[Cell], list[Clue]]) -> Iterator[Clue]:
    """Yield `first`, then all the clues joined to them, the nearest first. `over` gives a cell's clues."""
    queue, seen = list(first), {clue.at for clue in first}
    for clue in queue:
        yield clue
        for cell in sorted(clue.cells):
            fresh = [other for other in over(cell) if other.at not in seen]
            seen.update(other.at for other in fresh)
            queue += fresh


def shrink(clues: Sequence[Clue], suffices: Callable[[list[Clue]], bool]) -> list[Clue]:
    """Return a subset of `clues` that still passes `suffices`, trying to drop the last clues first.

    If the budget runs out, return the subset reached so far, which may still have needless clues.
    """
    kept = list(clues)
    chunk = len(kept)
    try:
        while chunk:
            for stop in range(len(kept), 0, -chunk):
                rest = kept[: max(stop - chunk, 0)] + kept[stop:]
                if suffices(rest):
                    kept = rest
            chunk //= 2
    except OutOfBudgetError:
        pass
    return kept
