"""Choosing the stored point to replay a game of, and finding the player that supplies the game's moves.

A game by a user's solver is replayed from its stored clicks. The solver itself is needed only if no clicks
were stored, and runs only if the command line names it: a folder from someone else must not start code.
"""

from collections.abc import Iterator

from minesweep.base.errors import InputError, MinesweepError
from minesweep.kinds.games.clicks import Recorded
from minesweep.model.point import Point
from minesweep.players.own.identity import EXEC
from minesweep.players.player import Player, stored_player, unversioned
from minesweep.runs.choice import chosen, listing
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.plan.parameters import parameter_of
from minesweep.runs.plan.sweeps import split
from minesweep.runs.store import Store
from minesweep.runs.versions import with_opened_files
from minesweep_engine.solvers.registry import BUILT_IN


def one_point(store: Store, overrides: Overrides) -> Point:
    points = _latest_versions(store, chosen(store, overrides))
    if (
        points[1:] and EXEC in str(overrides.values.get("solver")).lower()
    ):  # a program's name is known only once it starts
        names = {player.columns["solver"] for player in _named_players(overrides)}
        points = [at for at in points if at.columns["solver"] in names or not at.has_own_solver] or points
    if points[1:]:
        raise InputError(
            f"{len(points):,} points have games. Add the keys that tell one apart, or its "
            f"point_id:\n{listing(points)}"
        )
    return points[0]


def player_of(store: Store, point: Point, trial: int, overrides: Overrides | None = None) -> Player:
    if player := stored_player(point.columns):
        return player
    if point.has_own_solver and len((recorded := Recorded.of(point, store, trial + 1, trial)).rows):
        return recorded
    named = list(_named_players(overrides)) if overrides else []
    # By id, as a dataset may withhold a solver's parameters.
    for player in named:
        if with_opened_files(Point.dealt(point.kind, point.deal, player), store.path).id == point.id:
            return player
    name, version, params = (point.columns[key] for key in ("solver", "solver_version", "solver_params"))
    if name in BUILT_IN or named:
        raise MinesweepError(
            f"skipped: these games are of {name} version {version} with parameters {params}, which is not at "
            "hand. Their rows stay readable. Go back to that version, or run the experiment again."
        )
    raise InputError(
        f"skipped: this game of {name} was stored without its clicks, and replay runs a user's solver only "
        "when "
        "told to. Add solver=module:Class, solver='exec:COMMAND' or --config-dir, as in the run."
    )


def _latest_versions(store: Store, points: list[Point]) -> list[Point]:
    """Drop the points of each user's solver, except those of its most recently run version."""

    def run(point: Point) -> int:
        return store.requests[point.id].run if point.id in store.requests else -1

    latest = {at.columns["solver"]: at.columns["solver_version"] for at in sorted(points, key=run)}
    return [
        at
        for at in points
        if not at.has_own_solver or at.columns["solver_version"] == latest[at.columns["solver"]]
    ]


def _named_players(overrides: Overrides) -> Iterator[Player]:
    given, files = overrides.values, ConfigFiles(overrides.config_dir)
    for typed in split("solver", given["solver"]) if given.get("solver") else ():
        if unversioned(typed) not in BUILT_IN and (":" in typed or files.find("solver", typed)):
            keys = (key for key in given if key == "move_seconds" or parameter_of(key, "solver", typed))
            values = {key: given[key] for key in keys} | {"experiment": "games", "board": "beginner"}
            asked = expand(resolve(Overrides({**values, "solver": typed}, overrides.config_dir)))
            yield from (request.point.ready_player for request in asked)
