"""A view of a store that shows only some of its points, or shows them under other ids and columns."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from minesweep.kinds import KIND_OF
from minesweep.model.contest import Contest
from minesweep.model.point import GAMES_ID, Point
from minesweep.model.request import Request
from minesweep.model.tally import Shard, Totals
from minesweep.runs.store.packs import ShardWithRows, in_order
from minesweep.runs.store.reader import Store


class Relabelled(Store):
    """A view of `source`. `shown` maps the id of each point to keep to the point shown in its place."""

    def __init__(self, source: Store, shown: Mapping[str, Point]) -> None:
        super().__init__(source.name, source.files)
        self.manifest, self.faults, self.notes = source.manifest, source.faults, source.notes
        self.source, self.shown = source, {old: _following(point, shown) for old, point in shown.items()}
        self._old_ids = {point.id: old for old, point in shown.items()}
        self._is_unchanged = shown == source.points

    @cached_property
    def requests(self) -> dict[str, Request]:
        return self._relabelled_requests()

    def _relabelled_requests(self) -> dict[str, Request]:
        requests, shared_contest = {}, cache(Contest)
        for old, point in self.shown.items():
            if not (request := self.source.requests.get(old)):
                continue
            contest = request.contest
            if contest and all(member in self.shown for member in contest.members):
                members = sorted(self.shown[member].id for member in contest.members)
                request = replace(request, contest=shared_contest(contest.margin, tuple(members)))
            elif contest:  # without its rivals, it is simply asked for the games that it has
                request = replace(request, contest=None, trials=self.source.totals[old].stored.stop)
            requests[point.id] = replace(request, point=point)
        self.fill_contests(list(requests.values()))
        return requests

    @cached_property
    def _contents(self) -> tuple[dict[str, Point], dict[str, Totals]]:
        ordered = sorted(self.shown.items(), key=lambda item: item[1].order)
        totals = {point.id: self._relabel_totals(self.source.totals[old]) for old, point in ordered}
        return {point.id: point for _, point in ordered}, totals

    @cached_property
    def credits(self) -> dict[str, list[str]]:
        return {self.shown[old].id: names for old, names in self.source.credits.items() if old in self.shown}

    def shards(self, kind: str, point_id: str | None = None) -> Iterator[Shard]:
        def read(old: str | None) -> Iterator[ShardWithRows]:
            return ((shard, None) for shard in self.source.shards(kind, old))

        if point_id:
            return (shard for shard, _ in self._of_point(point_id, read))
        renamed = self._renamed(kind)
        # Records are small, so the ones that change places are sorted in memory.
        moved = self._relabel(item for item in (read(None) if renamed else ()) if item[0].point.id in renamed)
        staying = self._relabel(item for item in read(None) if item[0].point.id not in renamed)
        return (shard for shard, _ in heapq.merge(sorted(moved, key=in_order), staying, key=in_order))

    def shards_with_rows(self, kind: str, point_id: str | None = None) -> Iterator[ShardWithRows]:
        read = partial(self.source.shards_with_rows, kind)
        if point_id:
            return self._of_point(point_id, read)
        renamed = self._renamed(kind)
        moved = (item for old in sorted(renamed, key=lambda at: self.shown[at].id) for item in read(old))
        stays = any(point.kind == kind and old not in renamed for old, point in self.shown.items())
        staying = (item for item in (read(None) if stays else ()) if item[0].point.id not in renamed)
        return heapq.merge(self._relabel(moved), self._relabel(staying), key=in_order)

    def row_files(self, kind: str, point_id: str | None = None) -> list[Path]:
        raise TypeError("the files hold the source's labels: read `shards_with_rows`")

    @property
    def row_tables(self) -> list[str]:
        kinds = {self.points[at].kind for at, totals in self.totals.items() if totals.trials_with_rows}
        return [name for name in self.source.row_tables if KIND_OF[name].name in kinds]

    @cached_property
    def committed_summary(self) -> dict[str, Path] | None:
        return self.source.committed_summary if self._is_unchanged else None

    def _of_point(
        self, point_id: str, read: Callable[[str], Iterator[ShardWithRows]]
    ) -> Iterator[ShardWithRows]:
        return self._relabel(read(self._old_ids[point_id]) if point_id in self._old_ids else iter(()))

    def _renamed(self, kind: str) -> set[str]:
        return {old for old, point in self.shown.items() if point.kind == kind and point.id != old}

    def _relabel_totals(self, totals: Totals) -> Totals:
        return totals

    def _relabel(self, items: Iterator[ShardWithRows]) -> Iterator[ShardWithRows]:
        for shard, rows in items:
            if point := self.shown.get(shard.point.id):
                yield replace(shard, point=point), rows


def _following(point: Point, shown: Mapping[str, Point]) -> Point:
    """Update a review point's reference to its games, to the id that the games have in `shown`."""
    games = shown.get(point.columns.get(GAMES_ID, ""))
    return replace(point, columns={**point.columns, GAMES_ID: games.id}) if games else point
