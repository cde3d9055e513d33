"""Finds an argument that a person can follow, for cells that are known to be safe or mines.

One rule does the work. A clue, or the mine count, covers some cells and needs a number of mines in them.
Other clues each need some mines in a part of those cells. If these *limits* use up the need, the remaining
cells are safe, and if they exceed it, nothing fits. The rule holds as well with mines and safe cells swapped.
With no limits it is single-clue logic, and with one it covers the subset rule and the 1-2 pattern.

Where the rule sticks, a cell is supposed to be a mine, or safe, and the rule leads to a contradiction. The
plainest inference always goes first, and those that the conclusion does not rest on are dropped at the end.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from minesweep.analysis.totals import Budget, Clue, OutOfBudgetError
from minesweep_engine.game.rules import Cell

_SEARCH = 300_000  # clues looked at for one proof; each takes about a microsecond
_DEEPEST = 2  # suppositions inside one another
_LONGEST = 40  # inferences under one supposition; nobody would check more


class Limit(NamedTuple):
    """A part of a clue's cells, in which the clue needs some mines, or some safe cells."""

    clue: Clue
    cells: frozenset[Cell]


class Inference(NamedTuple):
    """One application of the rule in the module's docstring, to a clue or to the mine count."""

    clue: Clue | None  # None for the mine count
    counts_mines: bool  # if so, the cells that remain are safe; if not, safe cells are counted
    limits: tuple[Limit, ...]
    given: Mapping[Cell, bool]  # the earlier verdicts that it rests on: True for a mine
    verdicts: Mapping[Cell, bool]  # none for a contradiction


class Refutation(NamedTuple):
    """A supposition about `cell`, and the inferences from it, of which the last is a contradiction."""

    cell: Cell
    inferences: "Argument"
    given: Mapping[Cell, bool]
    verdicts: Mapping[Cell, bool]  # on `cell`, and on any cell for which the same inferences would do


Argument = list[Inference | Refutation]


def argue(
    clues: Sequence[Clue],
    given: Mapping[Cell, bool],
    claims: Mapping[Cell, bool],
    total: tuple[Collection[Cell], int] | None = None,
) -> Argument:
    """Return inferences that prove as many of the `claims` (True for a mine) as a bounded search can.

    `total` is all the hidden cells and the number of mines in them, if the mine count may be used.
    """
    if len(clues) == 1 and not (given or total):  # half of all proofs are this plain, and need no search
        clue = clues[0]
        if clue.mines in (0, len(clue.cells)):
            return [
                Inference(clue, clue.mines == 0, (), {}, dict.fromkeys(sorted(clue.cells), clue.mines > 0))
            ]
    arguer, argument = _Arguer(clues, claims, total), list[Inference | Refutation]()
    with suppress(OutOfBudgetError):
        arguer.extend(argument, arguer.state_of(given), _DEEPEST, arguer.mask(claims))
    return needed_for(argument, claims)[0]


def needed_for(argument: Argument, cells: Iterable[Cell]) -> tuple[Argument, set[Cell]]:
    """Keep only the inferences needed to prove `cells` or to reach a contradiction.

    Return the kept inferences, and the cells that they assume or leave unproven.
    """
    wanted, kept = set(cells), []
    for inference in reversed(argument):
        if not inference.verdicts or not wanted.isdisjoint(inference.verdicts):
            kept.append(inference)
            wanted.difference_update(inference.verdicts)
            wanted.update(inference.given)
    return kept[::-1], wanted


_State = tuple[int, int]  # as bits: the cells known to be safe, and those known to be mines


class _Cover(NamedTuple):
    """A clue, or the mine count, with its cells as bits."""

    clue: Clue | None
    cells: int
    needs: tuple[int, int]  # how many of its cells are safe, and how many are mines


_Part = tuple[_Cover, int]  # a limit, with its cells as bits


class _Arguer:
    def __init__(
        self, clues: Sequence[Clue], claims: Mapping[Cell, bool], total: tuple[Collection[Cell], int] | None
    ) -> None:
        self._cells = sorted(total[0] if total else {cell for clue in clues for cell in clue.cells})
        self._places = {cell: place for place, cell in enumerate(self._cells)}
        self._covers = [self._cover(clue, clue.cells, clue.mines) for clue in clues]
        self._total = self._cover(None, *total) if total else None
        self._claims, self._budget = claims, Budget(_SEARCH)

    def _cover(self, clue: Clue | None, cells: Collection[Cell], mines: int) -> _Cover:
        return _Cover(clue, self.mask(cells), (len(cells) - mines, mines))

    def mask(self, cells: Iterable[Cell]) -> int:
        return sum([1 << self._places[cell] for cell in cells])

    def _listed(self, mask: int) -> list[Cell]:
        cells = []
        while mask:
            cells.append(self._cells[(mask & -mask).bit_length() - 1])
            mask &= mask - 1
        return cells

    def state_of(self, verdicts: Mapping[Cell, bool], before: _State = (0, 0)) -> _State:
        state = list(before)
        for cell in verdicts.keys() & self._places.keys():
            state[verdicts[cell]] |= 1 << self._places[cell]
        return state[0], state[1]

    def extend(self, argument: Argument, state: _State, depth: int, goal: int | None) -> bool:
        """Append inferences to `argument` until the `goal` cells are settled or a contradiction is found.

        Return False if no inference is left before then. `depth` is how many suppositions may be nested.
        """
        while goal is None or goal & ~(state[0] | state[1]):
            found = self._by_the_rule(state) or self._by_supposing(state, depth)
            if found is None:
                return False
            argument.append(found)
            if not found.verdicts:
                return True
            state = self.state_of(found.verdicts, state)
        return True

    def _by_the_rule(self, state: _State) -> Inference | None:
        """Find the plainest inference: by one clue, two clues, the mine count, or several clues."""
        unknown = ~(state[0] | state[1])
        self._budget.spend(len(self._covers) + len(self._cells) // 8)
        ready = None
        for cover in [*self._covers, *filter(None, [self._total])]:
            for kind in (True, False):
                short = cover.needs[kind] - (cover.cells & state[kind]).bit_count()
                if short < 0:
                    return self._inference(cover, kind, [], state, 0)
                if not ready and short == 0 and cover.cells & unknown:
                    ready = cover, kind
        if ready:
            return self._inference(*ready, [], state, ready[0].cells & unknown)
        live = [cover for cover in self._covers if cover.cells & unknown]
        for covers, together in ((live, False), (filter(None, [self._total]), True), (live, True)):
            for cover in covers:
                for kind in (True, False):
                    if inference := self._by_limits(cover, kind, live, state, together):
                        return inference
        return None

    def _by_limits(
        self, cover: _Cover, kind: bool, live: list[_Cover], state: _State, together: bool
    ) -> Inference | None:
        """Apply the rule with one limit, or with several `together`."""
        self._budget.spend(len(live))
        cells = cover.cells & ~(state[0] | state[1])
        short = cover.needs[kind] - (cover.cells & state[kind]).bit_count()
        offers = []
        for other in live:
            if other is not cover and other.cells & cells:
                least = other.needs[kind] - (other.cells & ~cells & ~state[not kind]).bit_count()
                offers += [(other, least)] * (least > 0)
        if sum(least for _, least in offers) < short:
            return None
        alone = ((least, [(other, other.cells & cells)]) for other, least in offers)
        for least, parts in [self._most_needed(offers, cells)] if together else alone:
            rest = cells & ~sum(part for _, part in parts)
            if least > short or (least == short and rest):
                return self._inference(cover, kind, parts, state, rest * (least == short))
        return None

    def _most_needed(self, offers: list[tuple[_Cover, int]], cells: int) -> tuple[int, list[_Part]]:
        """Choose limits on disjoint parts of `cells` that together need the most mines (or safe cells).

        Return that number and the limits. Ties go to the choice that covers the fewest cells. Each offer is a
        clue with the least that it needs in `cells`. Offers are taken or skipped in turn, and of the choices
        that overlap the later offers in the same cells, only the best is kept.
        """
        later = [0]
        for other, _ in reversed(offers):
            later.append(later[-1] | other.cells)
        choices: dict[int, tuple[tuple[int, int, int], list[_Part]]] = {0: ((0, 0, 0), [])}
        for (other, least), ahead in zip(offers, later[-2::-1], strict=False):
            self._budget.spend(2 * len(choices))
            options = list(choices.items())
            for used, ((needed, spared, _), parts) in choices.items():
                part, gain = other.cells & cells & ~used, least - (other.cells & used).bit_count()
                if gain > 0:
                    merit = needed + gain, spared - part.bit_count(), -len(parts) - 1
                    options.append((used | part, (merit, [*parts, (other, part)])))
            choices = {used & ahead: choice for used, choice in sorted(options, key=lambda each: each[1][0])}
        merit, parts = choices[0]
        return merit[0], parts

    def _inference(
        self, cover: _Cover, kind: bool, parts: list[_Part], state: _State, rest: int
    ) -> Inference:
        given = dict.fromkeys(self._listed(cover.cells & state[kind]), kind)
        if cover.clue is None:  # people count the mines that are left, even to learn how many cells are safe
            given |= dict.fromkeys(self._listed(state[True]), True)
        for other, _ in parts:
            given |= dict.fromkeys(self._listed(other.cells & state[not kind]), not kind)
        limits = tuple(
            Limit(other.clue, frozenset(self._listed(part))) for other, part in parts if other.clue
        )
        return Inference(cover.clue, kind, limits, given, dict.fromkeys(self._listed(rest), not kind))

    def _by_supposing(self, state: _State, depth: int) -> Refutation | None:
        """Find a short refutation of a supposition, with as few nested suppositions as possible."""
        for inner in range(depth):
            for of_claims in (True, False):
                tries = self._suppositions(state, of_claims)
                found = filter(None, (self._refute(cell, mine, state, inner) for cell, mine in tries))
                if refutation := next(found, None) if inner else min(found, key=_length, default=None):
                    return refutation
        return None

    def _suppositions(self, state: _State, of_claims: bool) -> Iterator[tuple[Cell, bool]]:
        """Yield (cell, is a mine) suppositions to try, on the claimed cells or else on the unclaimed ones.

        A claimed cell is supposed to be the opposite of its claim. Of cells that touch the same clues, only
        one is tried.
        """
        claimed = self.mask(self._claims)
        untried = (claimed if of_claims else (1 << len(self._cells)) - 1 - claimed) & ~(state[0] | state[1])
        while untried:
            cell = self._cells[(untried & -untried).bit_length() - 1]
            untried &= ~self._alike(cell, self._covers)
            for mine in [not self._claims[cell]] if of_claims else [True, False]:
                yield cell, mine

    def _alike(self, cell: Cell, covers: Iterable[_Cover]) -> int:
        """Return a bit mask of the cells that belong to exactly the same `covers` as `cell`."""
        alike, place = (1 << len(self._cells)) - 1, self._places[cell]
        for cover in covers:
            alike &= cover.cells if cover.cells >> place & 1 else ~cover.cells
        return alike

    def _refute(self, cell: Cell, mine: bool, state: _State, depth: int) -> Refutation | None:
        argument: Argument = []
        if not self.extend(argument, self.state_of({cell: mine}, state), depth, None):
            return None
        argument, rests_on = needed_for(argument, ())
        given = {each: bool(state[True] >> self._places[each] & 1) for each in sorted(rests_on - {cell})}
        used = set(_clues_in(argument))
        alike = self._alike(cell, (cover for cover in self._covers if cover.clue in used))
        verdicts = dict.fromkeys(self._listed(alike & ~(state[0] | state[1])), not mine)
        refutation = Refutation(cell, argument, given, verdicts)
        return refutation if _length(refutation) <= _LONGEST else None


def _clues_in(argument: Argument) -> Iterator[Clue | None]:
    for inference in argument:
        if isinstance(inference, Refutation):
            yield from _clues_in(inference.inferences)
        else:
            yield from (inference.clue, *(limit.clue for limit in inference.limits))


def _length(refutation: Refutation) -> int:
    return sum(1 for _ in _clues_in(refutation.inferences))
