"""Making shards without running anything: from rows, or as the difference of two totals."""

from itertools import zip_longest
from typing import Any

from minesweep.model.kind import Computed
from minesweep.model.point import Point
from minesweep.model.tally import Shard, Tally, add_tallies


def shard_of(point: Point, start: int, stop: int, computed: Computed, cpu_seconds: float) -> Shard:
    tally, rows, won, first_error, scores = computed
    return Shard(
        point, start, stop, tally, cpu_seconds, None if rows is None else len(rows), won, first_error, scores
    )


def known(shard: Shard) -> int:
    """How much it holds of each trial. A later release stores more."""
    return sum(value is not None for value in (*shard.tally.values(), shard.won, shard.scores))


def subtract_tallies(whole: Tally, part: Tally) -> Tally | None:
    """The tally of the trials that `whole` has beyond `part`. None if some count does not simply add."""
    if not part:
        return whole
    rest: Tally = _subtract(whole, part)
    again = add_tallies(part, rest)
    return rest if all(again[name] in (None, count) for name, count in whole.items()) else None


def _subtract(whole: Any, part: Any) -> Any:
    if whole is None or part is None:
        return None
    if isinstance(whole, dict):
        return {name: _subtract(value, part.get(name)) for name, value in whole.items()}
    if isinstance(whole, list):
        counts = [all_ - some for all_, some in zip_longest(whole, part, fillvalue=0)]
        while counts and not counts[-1]:
            counts.pop()
        return counts
    return whole - part
