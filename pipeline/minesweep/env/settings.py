"""An environment's settings, checked."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np

from minesweep.base.errors import InputError, unknown
from minesweep.boards.names import parse_click
from minesweep.model.axes import DEAL_AXES, deals
from minesweep_engine.game.rules import Convention, Deal, Logic

MOST_BOARDS = 256  # in a mixture

_DEFAULTS: dict[str, Any] = {
    "board": "expert",
    "mines": None,
    "density": None,
    "convention": "safe",
    "click": "corner",
    "split": "train",
    "observation": "view",
    "reward": "win",
    "assist": None,
    "odds": False,
    "max_episode_steps": None,
}


@dataclass(frozen=True)
class Settings:
    deals: tuple[Deal, ...]  # the boards that episodes are drawn from; their seeds are ignored
    split: str
    observation: str
    reward: str
    assist: Logic | None
    odds: bool
    max_episode_steps: int | None

    @property
    def shape(self) -> tuple[int, int]:
        """Return the numbers of rows and columns that every board is padded to."""
        return max(deal.board.rows for deal in self.deals), max(deal.board.cols for deal in self.deals)


def read_settings(given: dict[str, Any]) -> Settings:
    if strangers := [key for key in given if key not in _DEFAULTS]:
        raise unknown("setting", strangers[0], [*_DEFAULTS, "render_mode"])
    values = _DEFAULTS | given
    if values["odds"] not in (False, True):
        raise InputError(f"odds={values['odds']!r:.40}: give True or False.")
    settings = Settings(
        deals=_mixture(values),
        split=_one_of("split", values, ("train", "test")),
        observation=_one_of("observation", values, ("view", "one_hot", "text")),
        reward=_one_of("reward", values, ("win", "cells")),
        assist=None if values["assist"] is None else Logic(_one_of("assist", values, tuple(Logic))),
        odds=bool(values["odds"]),
        max_episode_steps=values["max_episode_steps"],
    )
    if settings.odds and settings.deals[0].convention == Convention.RELOCATE:
        raise InputError(
            "odds=True: convention=relocate makes some layouts likelier than others, so the odds would not "
            "be exact. Use convention=safe."
        )
    return settings


def _mixture(values: dict[str, Any]) -> tuple[Deal, ...]:
    """Combine every `board` with every value of `mines` or `density`, as a sweep does."""
    swept = {key: _listed(key, values[key]) for key in ("board", "mines", "density")}
    combinations = list(islice(product(*swept.values()), MOST_BOARDS + 1))
    if not 1 <= len(combinations) <= MOST_BOARDS:
        raise InputError(f"board, mines and density must give from 1 to {MOST_BOARDS} boards.")
    convention = Convention(_one_of("convention", values, tuple(Convention)))
    shared = {"convention": convention, "click": parse_click(values["click"]), "seed": 0, "trials": 1}
    return tuple(
        deal for each in combinations for deal in deals(dict(zip(swept, each, strict=True)) | shared)
    )


def _listed(key: str, value: Any) -> list[Any]:
    if value is None and key != "board":
        return [None]
    several = value.split(",") if isinstance(value, str) else value if np.iterable(value) else [value]
    return [DEAL_AXES[key].read(key, str(each).strip()) for each in islice(several, MOST_BOARDS + 1)]


def _one_of(key: str, values: dict[str, Any], options: Iterable[str]) -> str:
    if (text := str(values[key]).lower()) not in options:
        raise unknown(key, values[key], options)
    return text
