"""Resolving the settings of one case (an entry of an experiment's `cases`) to values with no `${...}` left.

An axis is a key that can take a list of values, such as `board`. A written case becomes one `Case` for each
solver or measure, each combination of its parameters, and each value of any axis that an interpolation names.
So an interpolation of such an axis gets each point's own value.
"""

import shlex
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any, NamedTuple

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS
from minesweep.model.kind import Kind
from minesweep.runs.plan.config_files import ConfigFiles
from minesweep.runs.plan.interpolation import Scope, escaped, named_in
from minesweep.runs.plan.parameters import COMMAND, TARGET, full_name, variants_of
from minesweep.runs.plan.sweeps import check_size, parse, split
from minesweep.runs.plan.yaml_files import leaves

_CAPS = {"decide": "1e9", "crossing": "1e6"}  # the default `trials` beside a key that decides when to stop


class Case(NamedTuple):
    """A grid of settings that share one solver or measure, if their kind of experiment uses one."""

    axes: dict[str, Any]  # each a value, a list or a range
    group: str  # `solver`, `measure`, or empty
    name: str
    params: dict[str, Any]
    secret: dict[str, tuple[Any, dict[str, str]]]  # a parameter as it was written, and the variables it read


def cases_of(kind: Kind, settings: list[tuple[str, Any]], files: ConfigFiles, scope: Scope) -> Iterator[Case]:
    given = {key: value for key, value in dict(settings).items() if value is not None}
    defaults = {key: axis.default for key, axis in kind.axes.items()}
    if caps := [cap for key, cap in _CAPS.items() if key in given]:
        defaults["trials"] = caps[0]
    axes = {key: scope.swept(given.get(key, default)) for key, default in defaults.items()}
    group = next((key for key in CODE_KEYS if key in axes), "")
    chosen = scope.resolve(axes, group) if group else None
    axes.pop(group, None)
    for typed in split(group, chosen) if chosen is not None else [""]:
        name, variants = variants_of(group, typed, settings, files, scope) if typed else ("", [{}])
        named = (words := named_in([axes, variants])) and words | scope.named
        followed = {at: split(at, axes[at]) for at in axes if at in named and _is_literal(axes[at])}
        check_size(len(variants) * prod(map(len, followed.values())))
        for params, *texts in product(variants, *followed.values()):
            pinned = dict(zip(followed, texts, strict=True))
            point = axes | {key: parse(key, pinned[key])[0] for key in pinned} | {group: {name: params}}
            resolved = {key: pinned.get(key) or scope.resolve(point, key) for key in axes}
            resolved = {key: defaults[key] if value is None else value for key, value in resolved.items()}
            yield Case(resolved, group, full_name(group, name), *_parameters(point, group, name, scope))


def _is_literal(value: Any) -> bool:
    return value is not None and not named_in(value)


def _parameters(point: dict[str, Any], group: str, name: str, scope: Scope) -> tuple[dict[str, Any], Any]:
    """Resolve the parameters of a point's solver or measure. A program's `command` becomes its `_target_`.

    Return the parameters, and `Case.secret` for the ones that read environment variables.
    """
    written, params, secret = point[group][name], {}, dict[str, Any]()
    is_program = COMMAND in written and TARGET not in written
    for param in (param for param in written if not (is_program and param == COMMAND)):
        params[param] = scope.resolve(point, group, name, param)
        secret |= {param: (written[param], scope.variables)} if scope.variables else {}
    if is_program:
        # The command is split into words first, so that a parameter stays one word whatever it holds.
        words = _words(key := f"{group}.{name}", written[COMMAND])
        if idle := next((param for param in params if param not in named_in(written)), None):
            raise InputError(f"{key}.{idle} would have no effect. Put ${{{idle}}} in its command.")
        point = point | escaped(params) | {group: {name: written | {COMMAND: words}}}
        params[TARGET] = "exec:" + shlex.join(map(str, leaves(scope.resolve(point, group, name, COMMAND))))
        secret |= {TARGET: ("exec:COMMAND", scope.variables)} if scope.variables else {}
    return params, secret


def _words(key: str, command: Any) -> list[Any]:
    try:
        words = command if isinstance(command, list) else shlex.split(str(command or ""))
    except ValueError as error:
        raise InputError(f"{key}.command cannot be split into words ({error}). Mend its quotes.") from None
    if not words:
        raise InputError(f"{key}.command needs one command, such as `./my_solver --depth ${{depth}}`.")
    return words
