"""The solver that an argument of `Game.play` means."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from minesweep.model.axes import SOLVER_AXES
from minesweep.players.player import Player, find_player


def player_for(solver: object, params: Mapping[str, Any]) -> Player:
    try:
        return _built_in(str(solver).lower(), **params)
    except TypeError:  # a list cannot be a key of the cache
        return _built_in.__wrapped__(str(solver).lower(), **params)


@lru_cache(maxsize=64, typed=True)
def _built_in(name: str, /, logic: str = "exact", **params: Any) -> Player:
    return find_player(name, SOLVER_AXES["logic"].read("logic", str(logic)), params, 0)
