"""What is kept of a point's trials: whole-number counts, which add up the same in any order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from more_itertools import rstrip
from numpy.typing import NDArray

from minesweep.base.ranges import Ranges
from minesweep.model.point import Point

# A value is an int, a list of ints (a histogram without trailing zeros), or None if it is unknown.
# It may also be a dict of such counts, for things that only some trials have; `min` and `max` are kept there.
Tally = dict[str, Any]


def add_tallies(one: Tally, other: Tally) -> Tally:
    """Add two tallies, entry by entry. An entry that either one lacks is None (unknown) in the sum.

    This keeps a sum over some trials from passing for the sum over all. Code that reads an entry which older
    releases did not store must therefore allow for None.
    """
    if not one:
        return other
    return {name: _add(one.get(name), other.get(name)) for name in one | other}


def _add(one: Any, other: Any, key: str = "") -> Any:
    if one is None or other is None:
        return None
    if isinstance(one, dict):
        return one | other | {name: _add(one[name], other[name], name) for name in one.keys() & other.keys()}
    if key in ("min", "max"):
        return min(one, other) if key == "min" else max(one, other)
    return [a + b for a, b in zip_longest(one, other, fillvalue=0)] if isinstance(one, list) else one + other


def subtract_tallies(whole: Tally, part: Tally) -> Tally:
    """Find the tally that, added to `part`, gives `whole`. A `min` or `max` stays that of the whole."""
    return {name: _subtract(count, part.get(name)) for name, count in whole.items()} if part else whole


def _subtract(whole: Any, part: Any, key: str = "") -> Any:
    if whole is None or part is None:
        return None
    if isinstance(whole, dict):
        return whole | {name: _subtract(whole[name], part[name], name) for name in whole.keys() & part.keys()}
    if isinstance(whole, list):
        counts = (a - b for a, b in zip_longest(whole, part, fillvalue=0))
        return list(rstrip(counts, lambda count: count == 0))
    return whole if key in ("min", "max") else whole - part


def column_sums(name: str, column: pa.ChunkedArray) -> Tally:
    """Sum a column and its squares, as `name` and `name_squared`. Both are unknown if a row is null."""
    if column.null_count:
        return {name: None, f"{name}_squared": None}
    values = column.to_numpy().astype("int64")
    return {name: int(values.sum()), f"{name}_squared": int(values @ values)}


class TrialError(NamedTuple):
    """What a user's solver did wrong, and in which trial."""

    trial: int
    message: str


@dataclass(frozen=True)
class Shard:
    """The stored record of trials `start` to `stop` of one point: about a second of work."""

    point: Point
    start: int
    stop: int
    tally: Tally
    cpu_seconds: float
    rows: int | None = None  # how many per-trial rows it has under trials/; None if they were not kept
    won: bytes | None = None  # a bit per game, lowest first, so that pairing needs no rows
    first_error: TrialError | None = None
    scores: bytes | None = None  # `won - luck` summed by block of trials, also for pairing: see `base.blocks`

    @property
    def wins(self) -> NDArray[np.uint8]:
        """Unpack `won` into a 0 or 1 for each game. Return an empty array if `won` was not stored."""
        return np.unpackbits(np.frombuffer(self.won or b"", np.uint8), bitorder="little")[
            : self.stop - self.start
        ]

    @property
    def known(self) -> int:
        """Count the tally entries, `won` and `scores` that are not None.

        A later release may store more of them for the same trials.
        """
        return sum(value is not None for value in (*self.tally.values(), self.won, self.scores))


@dataclass(slots=True)
class Totals:
    """The sum of a point's shards."""

    stored: Ranges = field(default_factory=Ranges)
    tally: Tally = field(default_factory=dict)
    cpu_seconds: float = 0.0
    trials_with_rows: int = 0
    first_error: TrialError | None = None

    @classmethod
    def of(cls, shards: Iterable[Shard]) -> Self:
        totals = cls()
        for shard in shards:
            totals.add(shard)
        return totals

    @property
    def trials(self) -> int:
        return self.stored.count

    @property
    def errors(self) -> int:
        return int(self.tally.get("errors", 0))

    def add(self, shard: Shard) -> None:
        self.stored.add(shard.start, shard.stop)
        self.tally = add_tallies(self.tally, shard.tally)
        self.cpu_seconds += shard.cpu_seconds
        if shard.rows is not None:
            self.trials_with_rows += shard.stop - shard.start
        self.first_error = min(filter(None, (self.first_error, shard.first_error)), default=None)
