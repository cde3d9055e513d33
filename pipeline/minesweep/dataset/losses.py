"""Finding the published results that would be lost if a new run or dataset replaced the published one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from more_itertools import consume, peekable

from minesweep.base.errors import InputError
from minesweep.base.wording import plural, printable
from minesweep.dataset.merge.pooling import pool_point
from minesweep.model.point import Point
from minesweep.model.tally import Totals
from minesweep.runs.store import Store
from minesweep.runs.store.packs import ShardWithRows
from minesweep.runs.store.relabelled import Relabelled

_WENT_OTHERWISE = ": its trials, which went otherwise in this run"


def losses(published: Store, new: Store) -> Iterator[str]:
    """Return one line for each published point that has results which `new` lacks or contradicts."""
    lost = {at: _loss(had, new.totals.get(at)) for at, had in published.totals.items()}
    for kind, is_own in {(point.kind, point.has_own_code) for point in published.points.values()}:
        kept = {
            at: point
            for at, point in published.points.items()
            if lost[at] is None and (point.kind, point.has_own_code) == (kind, is_own)
        }
        # The engine's own points are compared by their records, which spares fetching their rows.
        streams = {"old": _shards(published, kept, kind, is_own), "new": _shards(new, kept, kind, is_own)}
        lost |= dict.fromkeys(_disagreeing(kept, streams), _WENT_OTHERWISE)
    return (printable(f"{published.points[at]}{loss}") for at, loss in lost.items() if loss is not None)


def _shards(
    store: Store, points: Mapping[str, Point], kind: str, with_rows: bool
) -> "peekable[ShardWithRows]":
    view = Relabelled(store, points)
    if with_rows:
        return peekable(view.shards_with_rows(kind))
    return peekable((replace(shard, rows=None), None) for shard in view.shards(kind))


def _disagreeing(
    points: Mapping[str, Point], streams: Mapping[str, "peekable[ShardWithRows]"]
) -> Iterator[str]:
    """Yield the ids of the points that differ in a trial which both streams hold."""
    for point_id in sorted(points):
        try:
            consume(pool_point(points[point_id], streams, notes=[]))
        except InputError:
            yield point_id
            for stream in streams.values():
                while stream and stream.peek()[0].point.id == point_id:
                    next(stream)


def _loss(had: Totals, has: Totals | None) -> str | None:
    if has is None:
        return ""
    if gone := had.trials - (had.stored & has.stored).count:
        return f": {gone:,} of its {had.trials:,} trials"
    if has.trials_with_rows < had.trials_with_rows:
        return f": the rows of {plural(had.trials_with_rows - has.trials_with_rows, 'trial')}"
    counts = [(had.tally.get(name), has.tally.get(name)) for name in ("wins", "guesses")]
    if has.trials == had.trials and any(old != new for old, new in counts):
        return _WENT_OTHERWISE  # even the games of release 0.1.0, which pooling does not compare
    return None
