"""The keywords of `minesweep.run`, written as the arguments that the command would take."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS
from minesweep.players.own import live
from minesweep.players.own.identity import EXEC
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.plan.parts import is_parameter

_OPTIONS = {"config_dir": "--config-dir", "config_name": "--config-name"}


def with_keywords(arguments: Iterable[str], keywords: Mapping[str, Any]) -> Overrides:
    """Text means what it does on the command line. A list, a range or an array is a sweep."""
    objects: dict[str, object] = {}
    written = list(arguments)
    for key, value in keywords.items():
        if key in CODE_KEYS and not isinstance(value, str | None):
            written += _code(key, value, objects)
        elif key not in _OPTIONS:
            written.append(f"{key}={value if isinstance(value, str) else _sweep(key, value)}")
        elif value is not None:
            written += [_OPTIONS[key], os.fspath(value)]
    return replace(Overrides.parse(written), objects=objects)


def _code(key: str, value: Any, objects: dict[str, object]) -> Iterator[str]:
    """Solvers or measures: one, a list, or a dict that gives each its parameters."""
    if not isinstance(value, Mapping | list | tuple):
        value = [value]
    if not value:
        raise InputError(f"{key} has an empty list. Give it at least one value.")
    names = []
    for target, params in value.items() if isinstance(value, Mapping) else ((each, None) for each in value):
        name = target if isinstance(target, str) else _enter(target, objects)
        names.append(name)
        if not isinstance(params, Mapping | None):
            raise InputError(f"{key}: give the parameters of {name} as a dict, not as {params!r:.60}.")
        for param, values in (params or {}).items():
            yield f"{key}.{name}.{param}={_sweep(f'{key}.{name}.{param}', values)}"
    # A program's command is taken as typed, so it must come after the names.
    programs = [name for name in names if name.lower().startswith(EXEC)]
    yield f"{key}=" + ",".join([*(_quoted(name) for name in names if name not in programs), *programs])


def _enter(target: object, objects: dict[str, object]) -> str:
    """Gives an object a name that no other has, in any case of letters."""
    if not (callable(target) or hasattr(target, "choose") or hasattr(target, "choose_batch")):
        raise InputError(f"{target!r:.60} is no solver or measure. Give a name, a class or a function.")
    name = stem = live.name_of(target)
    taken = {other.lower() for other, known in objects.items() if known is not target}
    for number in range(2, len(taken) + 2):
        name = f"{stem}_{number}" if name.lower() in taken else name
    objects[name] = target
    return name


def _sweep(key: str, value: Any) -> str:
    if isinstance(value, os.PathLike) and not is_parameter(key):
        return os.fsdecode(value)
    values = _plain(value)
    if not isinstance(values, list) or (key == "click" and _is_cell(values)):
        values = [values]
    return ",".join(_item(key, item) for item in values)


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    is_sweep = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return list(map(_plain, value)) if is_sweep else value


def _item(key: str, value: Any) -> str:
    if key == "click" and isinstance(value, list) and _is_cell(value):
        return "r{}c{}".format(*value)
    if isinstance(value, list | Mapping):
        raise InputError(f"{key} takes a number, a text or a list of them, not {value!r:.60}.")
    if isinstance(value, str | os.PathLike):
        return _quoted(os.fsdecode(value))
    return "null" if value is None else str(value)


def _is_cell(values: list[Any]) -> bool:
    return len(values) == 2 and all(isinstance(each, Integral) for each in values)


def _quoted(text: str) -> str:
    """Only where the grammar would split the text, or read it as something else."""
    is_word = text.replace(":", "_").replace(".", "_").isidentifier() and text.isascii()
    if is_word and text.lower() not in ("true", "false", "null", "none", "nan", "inf"):
        return text
    return QuotedString(text, Quote.single).with_quotes()
