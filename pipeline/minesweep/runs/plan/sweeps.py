"""From a setting as it is written to the values that it sweeps, by Hydra's grammar."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from math import ceil
from typing import Any, cast

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, QuotedString, RangeSweep
from hydra.errors import HydraException

from minesweep.base.errors import InputError

MOST_POINTS = 100_000

Setting = str | list["Setting"] | None

_GRAMMAR = re.compile(r"""[,()\[\]{}'"]""")
_PROGRAM = re.compile(r"(?:^|,)\s*exec:", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})*,0\d\d(,\d{3})*")


def split(key: str, setting: Setting) -> list[str]:
    """The values of an axis as text, for the axis to read."""
    if not isinstance(setting, str):
        return [text for item in _items(key, setting) for text in split(key, item)]
    if key == "solver" and _PROGRAM.search(setting):
        # A command is taken as typed, commas and all, up to the next program.
        names, *commands = _PROGRAM.split(setting)
        return (split(key, names) if names else []) + [f"exec:{command.strip()}" for command in commands]
    text = setting.strip().replace("×", "x")
    if _THOUSANDS.fullmatch(text):
        raise InputError(
            f"{key}={text}: a comma makes a sweep. For one number write {text.replace(',', '')}."
        )
    if key == "click" and re.fullmatch(r"[(\[]?\d+ *, *\d+[)\]]?", text):
        return [text]  # not a sweep but a cell, misspelt: the axis says how to write it
    if text and not _GRAMMAR.search(text):
        return [text]
    # The grammar would make 10.0 of 10.000, which an axis of whole numbers must get to refuse.
    kept = text if "(" in text else re.sub(r"(?<![^\s,[])\d+\.000(?![^\s,\]])", r"'\g<0>'", text)
    return [str(value) for value in _sweep(key, kept)]


def split_typed(key: str, setting: Setting) -> list[Any]:
    """The values of a solver's parameter: numbers, truth values and text, as the grammar types them."""
    if not isinstance(setting, str):
        return [value for item in _items(key, setting) for value in split_typed(key, item)]
    try:
        return list(_sweep(key, setting.strip()))
    except InputError:
        if _GRAMMAR.search(setting) or not setting.strip():
            raise
        return [setting]  # plain text with a character that the grammar lacks, such as an accent


def split_mapping(key: str, text: str) -> list[tuple[str, str]]:
    """The pairs of `{seed:'1,2',trials:5}`, each value as text."""
    try:
        pairs = cast(dict[str, Any], _parser().parse_override(f"key={text}").value())
    except HydraException:
        raise InputError(f"{key}={text} is not a mapping. Write {key}.KEY=VALUES for each key.") from None
    return [(name, str(value)) for name, value in pairs.items()]


def _items(key: str, setting: list[Setting] | None) -> list[Setting]:
    if not setting:
        raise InputError(f"{key} has an empty list or item. Give it at least one value.")
    return setting


@lru_cache(maxsize=256)
def _sweep(key: str, text: str) -> tuple[Any, ...]:
    if not text:
        raise InputError(f"{key}= has no value. Give one, or leave the key out.")
    spelled = text
    if text.lower().startswith("range"):
        spelled = re.sub(r"(\d*\.?\d+)%", lambda share: f"{Decimal(share[1]) / 100:f}", text.lower())
    try:
        value = _parser().parse_override(f"key={spelled}")._value
    except HydraException:
        raise InputError(
            f"{key}={text} is not a value or a sweep. Write one value, a,b,c or range(start,stop,step)."
        ) from None
    if isinstance(value, RangeSweep):
        return _range(key, text, value)
    items = value.list if isinstance(value, ChoiceSweep) else value if isinstance(value, list) else [value]
    values = tuple(item.text if isinstance(item, QuotedString) else item for item in items)
    if not values or not all(item is None or isinstance(item, str | int | float) for item in values):
        raise InputError(f"{key}={text} is not a list of values. Write a,b,c or range(start,stop,step).")
    return values


def _range(key: str, text: str, sweep: RangeSweep) -> tuple[int | float, ...]:
    """In decimal: Hydra's own floats drift, and can take in the end."""
    bounds = [Decimal(str(bound)) for bound in (sweep.start, sweep.stop, sweep.step)]
    start, stop, step = bounds
    count = ceil((stop - start) / step) if step and all(bound.is_finite() for bound in bounds) else 0
    if count <= 0:
        raise InputError(
            f"{key}={text} is an empty range. It runs from start to just before stop: range(start,stop,step)."
        )
    if count > MOST_POINTS:
        raise InputError(f"{key}={text} has {count:,} values; a run takes {MOST_POINTS:,} points. Narrow it.")
    kind = int if isinstance(sweep.start, int) and isinstance(sweep.step, int) else float
    return tuple(kind(start + index * step) for index in range(count))


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()
