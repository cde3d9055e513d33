"""A search for the density at which a rate has a given value."""

from collections.abc import Iterable
from typing import NamedTuple

from minesweep.base.errors import InputError
from minesweep.model.axes import Axis, number


class Crossing(NamedTuple):
    rate: str  # `win_rate`, `no_guess_rate`, or a name that a measure returns
    level: float
    precision: float  # the half-width wanted, in density
    cap: int  # the most trials to play at each density


def joined(*groups: Iterable[Crossing]) -> tuple[Crossing, ...]:
    """Merge several collections of crossing searches into one sorted tuple without duplicates."""
    return tuple(sorted({crossing for group in groups for crossing in group}))


def _level(key: str, text: str) -> float:
    if (value := number(text)) is None or abs(float(value)) == float("inf"):
        raise InputError(f"{key}={text}: give the level to cross as a number, such as 0.5 or 50%.")
    return float(value)


CROSSING_AXES = {"crossing": Axis(_level), "crossing_of": Axis(lambda key, text: text)}
