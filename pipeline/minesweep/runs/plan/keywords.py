"""Converting the keyword arguments of `minesweep.run` to `Overrides`, the parsed form of a command line."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import CODE_KEYS
from minesweep.players.own import live
from minesweep.runs.plan.overrides import Overrides, canonical_key, is_parameter

_OPTIONS = {"config_dir": "--config-dir", "config_name": "--config-name"}


def with_keywords(arguments: Iterable[str], keywords: Mapping[str, Any]) -> Overrides:
    """Combine command-line arguments and Python keywords into one `Overrides`.

    A string keyword is parsed like `key=value` on the command line. Other values stay Python objects.
    """
    written, values = list(arguments), dict[str, Any]()
    for key, value in ((canonical_key(key), value) for key, value in keywords.items()):
        if key in _OPTIONS:
            written += [] if value is None else [_OPTIONS[key], os.fspath(value)]
        elif isinstance(value, str):
            written.append(f"{key}={value}")
        elif is_parameter(key):
            values[key] = _plain(value)
        elif key in CODE_KEYS and value is not None:
            values[key] = _enter_code(key, value, values)
        else:
            values[key] = _axis_value(key, _plain(value))
    typed = Overrides.parse(written)
    kept = {key: text for key, text in typed.values.items() if key not in values}
    return replace(typed, values=kept, keywords=values)


def _enter_code(key: str, value: Any, values: dict[str, Any]) -> list[str]:
    """Add the classes and parameters of solvers or measures to `values`, and return their names."""
    if not isinstance(value, Mapping | list | tuple):
        value = [value]
    names: list[str] = []
    for target, params in value.items() if isinstance(value, Mapping) else ((each, None) for each in value):
        names.append(name := target if isinstance(target, str) else _enter_object(key, target, values))
        if not isinstance(params, Mapping | None):
            raise InputError(f"{key}: give the parameters of {name} as a dict, not as {params!r:.60}.")
        values |= {f"{key}.{name}.{param}": _plain(each) for param, each in (params or {}).items()}
    return names


def _enter_object(key: str, target: object, values: dict[str, Any]) -> str:
    """Store a solver or measure object in `values` as `KEY.NAME._target_`, and return the NAME.

    The name is the object's own, with a number added if another object has it, ignoring letter case.
    """
    if not (callable(target) or hasattr(target, "choose") or hasattr(target, "choose_batch")):
        raise InputError(f"{target!r:.60} is no solver or measure. Give a name, a class or a function.")
    name = stem = live.name_of(target)
    taken = {other.lower() for other, known in values.items() if known is not target}
    for number in range(2, len(taken) + 2):
        name = f"{stem}_{number}" if f"{key}.{name}._target_".lower() in taken else name
    values[f"{key}.{name}._target_"] = target
    return name


def _plain(value: Any) -> Any:
    """Turn arrays, tuples and ranges into lists, and paths into text."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    return os.fsdecode(value) if isinstance(value, os.PathLike) else value


def _axis_value(key: str, value: Any, is_item: bool = False) -> Any:
    if key == "click" and isinstance(value, list) and [type(each) for each in value] == [int, int]:
        return "r{}c{}".format(*value)
    if is_item and isinstance(value, list):
        raise InputError(f"{key} takes a number, a text or a list of them, not {value!r:.60}.")
    return [_axis_value(key, item, True) for item in value] if isinstance(value, list) else value
