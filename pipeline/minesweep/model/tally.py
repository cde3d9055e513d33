"""What is kept of a point's trials: whole-number counts, which add up the same in any order."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from minesweep.base.ranges import Ranges
from minesweep.model.point import Point

Tally = dict[str, Any]  # each value is an int, or a list of ints (a histogram without trailing zeros)


def add_tallies(one: Tally, other: Tally) -> Tally:
    total = dict(one)
    for name, value in other.items():
        if isinstance(value, list):
            total[name] = [a + b for a, b in zip_longest(one.get(name, ()), value, fillvalue=0)]
        else:
            total[name] = one.get(name, 0) + value
    return total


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


@dataclass(slots=True)
class Totals:
    """The sum of a point's shards."""

    stored: Ranges = field(default_factory=Ranges)
    tally: Tally = field(default_factory=dict)
    cpu_seconds: float = 0.0
    trials_with_rows: int = 0
    first_error: TrialError | None = None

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
