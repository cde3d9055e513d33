"""Reading a run folder. Nothing here changes a file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import unknown
from minesweep.base.wording import plural
from minesweep.kinds import kind_named
from minesweep.model.contest import Contest
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.tally import Shard, Totals
from minesweep.runs.store.manifest import Manifest, Pack, StoredFile
from minesweep.runs.store.packs import ShardWithRows, unpack
from minesweep.runs.store.requests import read_requests

SUMMARY = "summary"


class RunFolder:
    """The folder as its manifest stood on opening. Shards in a damaged file count as not stored."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest = Manifest.read(self.path)
        for pack in self.manifest.packs:
            kind_named(pack.kind)

    @cached_property
    def faults(self) -> dict[StoredFile, str]:
        return {file: fault for file in self.manifest.files if (fault := file.fault(self.path))}

    @property
    def damage(self) -> list[str]:
        return list(self.faults.values())

    def sound_packs(self, kind: str | None = None) -> list[Pack]:
        packs = (pack for pack in self.manifest.packs if kind in (None, pack.kind))
        return [pack for pack in packs if not any(file in self.faults for file in pack.files)]

    @cached_property
    def requests(self) -> dict[str, Request]:
        file = self.manifest.requests
        if file is None or file in self.faults:
            return {}
        requests = read_requests(file.locate(self.path))
        self.fill_contests(requests)
        return {request.point.id: request for request in requests}

    def fill_contests(self, requests: Sequence[Request]) -> None:
        """Gives the requests' contests all that is stored of their members."""
        contests = {request.contest: request.point.kind for request in requests if request.contest}
        by_member = defaultdict(list)
        for contest in contests:
            contest.clear()
            for member in contest.members:
                by_member[member].append(contest)
        for kind in set(contests.values()):
            for shard in self.shards(kind):
                for contest in by_member.get(shard.point.id, ()):
                    contest.add(shard)

    def contest_of(self, a: str, b: str) -> Contest | None:
        asked = sorted((self.requests[at] for at in (a, b) if at in self.requests), key=lambda at: -at.run)
        return next((at.contest for at in asked if at.contest and {a, b} <= set(at.contest.members)), None)

    @property
    def points(self) -> dict[str, Point]:
        """Every point that was asked for or has results, in the order of the summary tables."""
        return self._contents[0]

    @property
    def totals(self) -> dict[str, Totals]:
        return self._contents[1]

    @cached_property
    def _contents(self) -> tuple[dict[str, Point], dict[str, Totals]]:
        points = {point_id: request.point for point_id, request in self.requests.items()}
        totals = {point_id: Totals() for point_id in points}
        for pack in self.sound_packs():
            for shard, _ in unpack(pack.kind, [(pack.shards.locate(self.path), None)]):
                points.setdefault(shard.point.id, shard.point)
                totals.setdefault(shard.point.id, Totals()).add(shard)
        ordered = sorted(points.values(), key=lambda point: point.order)
        return {point.id: point for point in ordered}, {point.id: totals[point.id] for point in ordered}

    @property
    def commands(self) -> list[str]:
        """The commands that rebuild the folder, in order."""
        standing = {request.run for request in self.requests.values()}
        runs = (run for index, run in enumerate(self.manifest.runs) if run.finished or index in standing)
        return list(dict.fromkeys(run.command for run in runs))

    @property
    def unfinished(self) -> str | None:
        """None if every point has the trials that were asked for; otherwise what to do about it."""
        short = [each for each in self.requests.values() if not each.is_done(self.totals[each.point.id])]
        if not short:
            return None if self.manifest.runs else f"{self.path} holds no results yet. Run an experiment."
        commands = dict.fromkeys(self.manifest.runs[run].command for run in sorted({s.run for s in short}))
        return (
            f"{self.path} is unfinished: {len(short):,} of its {len(self.points):,} points lack trials. "
            f"Finish it with this folder as out=, and: {'; '.join(commands)}"
        )

    @property
    def caveat(self) -> str | None:
        """What a reader must know of exhaustive counts that stopped part of the way, if there are any."""
        cut = sum(kind_named(at.kind).is_cut_short(at, self.totals[at.id]) for at in self.points.values())
        if not cut:
            return None
        return (
            f"trials=all is unfinished in {plural(cut, 'point')}. Layouts are dealt in order, so the figures "
            "so far are no estimate of the true ones, and may be far off."
        )

    def results(self, kind: str) -> Iterator[tuple[Point, Totals]]:
        """The points that have trials, or need none."""
        for point_id, point in self.points.items():
            totals, request = self.totals[point_id], self.requests.get(point_id)
            if point.kind == kind and (totals.trials or (request and request.trials == 0)):
                yield point, totals

    def shards(self, kind: str) -> Iterator[Shard]:
        """By point id, then trial."""
        sources = ((pack.shards.locate(self.path), None) for pack in self.sound_packs(kind))
        return (shard for shard, _ in unpack(kind, sources))

    def shards_with_rows(self, kind: str) -> Iterator[ShardWithRows]:
        """By point id, then trial. The rows have the kind's `trial_schema`."""
        packs, root = self.sound_packs(kind), self.path
        return unpack(kind, [(p.shards.locate(root), p.rows.locate(root) if p.rows else None) for p in packs])

    def row_files(self, kind: str, point_id: str) -> list[Path]:
        """Those that may hold rows of the point."""
        return [pack.rows.locate(self.path) for pack in self.sound_packs(kind) if pack.rows]

    @property
    def summary_names(self) -> list[str]:
        return sorted(path.stem for path in (self.path / SUMMARY).glob("[!.]*.parquet"))

    def summary(self, name: str) -> pa.Table:
        if name not in self.summary_names:
            raise unknown("table", name, self.summary_names)
        with pq.ParquetFile(self.path.absolute() / SUMMARY / f"{name}.parquet") as file:
            return file.read()
