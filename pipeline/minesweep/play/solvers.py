"""Turn the arguments of `Game.play` into a solver. Solvers are cached, since loops ask for them again."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import SOLVER_AXES
from minesweep.players import chat
from minesweep.players.own import hosting
from minesweep.players.own.files import stamp
from minesweep.players.own.identity import OwnSolver, locate, tried_out
from minesweep.players.player import BuiltIn, find_player, unused_logic
from minesweep_engine.solvers.registry import Solver

_MOVE_SECONDS = float("inf")  # the caller can interrupt
_MOST_KEPT = 16
_tried: dict[object, OwnSolver] = {}


def solver_for(solver: object, params: Mapping[str, Any]) -> Solver | OwnSolver:
    if not isinstance(solver, str) or ":" in solver:
        return _own(solver, params)
    if solver.lower() == chat.NAME:
        return chat.chat_solver(params, 1, identifies=False)
    try:
        return _built_in(solver, **params)
    except TypeError:  # a list cannot be a key of the cache
        return _built_in.__wrapped__(solver, **params)


@lru_cache(maxsize=64, typed=True)
def _built_in(name: str, /, logic: str = "exact", **params: Any) -> Solver:
    params = {key: value.item() if hasattr(value, "item") else value for key, value in params.items()}
    level = SOLVER_AXES["logic"].read("logic", str(logic))
    player = find_player(name.lower(), level, params, _MOVE_SECONDS)
    assert isinstance(player, BuiltIn)
    if player.solver.logic != level:
        raise unused_logic(level, [player.solver.name])
    return player.solver


def _own(target: object, params: Mapping[str, Any]) -> OwnSolver:
    if isinstance(target, str) and hosting.shipped is not None:
        raise InputError(
            f"a solver named as {target!r} would be no part of the measure's version. "
            "Import its class, and pass that to play."
        )
    code = locate(target, params)
    # part of the cache key, so that a rebuilt program is started afresh
    program = [(word, stamp(Path(word))) for word in code.launch.command]
    key = code.name, code.version, json.dumps(code.params), code.launch.directory, *program
    if key not in _tried or not all(file.is_intact for file in _tried[key].launch.fixed):
        if len(_tried) == _MOST_KEPT:
            del _tried[next(iter(_tried))]
        _tried[key] = tried_out(code, _MOVE_SECONDS)
    return _tried[key]
