"""Which stored point the overrides mean, and who plays it again.

A user's solver runs only if the command line names it: a folder from someone else must not start code.
"""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from minesweep.base.errors import InputError, MinesweepError, unknown
from minesweep.base.wording import printable
from minesweep.boards.names import Size, named_clicks
from minesweep.kinds import KINDS
from minesweep.model.axes import ALL, mines_at
from minesweep.model.point import Point
from minesweep.players.naming import solver_names
from minesweep.players.player import Player, stored_player, unversioned
from minesweep.runs.plan.config import Settings, is_parameter
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.expand import find_players
from minesweep.runs.plan.overrides import PLACE_KEYS, Overrides
from minesweep.runs.plan.sweeps import split, split_typed
from minesweep.runs.store import RunFolder
from minesweep_engine.solvers.registry import BUILT_IN, takes_logic

_AXES = KINDS["games"].axes
_SHOWN = ("board", "convention", "click", "seed", "solver", "logic")
_MOST_LISTED = 12


def choose(folder: RunFolder, overrides: Overrides) -> tuple[Point, Player]:
    stored = [point for point in folder.points.values() if point.kind == "games"]
    if not stored:
        raise InputError(f"{folder.path} holds no games. Run one that does, such as experiment=games.")
    given = {key: text for key, text in overrides.values.items() if text is not None}
    names, own = _solvers(given, ConfigFiles(overrides.config_dir))
    points = stored
    for key, text in given.items():
        if key == "board" and given.keys() & {"mines", "density"}:  # they replace the board's mine count
            sizes = (_AXES[key].read(key, item) for item in split(key, text))
            text = ",".join(f"{size.cols}x{size.rows}" for size in sizes)
        left = _named(points, names) if key == "solver" else _narrowed(points, key, text)
        if not left:
            raise InputError(f"no stored games have {key}={text}. Choose from:\n{_listing(points)}")
        points = left

    players = {point.id: _player(point, own) for point in points}
    # A solver's earlier versions give way to the one at hand.
    at_hand = {point.columns["solver"] for point in points if players[point.id]}
    points = [point for point in points if players[point.id] or point.columns["solver"] not in at_hand]
    if len(points) > 1:
        raise InputError(
            f"{len(points):,} points have games. Add the keys that tell one apart, or its point_id:\n"
            + _listing(points)
        )
    player = players[points[0].id]
    if player is None:
        raise _skipped(points[0], own)
    return points[0], player


def _solvers(given: Mapping[str, str], files: ConfigFiles) -> tuple[set[str], list[Player]]:
    """The stored names that `solver=` may mean, and the user's solvers among them."""
    names, own = set(), []
    for typed in split("solver", given["solver"]) if "solver" in given else ():
        if unversioned(typed) not in BUILT_IN and (":" in typed or files.code("solver", typed)):
            settings: Settings = {**given, "solver": typed}
            own += find_players(settings, files)
        else:
            names.add(typed.lower())
    return names | {player.columns["solver"].lower() for player in own}, own


def _named(points: list[Point], names: set[str]) -> list[Point]:
    def spellings(point: Point) -> set[str]:
        name = point.columns["solver"].lower()
        return {name, f"{name}@{point.columns['solver_version']}"}

    return [point for point in points if spellings(point) & names]


def _narrowed(points: list[Point], key: str, text: str) -> list[Point]:
    """The points that have any of the key's values. A run's own overrides can be pasted whole."""
    if key == "point_id":
        return [point for point in points if point.id.startswith(text.lower())]
    if is_parameter(key):
        owner, _, param = key.removeprefix("solver.").rpartition(".")
        values = split_typed(key, text)
        return [
            point
            for point in points
            if point.columns["solver"].lower() != unversioned(owner).lower()
            or point.stored_id  # its parameters are scrubbed, so only the id can tell
            or json.loads(point.columns["solver_params"]).get(param) in values
        ]
    if key in ("experiment", *PLACE_KEYS):
        return points
    if key not in _AXES:
        raise unknown("key", key, [*_AXES, "solver.NAME.PARAM", "point_id"])
    values = [_AXES[key].read(key, item) for item in split(key, text)]
    return [point for point in points if any(_has(point, key, value) for value in values)]


def _has(point: Point, key: str, value: Any) -> bool:
    columns, board = point.columns, point.deal.board
    match key:
        case "board":
            return value in (Size(board.rows, board.cols, board.mines), Size(board.rows, board.cols, None))
        case "density":
            return mines_at(value, board.cells) == board.mines
        case "click":
            return bool(value == ALL or named_clicks(board).get(value, value) == point.deal.click)
        case "trials":
            return bool((value == ALL) == point.exhaustive)
        case "seed":
            return point.exhaustive or bool(columns[key] == value)
        case "logic":
            return bool(not takes_logic(columns["solver"]) or columns[key] == value)
    return bool(columns.get(key, value) == value)


def _player(point: Point, own: list[Player]) -> Player | None:
    # By id, as a dataset has a solver's text scrubbed.
    same = (each for each in own if Point.dealt(point.kind, point.deal, each).id == point.id)
    return next(same, None) or stored_player(point.columns)


def _skipped(point: Point, own: list[Player]) -> MinesweepError:
    name, version, params = (point.columns[key] for key in ("solver", "solver_version", "solver_params"))
    if name in BUILT_IN or own:
        return MinesweepError(
            f"skipped: these games are of {name} version {version} with parameters {params}, which is not at "
            "hand. Their rows stay readable. Go back to that version, or run the experiment again."
        )
    return InputError(
        f"skipped: {name} is a user's solver, and replay runs one only when told to. Add "
        "solver=module:Class, solver='exec:COMMAND' or --config-dir, as in the run."
    )


def _listing(points: list[Point]) -> str:
    """Each point by the columns in which they differ."""
    keys = [key for key in _SHOWN if len({point.columns[key] for point in points}) > 1] or _SHOWN[:5]
    lines = []
    for point, name in zip(
        points[:_MOST_LISTED], solver_names(each.columns for each in points), strict=False
    ):
        words = [
            "trials=all" if key == "seed" and point.exhaustive else f"{key}={point.columns[key]}"
            for key in keys
        ]
        line = shlex.join([*words, f"point_id={point.id}"])
        lines.append(printable(f"  {line}" + ("" if name == point.columns["solver"] else f"  # {name}")))
    if len(points) > _MOST_LISTED:
        lines.append(f"  and {len(points) - _MOST_LISTED:,} more, all in summary/games.csv")
    return "\n".join(lines)
