"""The built-in solvers: their names, versions and parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from minesweep_engine.game.rules import NODE_BUDGET, Logic

# The range of each whole number that a sweep may vary. docs/solvers.md says what they do.
_RANGES = {
    "book": (0, 1),
    "candidates": (1, 1000),
    "effort": (0, 10_000),
    "endgame_budget": (1, 10**12),
    "endgame_layouts": (0, 100_000),
    "fifty_fifty": (0, 1),
    "node_budget": (1, 10_000_000),
    "sealed_layouts": (0, 100_000),
}


class Design(NamedTuple):
    """One version of a solver. Once released, its play never changes."""

    defaults: Mapping[str, int]
    weights: Path | None = None  # of its value network; without one, it takes the safest guess
    book: Path | None = None
    revised: bool = False  # it searches as version 2 does, and its move depends on the view alone


def _planning(version: int, candidates: int, effort: int, layouts: int, budget: int) -> Design:
    defaults = {"candidates": candidates, "effort": effort, "endgame_budget": budget, "fifty_fifty": 1}
    defaults |= {"endgame_layouts": layouts, "node_budget": NODE_BUDGET, "sealed_layouts": layouts}
    weights = Path(__file__).with_name("weights") / f"{version}.json"
    if version == 1:
        return Design(defaults, weights)
    return Design({"book": 1, **defaults}, weights, weights.with_stem(f"{version}-book"), revised=True)


# By name and version. A name alone means its last version.
BUILT_IN: Mapping[str, Mapping[str, Design]] = {
    "safest": {"1": Design({"node_budget": NODE_BUDGET})},
    "fast": {
        "1": _planning(1, candidates=6, effort=0, layouts=300, budget=200_000),
        "2": _planning(2, candidates=3, effort=0, layouts=300, budget=200_000),
    },
    "best": {
        "1": _planning(1, candidates=10, effort=200, layouts=5000, budget=2_000_000),
        "2": _planning(2, candidates=8, effort=100, layouts=5000, budget=2_000_000),
    },
}


def takes_logic(name: str) -> bool:
    """Whether `logic` applies to a solver. Those that plan, and users' own, always have exact logic."""
    return name in BUILT_IN and not Solver(name).design.weights


@dataclass(frozen=True)
class Solver:
    """A built-in solver with its settings. Its version and `params` are filled in with the defaults."""

    name: str = "safest"
    logic: Logic = Logic.EXACT
    params: Mapping[str, int] = field(default_factory=dict)
    version: str = ""

    def __post_init__(self) -> None:
        if self.name not in BUILT_IN:
            raise ValueError(f"no built-in solver is called {self.name!r}")
        versions = list(BUILT_IN[self.name])
        object.__setattr__(self, "version", self.version or versions[-1])
        if self.version not in versions:
            raise ValueError(f"{self.name} has no version {self.version!r}; it has {', '.join(versions)}")
        if self.design.weights and self.logic != Logic.EXACT:
            raise ValueError(f"{self.name} always uses exact logic")
        complete = dict(self.design.defaults)
        for name, value in self.params.items():
            if name not in complete:
                raise ValueError(f"{self.name} has no parameter {name!r}; it has {', '.join(complete)}")
            complete[name] = _checked(name, value)
        object.__setattr__(self, "params", complete)

    @property
    def design(self) -> Design:
        return BUILT_IN[self.name][self.version]

    @property
    def label(self) -> str:
        """Such as `best@1`. It also names the solver's part in `signature`."""
        return f"{self.name}@{self.version}"


def _checked(name: str, value: object) -> int:
    low, high = _RANGES[name]
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and low <= value <= high and int(value) == value:  # type: ignore
        return int(value)  # type: ignore
    raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
