"""Parsing a setting such as `a,b,c` or `range(1,9)` into the list of values to run, by Hydra's grammar.

Such a list is a sweep. An axis is a key that can be swept, such as `board`.
"""

import re
from decimal import Decimal
from math import ceil
from typing import Any

from minesweep.base.errors import InputError
from minesweep.runs.plan.yaml_files import map_leaves

MOST_POINTS = 100_000

_GRAMMAR = re.compile(r"""[()\[\]{}'"\\]""")
_PROGRAM = re.compile(r"(?:^|,)\s*exec:", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(, ?\d{3})+")
_LIMITS = ("trials", "exhaustive_limit")  # two values of these make one point, so 2,500 is no sweep


def split(key: str, setting: Any) -> list[str]:
    """List the values in an axis's setting, each as text that the axis itself will parse and check."""
    if setting is None or setting == []:
        raise InputError(f"{key} has an empty list or item. Give it at least one value.")
    if isinstance(setting, dict):
        raise InputError(f"{key} must be a value or a list of values. Put quotes around text with a colon.")
    if isinstance(setting, list):
        return [text for item in setting for text in split(key, item)]
    if not isinstance(setting, str):
        return [str(setting).removesuffix(".0")]
    if key == "solver" and _PROGRAM.search(setting):
        # A command is taken as typed, commas and all, up to the next program.
        names, *commands = _PROGRAM.split(setting)
        return (split(key, names) if names else []) + [f"exec:{command.strip()}" for command in commands]
    text = setting.strip().replace("×", "x")
    _refuse_thousands(key, text)
    if key == "click" and re.fullmatch(r"[(\[]?\d+ *, *\d+[)\]]?", text):
        return [text]  # not a sweep but a cell, misspelt: the axis says how to write it
    items = [item.strip() for item in re.sub(r"^\[(.*)\]$", r"\1", text).split(",")]
    if all(item and not _GRAMMAR.search(item) for item in items):
        return items  # as written: the grammar would make 10.0 of 10.000, which an axis must get to refuse
    values = parse(key, text)
    values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not values or any(isinstance(value, list | dict) for value in values):
        raise InputError(f"{key}={text} is not a list of values. Write a,b,c or range(start,stop,step).")
    return [str(value) for value in values]


def parse(key: str, text: str) -> list[Any]:
    """Parse the text after `KEY=` into a list of typed values, as Hydra does. `[a,b]` is one value."""
    from hydra.core.override_parser import overrides_parser, types  # Hydra is slow to import
    from hydra.errors import HydraException

    spelled = text = str(text).strip()
    if not text:
        raise InputError(f"{key}= has no value. Give one, or leave the key out.")
    _refuse_thousands(key, text)
    if is_range(text):
        spelled = re.sub(r"(\d*\.?\d+)%", lambda share: f"{Decimal(share[1]) / 100:f}", text.lower())
    try:
        value = overrides_parser.OverridesParser.create().parse_override(f"key={spelled}")._value
    except (HydraException, RecursionError):
        if ("," not in text and not _GRAMMAR.search(text)) or re.fullmatch(r"\$\{.*\}", text):
            return [text]  # the grammar lacks accents, and one interpolation inside another
        value = NotImplemented
    if isinstance(value, types.RangeSweep):
        return _range(key, text, value.start or 0, value.stop or 0, value.step)
    values = value.list if isinstance(value, types.ChoiceSweep) else [value]
    values = map_leaves(values, lambda leaf: leaf.text if isinstance(leaf, types.QuotedString) else leaf)
    if not all(isinstance(each, str | int | float | list | dict | None) for each in values):
        raise InputError(
            f"{key}={text} is not a value or a sweep. Write one value, a,b,c or range(start,stop,step), "
            "and put text in quotes."
        )
    return list(values)


def is_range(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"range\(.*\)", value.strip(), re.IGNORECASE))


def check_size(points: int) -> None:
    if points > MOST_POINTS:
        raise InputError(
            f"the sweep has {points:,} points; a run takes {MOST_POINTS:,}. Sweep fewer values (click=all is "
            "a point per cell), or split it into runs with the same out=."
        )


def _refuse_thousands(key: str, text: str) -> None:
    if _THOUSANDS.fullmatch(text) and (key in _LIMITS or re.search(", ?0", text)):
        digits = re.sub("[, ]", "", text)
        raise InputError(f"{key}={text}: a comma makes a sweep. For one number write {digits}.")


def _range(key: str, text: str, *given: float) -> list[int | float]:
    """List the values of a range, in decimal arithmetic: Hydra's floats drift, and can include `stop`."""
    start, stop, step = bounds = [Decimal(str(bound)) for bound in given]
    count = ceil((stop - start) / step) if step and all(bound.is_finite() for bound in bounds) else 0
    if count <= 0:
        raise InputError(f"{key}={text} is an empty range: range(start,stop,step) ends just before stop.")
    if count > MOST_POINTS:
        raise InputError(f"{key}={text} has {count:,} values; a run takes {MOST_POINTS:,} points. Narrow it.")
    kind = int if isinstance(given[0], int) and isinstance(given[2], int) else float
    return [kind(start + index * step) for index in range(count)]
