"""The built-in solvers: their names, versions and parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from minesweep_engine.game.rules import NODE_BUDGET, Logic

MOST_ROLLOUTS = 100_000

# The range of each whole number that a sweep may vary. docs/reference/solvers.md says what they do.
_RANGES = {
    "book": (0, 1),
    "candidates": (1, 1000),
    "effort": (0, 10_000),
    "endgame_breadth": (1, 62),
    "endgame_budget": (1, 10**12),
    "endgame_layouts": (0, 100_000),
    "fifty_fifty": (0, 1),
    "node_budget": (1, 10_000_000),
    "rollouts": (0, MOST_ROLLOUTS),
    "sealed_layouts": (0, 100_000),
}
_CHOICES = {"guess": ("random", "local")}


class Tuning(NamedTuple):
    """Where the look-ahead spends its work. Unlike parameters, these are fixed for a version."""

    contender: float  # a guess is looked into if its promise is at least this share of the leader's
    rival: float  # it gets more effort if its score is at least this share of the leader's
    laggard: float  # it is dropped once it cannot hope for this share of the score that it needs
    next_guesses: int  # how many guesses are tried after the first
    effort_for_a_guess: float  # the least effort for which they are tried
    negligible: float  # a cell's last numbers are not counted if their chance is below this
    sorts_clues: bool  # into reading order, so that ties depend on the view and not on the order of play


class Guessing(NamedTuple):
    """The network weights, opening book and search settings with which a solver plans its guesses."""

    weights: Path  # of its value network
    book: Path | None
    tuning: Tuning


class Design(NamedTuple):
    """One version of a solver. Once released, its play never changes."""

    defaults: Mapping[str, Any]
    guessing: Guessing | None = None  # without it, the solver does not look ahead
    is_naive: bool = False  # it guesses without the exact odds, so its `logic` limits its play


_WEIGHTS = Path(__file__).with_name("weights")
_VERSION_1 = Guessing(
    _WEIGHTS / "1.json",
    None,
    Tuning(
        contender=0,
        rival=0.98,
        laggard=0,
        next_guesses=3,
        effort_for_a_guess=2,
        negligible=0.002,
        sorts_clues=False,
    ),
)
_VERSION_2 = Guessing(
    _WEIGHTS / "2.json",
    _WEIGHTS / "2-book.json",
    Tuning(  # chosen for agreement with a far deeper search
        contender=0.92,
        rival=0.97,
        laggard=1,
        next_guesses=2,
        effort_for_a_guess=1,
        negligible=0.02,
        sorts_clues=True,
    ),
)
_VERSION_3 = _VERSION_2._replace(  # without the search that earned least for its time
    tuning=_VERSION_2.tuning._replace(contender=0.9, next_guesses=1, effort_for_a_guess=2, negligible=0.05)
)


def _planning(
    guessing: Guessing, candidates: int, effort: int, layouts: int, budget: int, **more: int
) -> Design:
    defaults = more | ({"book": 1} if guessing.book else {})
    defaults |= {"candidates": candidates, "effort": effort, "endgame_budget": budget, "fifty_fifty": 1}
    defaults |= {"endgame_layouts": layouts, "node_budget": NODE_BUDGET, "sealed_layouts": layouts}
    return Design(defaults, guessing)


# By name and version. A name alone means its last version.
BUILT_IN: Mapping[str, Mapping[str, Design]] = {
    "naive": {"1": Design({"guess": "random", "node_budget": NODE_BUDGET}, is_naive=True)},
    "safest": {"1": Design({"node_budget": NODE_BUDGET})},
    "fast": {
        "1": _planning(_VERSION_1, candidates=6, effort=0, layouts=300, budget=200_000),
        "2": _planning(_VERSION_2, candidates=3, effort=0, layouts=300, budget=200_000),
    },
    "best": {
        "1": _planning(_VERSION_1, candidates=10, effort=200, layouts=5000, budget=2_000_000),
        "2": _planning(_VERSION_2, candidates=8, effort=100, layouts=5000, budget=2_000_000),
        "3": _planning(_VERSION_3, candidates=10, effort=60, layouts=2500, budget=250_000, endgame_breadth=2),
    },
    "deep": {  # `best@2`, with rollouts
        "1": _planning(_VERSION_2, candidates=8, effort=100, layouts=5000, budget=2_000_000, rollouts=2000),
    },
}


def takes_logic(name: str) -> bool:
    """Tell whether `logic` applies to a solver. Planning solvers and users' own always have exact logic."""
    return name in BUILT_IN and not Solver(name).design.guessing


@dataclass(frozen=True)
class Solver:
    """A built-in solver with its settings. Its version and `params` are filled in with the defaults."""

    name: str = "safest"
    logic: Logic = Logic.EXACT
    params: Mapping[str, Any] = field(default_factory=dict)
    version: str = ""

    def __post_init__(self) -> None:
        if self.name not in BUILT_IN:
            raise ValueError(f"no built-in solver is called {self.name!r}")
        versions = list(BUILT_IN[self.name])
        object.__setattr__(self, "version", self.version or versions[-1])
        if self.version not in versions:
            raise ValueError(f"{self.name} has no version {self.version!r}; it has {', '.join(versions)}")
        if self.design.guessing and self.logic != Logic.EXACT:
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
        """Return the name and version, such as `best@1`. This also names the solver's part in `signature`."""
        return f"{self.name}@{self.version}"


def _checked(name: str, value: object) -> int | str:
    if name in _CHOICES:
        if str(value).lower() not in _CHOICES[name]:
            raise ValueError(f"{name} must be {' or '.join(_CHOICES[name])}, not {value!r}")
        return str(value).lower()
    low, high = _RANGES[name]
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and low <= value <= high and int(value) == value:  # type: ignore
        return int(value)  # type: ignore
    raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
