"""An argument in a player's words: a step at a time, each with the cells that it speaks of."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from minesweep.analysis.arguments import Argument, Inference, Limit, Refutation
from minesweep.analysis.totals import Clue
from minesweep.analysis.words import listed
from minesweep.base.wording import plural
from minesweep.boards.names import cell_name
from minesweep_engine.game.rules import Cell

StepKind = Literal["given", "clue", "limit", "count", "suppose", "contradiction", "search"]

_MOST_NAMED = 8


class Step(NamedTuple):
    """A sentence or two that a person can check against the board and the steps before."""

    kind: StepKind
    text: str
    clues: tuple[Cell, ...] = ()  # the numbers that it reads
    cells: tuple[Cell, ...] = ()  # the hidden cells that it speaks of
    safe: tuple[Cell, ...] = ()  # what it concludes
    mines: tuple[Cell, ...] = ()
    depth: int = 0  # the suppositions that are open after it. With none, what it concludes is proven

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        lists = ([[row, col] for row, col in cells] for cells in self[2:-1])
        return dict(zip(self._fields, [self.kind, self.text, *lists, self.depth], strict=True))


class Teller:
    """Turns the inferences of one explanation into steps, and tracks which cells they have proven."""

    def __init__(self, total: int | None, hidden: int) -> None:
        """Begin on a board with a `total` of mines among its `hidden` cells."""
        self.steps: list[Step] = []
        self._shown: set[Cell] = set()
        self._total, self._hidden = total or 0, hidden

    def recall(self, verdicts: Mapping[Cell, bool]) -> None:
        """Add a step that states cells settled by earlier proofs, omitting any already stated."""
        if new := {cell: mine for cell, mine in verdicts.items() if cell not in self._shown}:
            self._add("given", f"Other clues have proven that {_stated(new)}.", [], new, new, 0)

    def tell(self, argument: Argument) -> None:
        for inference in argument:
            if not self._shown.issuperset(inference.verdicts):
                self._tell(inference, 0)

    def assert_by_search(self, claims: Mapping[Cell, bool], clues: list[Clue], uses_total: bool) -> None:
        """Add a step that asserts, without an argument, the claims that no earlier step has proven."""
        if new := {cell: mine for cell, mine in claims.items() if cell not in self._shown}:
            grounds = [f"the total of {plural(self._total, 'mine')}"] * uses_total
            grounds += map(_the, clues)
            text = f"In every way to fit {listed(grounds, _MOST_NAMED)}, {_stated(new)}."
            self._add("search", text, clues, new, new, 0)

    def _tell(self, inference: Inference | Refutation, depth: int, refuted: Refutation | None = None) -> None:
        """Add the steps of an inference. A contradiction comes with the supposition that it refutes."""
        if isinstance(inference, Refutation):
            supposed = {inference.cell: not inference.verdicts[inference.cell]}
            self._add("suppose", f"Suppose that {_stated(supposed)}.", [], supposed, supposed, depth + 1)
            for inner in inference.inferences:
                self._tell(inner, depth + 1, inference)
            return
        for limit in inference.limits:
            self._add("limit", _limit_text(limit, inference), [limit.clue], limit.cells, {}, depth)
        clue, verdicts = inference.clue, inference.verdicts
        text = _clue_text(clue, inference) if clue else _count_text(self._total, self._hidden, inference)
        cells = {*verdicts, *(cell for limit in inference.limits for cell in limit.cells)}
        cells |= clue.cells & inference.given.keys() if clue else set()
        kind: StepKind = "clue" if clue else "count"
        if verdicts:
            text = f"{text}, so {_stated(verdicts)}."
        elif refuted:
            kind, verdicts, depth = "contradiction", refuted.verdicts, depth - 1
            fault = "too many" if inference.counts_mines else "impossible"
            text = f"But {text}, which is {fault}. {_refuted_text(refuted)}"
        self._add(kind, text, [clue] if clue else [], {*cells, *verdicts}, verdicts, depth)

    def _add(
        self,
        kind: StepKind,
        text: str,
        clues: list[Clue],
        cells: Iterable[Cell],
        verdicts: Mapping[Cell, bool],
        depth: int,
    ) -> None:
        places, text = tuple(clue.at for clue in clues), text[0].upper() + text[1:]
        safe, mines = (tuple(_those(verdicts, mine)) for mine in (False, True))
        self.steps.append(Step(kind, text, places, tuple(sorted(cells)), safe, mines, depth))
        if not depth:
            self._shown.update(verdicts)


def step_lines(steps: Iterable[Step]) -> Iterator[str]:
    """Yield the steps as numbered lines for a terminal, indenting the steps under a supposition."""
    for number, step in enumerate(steps, 1):
        indent = step.depth - (step.kind == "suppose") + (step.kind == "contradiction")
        yield f"{number:>3}. {'    ' * indent}{step.text}"


def _limit_text(limit: Limit, inference: Inference) -> str:
    clue, among = limit.clue, f"{'among' if len(limit.cells) > 1 else 'at'} {_names(limit.cells)}"
    if inference.counts_mines:
        safe = _those(inference.given, False, clue)
        others = clue.cells - limit.cells - {*safe}
        if not others:
            return f"{_since(safe)}{_the(clue)} must have {_its_mines(clue)} {among}."
        least = plural(clue.mines - len(others), "mine")
        return f"{_since(safe)}{_the(clue)} needs at least {least} {among}, as {_room(others)} the rest."
    if found := _those(inference.given, True, clue):
        most = plural(clue.mines - len(found), "more mine")
        return f"{_the(clue)} already has {_mines_at(found)}, so it allows at most {most} {among}."
    return f"{_the(clue)} allows at most {plural(clue.mines, 'mine')} {among}."


def _clue_text(clue: Clue, inference: Inference) -> str:
    """Say why a clue has all its mines or too many, or just enough room for them or too little."""
    limited = sum(_limited_mines(limit, inference) for limit in inference.limits)
    if inference.counts_mines:
        found = _those(inference.given, True, clue)
        if inference.limits:
            counting = f", counting {_names(found)}" if found else ""
            amount = _its_mines(clue) if inference.verdicts else plural(len(found) + limited, "mine")
            return f"that gives {_the(clue)} {amount}{counting}"
        if not inference.verdicts:
            return f"{_the(clue)} then has {_mines_at(found)}"
        has = f"already has {_its_mines(clue)}, at {_names(found)}" if found else "touches no mine"
        return f"{_the(clue)} {has}"
    safe = _those(inference.given, False, clue)
    room = clue.cells.difference(safe, *(limit.cells for limit in inference.limits))
    if inference.limits:
        short = plural(clue.mines - limited, "more mine")
        them = "it" if clue.mines - limited == 1 else "them"
        return f"{_since(safe)}{_the(clue)} then needs {short}, and {_room(room)} {them}"
    if safe:
        left = f"only {plural(len(room), 'cell')}" if room else "no cell"
        return f"{_since(safe)}{_the(clue)} has {left} left for {_its_mines(clue)}"
    return f"{_the(clue)} has only {plural(len(room), 'hidden neighbour')}"


def _count_text(total: int, hidden: int, inference: Inference) -> str:
    """Put into words how the board's total of mines compares with the mines needed, or the cells left."""
    found = sum(inference.given.values())
    limited = sum(_limited_mines(limit, inference) for limit in inference.limits)
    if inference.counts_mines and not inference.limits:
        return f"the board has {plural(total, 'mine')}, and {found:,} {'is' if found == 1 else 'are'} found"
    left = f"the board has {plural(total - found, 'mine')}" + f" left of its {total:,}" * bool(found)
    if inference.counts_mines:
        return f"{left}, and those cells need {limited:,}"
    held = f", those cells hold at most {limited:,}" * bool(inference.limits)
    room = hidden - len(inference.given) - sum(len(limit.cells) for limit in inference.limits)
    others = f"only {plural(room, 'other cell')}" if room else "no other cell"
    return f"{left}{held}, and {others} could hold one"


def _limited_mines(limit: Limit, inference: Inference) -> int:
    """Return the fewest mines in a limit's cells if the inference counts mines, else the most."""
    if inference.counts_mines:
        others = limit.clue.cells.difference(limit.cells, _those(inference.given, False, limit.clue))
        return limit.clue.mines - len(others)
    return limit.clue.mines - len(_those(inference.given, True, limit.clue))


def _refuted_text(refutation: Refutation) -> str:
    cell, verdicts = refutation.cell, refutation.verdicts
    others = verdicts.keys() - {cell}
    likewise = f", and the same argument holds for {_names(others)}" if others else ""
    return f"So {_stated({cell: verdicts[cell]})}{likewise}."


def _those(verdicts: Mapping[Cell, bool], mine: bool, beside: Clue | None = None) -> list[Cell]:
    """List the mines, or the safe cells, among the verdicts; only those beside a clue if one is given."""
    return sorted([cell for cell in (beside.cells if beside else verdicts) if verdicts.get(cell) == mine])


def _stated(verdicts: Mapping[Cell, bool]) -> str:
    clauses = []
    for mine, of_one, of_many in ((True, "is a mine", "are mines"), (False, "is safe", "are safe")):
        if cells := _those(verdicts, mine):
            clauses.append(f"{_names(cells)} {of_one if len(cells) == 1 else of_many}")
    return ", and ".join(clauses)


def _since(safe: list[Cell]) -> str:
    return f"since {_stated(dict.fromkeys(safe, False))}, " if safe else ""


def _room(cells: Collection[Cell]) -> str:
    return f"only {_names(cells)} could hold" if cells else "no other cell could hold"


def _mines_at(cells: list[Cell]) -> str:
    return f"{'a mine' if len(cells) == 1 else 'mines'} at {_names(cells)}"


def _its_mines(clue: Clue) -> str:
    return "its mine" if clue.mines == 1 else f"its {clue.mines} mines"


def _the(clue: Clue) -> str:
    return f"the {clue.mines} at {cell_name(clue.at)}"


def _names(cells: Collection[Cell]) -> str:
    return listed([cell_name(cell) for cell in sorted(cells)], _MOST_NAMED)
