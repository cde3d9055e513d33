"""Selecting stored points of the kind `games` by a command line's key=value arguments.

A point is one combination of board, solver and other settings. No code of the user's is run.
"""

import json
import re
import shlex
from typing import Any

from minesweep.base.errors import InputError, unknown
from minesweep.base.wording import printable
from minesweep.boards.names import Size, named_clicks
from minesweep.kinds import KINDS
from minesweep.model.axes import ALL, mines_at
from minesweep.model.point import Point
from minesweep.players import chat
from minesweep.players.naming import solver_names
from minesweep.players.own.identity import EXEC
from minesweep.players.player import unversioned
from minesweep.runs.plan.overrides import PLACE_KEYS, Overrides, is_parameter
from minesweep.runs.plan.sweeps import parse, split
from minesweep.runs.store import Store
from minesweep_engine.solvers.registry import takes_logic

_AXES = KINDS["games"].axes
_SHOWN = ("board", "convention", "click", "seed", "solver", "logic")
_MOST_LISTED = 12


def chosen(store: Store, overrides: Overrides) -> list[Point]:
    """Return the stored `games` points that match every argument. Raise `InputError` if none does."""
    points = [point for point, _ in store.results("games")]
    if not points:
        raise InputError(f"{store.name} holds no games. Run one that does, such as experiment=games.")
    given = {key: text for key, text in overrides.values.items() if text is not None}
    for key, text in given.items():
        if key == "board" and given.keys() & {"mines", "density"}:  # they replace the board's mine count
            sizes = (_AXES[key].read(key, item) for item in split(key, text))
            text = ",".join(f"{size.cols}x{size.rows}" for size in sizes)
        if not (left := _narrowed(points, key, text)):
            raise InputError(f"no stored games have {key}={text}. Choose from:\n{listing(points)}")
        points = left
    return points


def _is_named(point: Point, typed: str) -> bool:
    """Tell whether a point's solver is the one that the user typed.

    An `exec:` command does not reveal its program's name, so it matches every user's solver that is not named
    as module:object.
    """
    name = point.columns["solver"].lower()
    if typed.lower().startswith(EXEC):
        return point.has_own_solver and ":" not in name
    as_module = re.sub(r"^\./|\.py(?=:)", "", typed).replace("/", ".")
    return as_module.lower() in (name, f"{name}@{point.columns['solver_version']}".lower())


def _narrowed(points: list[Point], key: str, text: str) -> list[Point]:
    """Filter points by one key=text argument, whose text may list several values.

    A solver's parameter filters only that solver's points. Keys that points do not store filter nothing.
    """
    if key == "point_id":
        return [point for point in points if point.id.startswith(text.lower())]
    if key == "solver":
        return [point for point in points if any(_is_named(point, typed) for typed in split(key, text))]
    if is_parameter(key):
        owner, _, param = key.removeprefix("solver.").rpartition(".")
        if owner.lower() == chat.NAME and param in (*chat.CLIENT_KEYS, "extra_body"):  # not stored as such
            return points
        values = parse(key, text)
        values += values[0] if isinstance(values[0], list) else []
        return [
            point
            for point in points
            if point.columns["solver"].lower() != unversioned(owner).lower()
            or (stored := json.loads(point.params).get(param)) in values
            or (point.stored_id and re.search("<(withheld|env) ", str(stored)))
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


def listing(points: list[Point]) -> str:
    """Format the first few points, one per line, as the key=value arguments that tell them apart."""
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
