"""From a resolved config to its points. Everything that can be refused is refused here."""

import uuid
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from operator import attrgetter
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import ALL, CODE_KEYS, SOLVER_AXES, refuse_dotted_thousands
from minesweep.model.contest import Contest
from minesweep.model.kind import Kind
from minesweep.model.request import Request
from minesweep.play.measure import Measure, find_measure
from minesweep.players.player import (
    Own,
    Player,
    default_parameters,
    find_player,
    parameter_owners,
    unversioned,
)
from minesweep.runs.plan.config import Config
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.contests import DEFAULT_CAP, with_rivals
from minesweep.runs.plan.parts import Settings, is_parameter
from minesweep.runs.plan.sweeps import MOST_POINTS, split, split_typed
from minesweep_engine.solvers.registry import BUILT_IN

Axes = dict[str, list[Any]]


def expand(config: Config) -> list[Request]:
    """One request per distinct point, in the order written."""
    written = [(part.kind, part.merged(case)) for part in config.parts.values() for case in part.cases]
    _check_parameters_have_owners([settings for _, settings in written])
    sweeps = [(kind, _read_axes(kind, settings, config.files)) for kind, settings in written]
    players: dict[tuple[str, ...], Player] = {}
    for player in (player for _, axes in sweeps for player in axes.get("solver", ())):
        _enter(players, player)
    _check_size(sum(_size(axes) for _, axes in sweeps))
    # A fault is most often at the end of an axis: find it without the long way there.
    for kind, axes in sweeps:
        deque(_requests(kind, _extremes(axes)), maxlen=0)
    requests: dict[str, Request] = {}
    for kind, axes in sweeps:
        for request in _requests(kind, axes):
            earlier = requests.get(request.point.id)
            requests[request.point.id] = _both(earlier, request) if earlier else request
    return with_rivals(list(requests.values()))


def find_players(settings: Settings, files: ConfigFiles) -> list[Player]:
    """The distinct players of `solver` x `logic` x each solver's own `solver.NAME.PARAM` axes."""
    axes = {
        key: _read(key, axis.read, settings.get(key) or axis.default) for key, axis in SOLVER_AXES.items()
    }
    for key in ("move_seconds", "batch"):
        if len(axes[key]) > 1:
            raise InputError(f"{key} takes one value: it is a limit, not a part of a point's identity.")
    players: dict[tuple[str, ...], Player] = {}
    for typed in axes["solver"]:
        name, fixed = files.code("solver", typed) or (typed, {})
        is_built_in = unversioned(name) in BUILT_IN
        keys = _solver_parameters(typed, axes["solver"], settings)
        swept = {
            param.lower() if is_built_in else param: split_typed(key, settings[key])
            for key, param in keys.items()
        }
        if is_built_in and "_target_" not in fixed:
            fixed = {}  # they are among the settings already
            for key in keys:
                for text in split(key, settings[key]):
                    refuse_dotted_thousands(key, text)
        _check_size(prod(map(len, swept.values())))
        for logic, *values in product(axes["logic"], *swept.values()):
            params = fixed | dict(zip(swept, values, strict=True))
            _enter(players, find_player(name, logic, params, axes["move_seconds"][0], axes["batch"][0]))
    return list(players.values())


def _find_measures(names: list[str | None], settings: Settings, files: ConfigFiles) -> list[Measure]:
    """Each of `measure` x its own `measure.NAME.PARAM` axes."""
    measures, run = [], uuid.uuid4().hex
    for typed in names:
        if typed is None:
            raise InputError("name your function of a game, as in measure=mine:shape for shape in mine.py.")
        name, fixed = files.code("measure", typed) or (None, {"_target_": typed})
        if "_target_" not in fixed:
            raise InputError(f"measure {name} has no function. Add `_target_: module.function` to its file.")
        keys = _parameters_of("measure", typed, settings)
        swept = {param: split_typed(key, settings[key]) for key, param in keys.items()}
        _check_size(prod(map(len, swept.values())))
        for values in product(*swept.values()):
            params = fixed | dict(zip(swept, values, strict=True))
            measures.append(find_measure(params.pop("_target_"), params, name, run))
    return measures


def _enter(players: dict[tuple[str, ...], Player], other: Player) -> None:
    """Programs are known by their greeting alone, so of two that share one, only one would ever play."""
    one = players.setdefault(tuple(other.columns.values()), other)
    if (
        isinstance(one, Own)
        and isinstance(other, Own)
        and one.solver.launch.command != other.solver.launch.command
    ):
        raise InputError(
            f"solver: two commands both greet with 'hello {one.solver.name} {one.solver.version}', so their "
            "games would be stored as one solver's. Give each a name or version of its own."
        )


def _read_axes(kind: Kind, settings: Settings, files: ConfigFiles) -> Axes:
    axes = {
        key: _read(key, axis.read, axis.default if settings.get(key) is None else settings[key])
        for key, axis in kind.axes.items()
        if key not in SOLVER_AXES or "solver" not in kind.axes
    }
    if settings.get("decide") is not None and settings.get("trials") is None:
        axes["trials"] = [DEFAULT_CAP]
    if "solver" in kind.axes:
        axes["solver"] = find_players(settings, files)
    if "measure" in kind.axes:
        axes["measure"] = _find_measures(axes["measure"], settings, files)
    return axes


def _read(key: str, read: Any, setting: Any) -> list[Any]:
    return [None] if setting is None else list(dict.fromkeys(read(key, text) for text in split(key, setting)))


def _parameters(group: str, settings: Settings) -> dict[str, tuple[str, str]]:
    """Each `GROUP.NAME.PARAM` that is set, with its name and parameter."""
    keys = (key for key, setting in settings.items() if is_parameter(key) and setting is not None)
    return {key: key.removeprefix(f"{group}.").rpartition(".")[::2] for key in keys if key.startswith(group)}


def _parameters_of(group: str, name: str, settings: Settings) -> dict[str, str]:
    found = _parameters(group, settings).items()
    return {key: param for key, (owner, param) in found if owner.lower() == name.lower()}


def _solver_parameters(typed: str, playing: list[str], settings: Settings) -> dict[str, str]:
    """A key without a version reaches all versions, but for those that lack what another one has."""

    def known(solver: str) -> set[str]:
        name, _, version = solver.lower().partition("@")
        return set(default_parameters(name, version))

    name, *versioned = parameter_owners(typed)
    lacking = {param for other in playing if unversioned(other) == name for param in known(other)}
    lacking -= known(typed)
    shared = _parameters_of("solver", name, settings)
    keys = {key: param for key, param in shared.items() if param.lower() not in lacking}
    for owner in versioned:
        keys |= _parameters_of("solver", owner, settings)
    return keys


def _check_parameters_have_owners(sweeps: list[Settings]) -> None:
    for group in CODE_KEYS:
        named = {name.lower() for each in sweeps if each.get(group) for name in split(group, each[group])}
        named |= {owner for name in named for owner in parameter_owners(name)}
        for settings in sweeps:
            for key, (owner, _) in _parameters(group, settings).items():
                if owner.lower() not in named:
                    idle = "does not play" if group == "solver" else "is not measured"
                    raise InputError(
                        f"{key} is set, but {owner} {idle}. Add {group}={owner}, or leave it out."
                    )


def _size(axes: Axes) -> int:
    size = prod(len(values) for key, values in axes.items() if key not in ("board", "click"))
    if "click" not in axes:
        return size
    clicks = axes["click"]
    return size * sum(board.rows * board.cols if ALL in clicks else len(clicks) for board in axes["board"])


def _extremes(axes: Axes) -> Axes:
    ends = {key: values if len(values) <= 4 else [values[0], values[-1]] for key, values in axes.items()}
    return ends | ({"click": ["corner", "centre"]} if ALL in axes.get("click", ()) else {})


def _check_size(points: int) -> None:
    if points > MOST_POINTS:
        raise InputError(
            f"the sweep has {points:,} points; a run takes {MOST_POINTS:,}. Sweep fewer values (click=all is "
            "a point per cell), or split it into runs with the same out=."
        )


def _requests(kind: Kind, axes: Axes) -> Iterator[Request]:
    for combination in product(*axes.values()):
        values: Mapping[str, Any] = dict(zip(axes, combination, strict=True))
        precision = values.get("precision")
        if precision is not None and values["trials"] == ALL:
            raise InputError(
                "precision has no meaning with trials=all, which is exact. Give only one of them."
            )
        contest = Contest(values["decide"]) if values.get("decide") else None
        for point, trials in kind.points(values):
            yield Request(kind, point, trials, precision, values.get("keep_rows", True), contest=contest)


def _both(one: Request, other: Request) -> Request:
    """The least request that gives all that either asks of their point."""
    pair = (one, other)
    precision = min((each.precision for each in pair if each.precision), default=None)
    contest = min((each.contest for each in pair if each.contest), key=attrgetter("margin"), default=None)
    certain = (each.floor if each.precision or each.contest else each.trials for each in pair)
    floor = max(certain) if precision or contest else 0
    trials, keep_rows = max(one.trials, other.trials), one.keep_rows or other.keep_rows
    return Request(one.kind, one.point, trials, precision, keep_rows, floor, contest=contest)
