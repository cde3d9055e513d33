"""Making and weighing shards, without running anything."""

from minesweep.model.kind import Computed
from minesweep.model.point import Point
from minesweep.model.tally import Shard


def shard_of(point: Point, start: int, stop: int, computed: Computed, cpu_seconds: float) -> Shard:
    tally, rows, won, first_error, scores = computed
    return Shard(
        point, start, stop, tally, cpu_seconds, None if rows is None else len(rows), won, first_error, scores
    )


def known(shard: Shard) -> int:
    """How much it holds of each trial. A later release stores more."""
    return sum(value is not None for value in (*shard.tally.values(), shard.won, shard.scores))
