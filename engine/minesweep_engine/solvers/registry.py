"""The built-in solvers: their names, versions and parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from minesweep_engine.game.rules import Logic


class Parameter(NamedTuple):
    """A number that a sweep may vary. It is whole if its default is."""

    default: int | float
    low: int | float
    high: int | float
    meaning: str


class Design(NamedTuple):
    version: str  # changes whenever play does; the signature test enforces it
    parameters: Mapping[str, Parameter]


NODE_BUDGET = 100_000
_NODE_BUDGET = Parameter(
    NODE_BUDGET, 1, 10_000_000, "sweep states in one count, before it becomes an estimate"
)


def _planning(
    candidates: int, effort: int, endgame_layouts: int, endgame_budget: int
) -> Mapping[str, Parameter]:
    return {
        "candidates": Parameter(candidates, 1, 1000, "cells that the look-ahead scores"),
        "effort": Parameter(
            effort, 0, 10_000, "how much further close rivals are searched; 0 is one click deep"
        ),
        "endgame_budget": Parameter(endgame_budget, 1, 10**12, "layouts that one exact search may look at"),
        "endgame_layouts": Parameter(endgame_layouts, 0, 100_000, "layouts up to which the game is solved"),
        "fifty_fifty": Parameter(1, 0, 1, "whether an unavoidable 50/50 is taken at once"),
        "node_budget": _NODE_BUDGET,
        "sealed_layouts": Parameter(endgame_layouts, 0, 100_000, "the same for a sealed region"),
    }


BUILT_IN: Mapping[str, Design] = {
    "safest": Design("1", {"node_budget": _NODE_BUDGET}),
    "fast": Design("1", _planning(candidates=6, effort=0, endgame_layouts=300, endgame_budget=200_000)),
    "best": Design("1", _planning(candidates=10, effort=200, endgame_layouts=5000, endgame_budget=2_000_000)),
}


@dataclass(frozen=True)
class Solver:
    """A built-in solver with its settings. `params` ends up complete, with the defaults filled in."""

    name: str = "safest"
    logic: Logic = Logic.EXACT
    params: Mapping[str, int | float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name not in BUILT_IN:
            raise ValueError(f"no built-in solver is called {self.name!r}")
        if self.name != "safest" and self.logic != Logic.EXACT:
            raise ValueError(f"{self.name} always uses exact logic")
        known = BUILT_IN[self.name].parameters
        complete = {name: parameter.default for name, parameter in known.items()}
        for name, value in self.params.items():
            if name not in known:
                raise ValueError(f"{self.name} has no parameter {name!r}; it has {', '.join(known)}")
            complete[name] = _checked(name, value, known[name])
        object.__setattr__(self, "params", complete)

    @property
    def version(self) -> str:
        return BUILT_IN[self.name].version


def _checked(name: str, value: object, parameter: Parameter) -> int | float:
    kind = type(parameter.default)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and parameter.low <= value <= parameter.high and kind(value) == value:  # type: ignore
        return kind(value)  # type: ignore
    wanted = "a whole number" if kind is int else "a number"
    raise ValueError(f"{name} must be {wanted} from {parameter.low} to {parameter.high}, not {value!r}")
