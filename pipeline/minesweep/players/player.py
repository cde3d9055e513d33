"""Who plays the games. The rest of the pipeline knows a solver only as a `Player`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from minesweep.base.errors import InputError, unknown
from minesweep.players import chat
from minesweep.players.own.identity import BATCH, OwnSolver, identify
from minesweep.players.own.log import Log
from minesweep.players.own.pool import on_steady_files
from minesweep_engine.game.rules import Deal, Logic
from minesweep_engine.solvers.registry import BUILT_IN, Solver, takes_logic

if TYPE_CHECKING:
    from minesweep_engine.game.record import Move
    from minesweep_engine.play.games import GameResults

FIRST_SOLVERS = ("safest", "fast", "best")  # the built-in solvers that every release has had


class Player(Protocol):
    """A solver with its settings. It is pickled with every task, so it carries all that a worker needs."""

    @property
    def columns(self) -> Mapping[str, str]:
        """Return the stored columns: `solver`, `solver_version`, `solver_params` and `logic`."""

    @property
    def engine_parts(self) -> tuple[str, ...]:
        """Name the parts of the engine that a machine must compile and check before this solver plays."""

    @property
    def batch(self) -> int:
        """Return how many games the solver plays at once. Playing fewer saves no time."""

    def play(self, deal: Deal, start: int, stop: int) -> "tuple[GameResults, Mapping[str, list[Any]]]":
        """Play trials `start` to `stop`. Return the games, and the columns that only users' solvers have."""

    def trace(self, deal: Deal, trial: int) -> "tuple[list[Move], str | None]":
        """List every click of one game, the first included, with the error that ended the game, if any."""


@dataclass(frozen=True)
class BuiltIn:
    solver: Solver
    batch = 1

    @property
    def columns(self) -> Mapping[str, str]:
        return _columns(self.solver, self.solver.logic)

    @property
    def engine_parts(self) -> tuple[str, ...]:
        return (self.solver.label,)

    def play(self, deal: Deal, start: int, stop: int) -> "tuple[GameResults, Mapping[str, list[Any]]]":
        from minesweep_engine.play.games import play_games

        return play_games(deal, self.solver, start, stop), {}

    def trace(self, deal: Deal, trial: int) -> "tuple[list[Move], str | None]":
        from minesweep_engine.play.games import trace_game

        return trace_game(deal, self.solver, trial), None


@dataclass(frozen=True)
class Own:
    solver: OwnSolver
    log: Log | None = field(default=None, compare=False)  # of the trials that it is about to play

    @property
    def columns(self) -> Mapping[str, str]:
        return _columns(self.solver, Logic.EXACT)

    @property
    def engine_parts(self) -> tuple[str, ...]:
        return ("positions", "batch", *["assist"] * self.solver.guesses_only)

    @property
    def batch(self) -> int:
        return self.solver.batch

    def play(self, deal: Deal, start: int, stop: int) -> "tuple[GameResults, Mapping[str, list[Any]]]":
        from minesweep.players.own.referee import play_games

        log = self.log or Log()
        play = partial(play_games, deal, self.solver, start, stop, log)
        return on_steady_files(self.solver, play, partial(log.forget, start, stop))

    def trace(self, deal: Deal, trial: int) -> "tuple[list[Move], str | None]":
        from minesweep.players.own.judge import first_move
        from minesweep.players.own.referee import play_on, solver_seed
        from minesweep_engine.game.dealing import layout

        moves, error = play_on(layout(deal, trial), [deal.click], self.solver, solver_seed(deal, trial))
        return [first_move(deal), *moves], error


def _columns(solver: Solver | OwnSolver, logic: Logic) -> Mapping[str, str]:
    return {
        "solver": solver.name,
        "solver_version": solver.version,
        "solver_params": json.dumps(solver.params, sort_keys=True),
        "logic": str(logic),
    }


def is_built_in(columns: Mapping[str, Any]) -> bool:
    """Tell whether stored columns name a built-in solver, of any version.

    A user's solver stored by an earlier release may have a name that became built-in later. For such names, a
    `node_budget` parameter marks the built-in solver.
    """
    name = columns["solver"]
    return name in FIRST_SOLVERS or (name in BUILT_IN and '"node_budget"' in columns["solver_params"])


def unversioned(typed: str) -> str:
    """Reduce `Best` or `best@1` to `best`. Any name but a built-in solver's stays as it is."""
    name = typed.lower().partition("@")[0]
    return name if name in BUILT_IN and ":" not in typed else typed


def default_parameters(name: str, version: str = "") -> Mapping[str, Any]:
    """Return a built-in solver's default parameters, or {} for any other solver or an unknown version.

    An empty `version` means the newest.
    """
    versions = BUILT_IN.get(name, {})
    return Solver(name, version=version).params if versions and version in ("", *versions) else {}


def find_player(
    name: str, logic: Logic, params: Mapping[str, Any], move_seconds: float, batch: int = BATCH
) -> Player:
    """Build the player for one value of `solver=`, such as `best@1`, `chat` or `module:Class`.

    `params` holds the keys of the solver's `conf/solver/` file, if it has one, overridden by any
    `solver.NAME.PARAM`.
    """
    if "_target_" in params:
        arguments = {key: value for key, value in params.items() if key != "_target_"}
        return Own(identify(params["_target_"], arguments, move_seconds, name, batch))
    if ":" in name:
        return Own(identify(name, params, move_seconds, batch=batch))
    if name.lower() == chat.NAME:
        return Own(chat.chat_solver(dict(params), batch))
    if unversioned(name) not in BUILT_IN:
        if params:
            raise InputError(
                f"solver {name} has parameters but no class. Add `_target_: module.Class` to its file."
            )
        raise InputError(
            f"{unknown('solver', name, [*BUILT_IN, chat.NAME])} For your own, write module:Class or "
            "exec:COMMAND, or "
            "name a file with a `_target_` in solver/ under --config-dir."
        )
    typed = name.lower()
    name, at, version = typed.partition("@")
    if at and version not in BUILT_IN[name]:
        choices = ", ".join(f"{name}@{each}" for each in BUILT_IN[name])
        raise InputError(
            f"solver {name} has no version {version!r}. Use {choices}, or {name} for the newest."
        )
    known = default_parameters(name, version)
    for param in params:
        if param not in known:
            raise unknown(f"parameter of solver.{typed}", param, known)
    try:
        return BuiltIn(Solver(name, logic if takes_logic(name) else Logic.EXACT, params, version))
    except ValueError as error:
        raise InputError(f"solver.{name}.{error}.") from None


def unused_logic(logic: str, solvers: Iterable[str]) -> InputError:
    """Make the error for a `logic` that none of these solvers can use."""
    return InputError(
        f"logic={logic} would change nothing, since logic is always exact for {', '.join(solvers)}. "
        "For play that is limited to a logic, use solver=naive. Otherwise leave logic out."
    )


def stored_player(columns: Mapping[str, Any]) -> Player | None:
    """Rebuild the built-in solver that stored columns name.

    Return None for a user's solver, or for a version or parameters that this release lacks.
    """
    try:
        params = json.loads(columns["solver_params"])
        solver = Solver(columns["solver"], Logic(columns["logic"]), params, columns["solver_version"])
    except ValueError:
        return None
    player = BuiltIn(solver)
    return player if all(columns[name] == value for name, value in player.columns.items()) else None
