"""Expanding a resolved config into points (combinations of settings), and rejecting invalid ones early."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import prod
from operator import attrgetter
from typing import Any

from minesweep.base.errors import InputError
from minesweep.kinds.crossings.series import first_round
from minesweep.model.axes import ALL, SOLVER_AXES, Axis
from minesweep.model.contest import Contest
from minesweep.model.crossing import joined
from minesweep.model.kind import Kind
from minesweep.model.request import Request
from minesweep.play.measure import Measure, find_measure
from minesweep.players.player import Own, Player, find_player, unused_logic
from minesweep.runs.plan.cases import Case
from minesweep.runs.plan.config import Config
from minesweep.runs.plan.contests import with_rivals
from minesweep.runs.plan.parameters import TARGET
from minesweep.runs.plan.sweeps import check_size, split

Axes = dict[str, list[Any]]


def expand(config: Config) -> list[Request]:
    """List a request for each distinct point."""
    cases = [(kind, case) for kind, written in config.parts.values() for case in written]
    grids = [{key: _read(key, kind.axes[key], case.axes[key]) for key in case.axes} for kind, case in cases]
    check_size(sum(map(_size, grids)))
    finder = _Finder()
    requests: dict[str, Request] = {}
    for (kind, case), axes in zip(cases, grids, strict=True):
        for request in _requests(kind, finder.with_code(case, axes)):
            earlier = requests.get(request.point.id)
            requests[request.point.id] = _both(earlier, request) if earlier else request
    # A file's logic may be meant for its own solver, which the command line has replaced.
    if "logic" in config.overrides.given or "solver" not in config.overrides.given:
        columns = [request.point.columns for request in requests.values()]
        asked = {str(logic) for axes in grids for logic in axes.get("logic", ())}
        if unused := asked - {"exact", *(each.get("logic") for each in columns)}:
            raise unused_logic(min(unused), sorted({each["solver"] for each in columns if "solver" in each}))
    return with_rivals(list(requests.values()))


class _Finder:
    """A cache of solvers and measures. Looking one up starts the user's code, so each is looked up once."""

    def __init__(self) -> None:
        self._found: dict[str, Any] = {}
        self._commands: dict[tuple[str, ...], object] = {}
        self._run = uuid.uuid4().hex

    def with_code(self, case: Case, axes: Axes) -> Axes:
        """Return `axes` with the case's `Measure` added under `measure`, or its `Player`s under `solver`."""
        if case.group == "measure":
            return axes | {"measure": [self._once(self._measure, case.name, case.params)]}
        if not case.group:
            return axes
        axes = {key: _read(key, axis, axis.default) for key, axis in SOLVER_AXES.items()} | axes
        if swept := next((key for key in ("move_seconds", "batch") if axes[key][1:]), None):
            raise InputError(f"{swept} takes one value: it is a limit, not a part of a point's identity.")
        limits = *axes.pop("move_seconds"), *axes.pop("batch")
        players = [self._once(find_player, case.name, at, case.params, *limits) for at in axes.pop("logic")]
        return axes | {"solver": list({self._identity(player): player for player in players}.values())}

    def _once(self, find: Callable[..., Any], *arguments: Any) -> Any:
        if (key := repr((find.__name__, arguments))) not in self._found:
            self._found[key] = find(*arguments)
        return self._found[key]

    def _measure(self, name: str, params: dict[str, Any]) -> Measure:
        if not name:
            raise InputError("name your function of a game, as in measure=mine:shape for shape in mine.py.")
        others = {param: value for param, value in params.items() if param != TARGET}
        if TARGET in params:
            return find_measure(params[TARGET], others, name, self._run)
        if name.isidentifier():
            raise InputError(
                f"measure {name} has no function. Write module:function, or add `_target_: module.function` "
                "to its file."
            )
        return find_measure(name, others, None, self._run)

    def _identity(self, player: Player) -> tuple[str, ...]:
        """Return the column values that identify a player. Raise `InputError` if two programs share them."""
        identity = tuple(player.columns.values())
        command = player.solver.launch.command if isinstance(player, Own) else None
        if self._commands.setdefault(identity, command) != command:
            raise InputError(
                f"two commands both greet as {identity[0]}, with the same version, files and arguments, "
                "so their games would be stored as one solver's. Give each a name or version of its own."
            )
        return identity


def _read(key: str, axis: Axis, value: Any) -> list[Any]:
    return [None] if value is None else list(dict.fromkeys(axis.read(key, at) for at in split(key, value)))


def _size(axes: Axes) -> int:
    size = prod(len(values) for key, values in axes.items() if key not in ("board", "click"))
    if "click" not in axes:
        return size
    clicks = axes["click"]
    return size * sum(board.rows * board.cols if ALL in clicks else len(clicks) for board in axes["board"])


def _requests(kind: Kind, axes: Axes) -> Iterator[Request]:
    for combination in product(*axes.values()):
        values: Mapping[str, Any] = dict(zip(axes, combination, strict=True))
        if values.get("crossing") is not None or values.get("crossing_of"):
            yield from first_round(kind, values)
            continue
        precision = values.get("precision")
        if precision is not None and values["trials"] == ALL:
            raise InputError("precision has no meaning with trials=all, which is exact. Give only one.")
        contest = Contest(values["decide"]) if values.get("decide") else None
        density = None if values.get("density") is None else float(values["density"])
        keep_rows = values.get("keep_rows", True)
        for point, trials in kind.points(values):
            yield Request(kind, point, trials, precision, keep_rows, contest=contest, density=density)


def _both(one: Request, other: Request) -> Request:
    """Merge two requests for the same point into the smallest request that satisfies both."""
    pair = (one, other)
    precision = min((each.precision for each in pair if each.precision), default=None)
    contest = min((each.contest for each in pair if each.contest), key=attrgetter("margin"), default=None)
    certain = (each.floor if each.precision or each.contest else each.trials for each in pair)
    floor = max(certain) if precision or contest else 0
    density = other.density if one.density is None else one.density
    trials, keep_rows = max(one.trials, other.trials), one.keep_rows or other.keep_rows
    crossings = joined(one.crossings, other.crossings)
    return Request(one.kind, one.point, trials, precision, keep_rows, floor, 0, contest, density, crossings)
