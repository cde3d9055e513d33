"""Pooling runs and datasets into one run folder, as if one run had computed everything.

A trial's result depends only on its point (its settings) and its number. So pooling is a union, in which any
trial that two sources share must agree. The sources are read once, point by point. Memory holds one shard
(range of trials) of each source, and one bit for each game of the current point.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from more_itertools import peekable

from minesweep.base.errors import InputError
from minesweep.dataset.merge.rows import pool_rows
from minesweep.dataset.merge.totals import pool_totals
from minesweep.model.contest import Contest
from minesweep.model.crossing import joined
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.tally import Shard
from minesweep.runs.public.rules import public_command
from minesweep.runs.store import Store
from minesweep.runs.store.code_labels import settings_of
from minesweep.runs.store.compaction import FULL_BYTES
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.packs import Packed, ShardWithRows, in_order, pack
from minesweep.runs.store.writer import Writer

_PACK_BYTES = 8 * FULL_BYTES  # in memory, before compression
_RECORD_BYTES = 1000


def merge(sources: Sequence[Store], writer: Writer) -> list[str]:
    """Replace the contents of the writer's folder by the union of `sources`. Return notes for the user.

    Where sources hold the same results, the earlier source is used. So merging a second time changes nothing.
    """
    points, notes = _points(sources), list[str]()
    runs, requests = _history(sources, points)
    kinds = sorted({point.kind for point in points.values()})
    packs = (each for kind in kinds for each in _packs(kind, _pooled(kind, sources, points, notes)))
    credits = {at: names for source in reversed(sources) for at, names in source.credits.items()}
    writer.replace_all(runs, requests, packs, dict(sorted(credits.items())))
    return [*(note for source in sources for note in source.notes), *notes]


def _points(sources: Sequence[Store]) -> dict[str, Point]:
    """Map each point id to the copy that has the fewest withheld parameters."""
    points: dict[str, Point] = {}
    offered = [(source, point) for source in sources for point in source.points.values()]
    for source, point in sorted(
        offered, key=lambda each: each[1].params.count("<") if each[1].stored_id else -1
    ):
        chosen = points.setdefault(point.id, point)
        if (point.stored_id and not point.has_own_code) or settings_of(point) != settings_of(chosen):
            raise InputError(f"{source.name} is damaged: {point} does not have that id. Leave it out.")
    return points


def _history(sources: Sequence[Store], points: Mapping[str, Point]) -> tuple[list[RunRecord], list[Request]]:
    """Collect the sources' run records without repeats, and each point's request for the most trials."""
    runs: list[RunRecord] = []
    places: dict[object, int] = {}
    requests: dict[str, Request] = {}
    reach: dict[str, int] = {}
    contests: dict[str, Contest] = {}
    for folder in sources:
        renumbered = []
        for run in folder.runs:
            same = public_command(run.command), run.config_sha256, frozenset(run.versions.items())
            renumbered.append(place := places.setdefault(same, len(runs)))
            if place == len(runs):
                runs.append(replace(run))
            runs[place].from_environment = sorted({*runs[place].from_environment, *run.from_environment})
            runs[place].finished |= run.finished
        for at, request in folder.requests.items():
            totals = folder.totals[at]
            trials = max(totals.stored.stop, 0 if request.is_done(totals) else request.trials)
            if request.contest:
                contests.setdefault(at, request.contest)
            if trials > reach.get(at, -1):
                requests[at], reach[at] = (
                    replace(request, point=points[at], run=renumbered[request.run]),
                    trials,
                )
    for at, contest in contests.items():  # keep a contest even if another source has more games
        if not (requests[at].contest or requests[at].precision):
            requests[at] = replace(requests[at], contest=contest, floor=reach[at])
    for at, request in requests.items():  # keep every source's searches for crossings
        searches = (folder.requests[at].crossings for folder in sources if at in folder.requests)
        requests[at] = replace(request, crossings=joined(*searches))
    return runs, list(requests.values())


def _pooled(
    kind: str, sources: Sequence[Store], points: Mapping[str, Point], notes: list[str]
) -> Iterator[ShardWithRows]:
    """Yield one kind's merged shards, by point and trial.

    If a point has shards both with and without per-trial rows, the latter come after all other shards.
    """
    streams = {source.name: peekable(source.shards_with_rows(kind)) for source in sources}
    late: list[Shard] = []
    for point in sorted((point for point in points.values() if point.kind == kind), key=lambda at: at.id):
        has_rows = False
        for shard, rows in pool_point(point, streams, notes):
            has_rows |= rows is not None
            if has_rows and rows is None:
                late.append(shard)
            else:
                yield shard, rows
    for name, stream in streams.items():
        if stream:
            raise InputError(f"{name} is damaged: its shards are out of order. Leave it out.")
    yield from ((shard, None) for shard in late)


def pool_point(
    point: Point, streams: Mapping[str, "peekable[ShardWithRows]"], notes: list[str]
) -> Iterator[ShardWithRows]:
    """Consume one point's shards from the front of each stream, and yield their union.

    Shards with per-trial rows come first, then those with only totals. Raise `InputError` if two sources
    disagree about a trial.
    """
    rowless: dict[str, list[Shard]] = {name: [] for name in streams}
    offers = {name: _with_rows(point, stream, rowless[name]) for name, stream in streams.items()}
    kept = []
    for name, shard, rows in pool_rows(offers):
        kept.append((name, shard))
        yield shard, rows
    yield from ((shard, None) for shard in pool_totals(rowless, kept, notes))


def _with_rows(
    point: Point, stream: "peekable[ShardWithRows]", rowless: list[Shard]
) -> Iterator[ShardWithRows]:
    """Yield the point's shards that have rows, and append its other shards to `rowless`."""
    while stream and stream.peek()[0].point.id == point.id:
        shard, rows = next(stream)
        if shard.rows is None:
            rowless.append(replace(shard, point=point))
        else:
            yield replace(shard, point=point), rows


def _packs(kind: str, items: Iterable[ShardWithRows]) -> Iterator[Packed]:
    stream = peekable(items)

    def one_pack() -> Iterator[ShardWithRows]:
        size, last = 0, ("", 0)
        while stream and size < _PACK_BYTES and in_order(stream.peek()) > last:
            shard, rows = item = next(stream)
            size += _RECORD_BYTES + len(shard.won or b"") + (rows.nbytes if rows else 0)
            last = in_order(item)
            yield item

    while stream:
        yield pack(kind, one_pack())
