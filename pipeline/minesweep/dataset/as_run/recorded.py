"""A dataset's `records/`: its run folder without the rows, which are under `data/` already.

The tables alone would not do. They lack the counts behind a summary whose rows were not kept, the bit a game
that pairs solvers, and what was asked of each point.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from minesweep.base.files import write_atomically
from minesweep.dataset.as_run.rows import Rows
from minesweep.dataset.contents import public_point
from minesweep.dataset.history import public_runs
from minesweep.dataset.index import RECORDS
from minesweep.dataset.privacy import scrub, secrets_in
from minesweep.dataset.sources import Dataset
from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep.model.tally import Shard
from minesweep.runs.store import RunFolder
from minesweep.runs.store.manifest import MANIFEST, Content, Manifest, Pack, StoredFile
from minesweep.runs.store.packs import ShardWithRows, pack
from minesweep.runs.store.requests import encode_requests


def write_records(folder: RunFolder, target: Path) -> None:
    root = target / RECORDS
    points = {point_id: public_point(point) for point_id, point in folder.points.items()}
    secrets = secrets_in(folder.points.values())

    def store(place: str, content: Content) -> StoredFile:
        stored = StoredFile.of(place, content)
        with write_atomically(root / stored.path) as file:
            file.write(content.data)
        return stored

    packs = []
    for kind in sorted({each.kind for each in folder.manifest.packs}):
        shards = ((_public(shard, points[shard.point.id], secrets), None) for shard in folder.shards(kind))
        packs.append(Pack(kind, store(f"shards/{kind}", pack(kind, shards).shards), None))
    requests = encode_requests(replace(each, point=points[at]) for at, each in folder.requests.items())
    Manifest(public_runs(folder), store("requests", Content.of(requests)), packs).write(root)


def _public(shard: Shard, point: Point, secrets: Collection[str]) -> Shard:
    error = shard.first_error and shard.first_error._replace(
        message=scrub(shard.first_error.message, secrets)
    )
    return replace(shard, point=point, first_error=error)


class RecordedRun(RunFolder):
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        for path in dataset.index.checksums:
            if path.startswith((f"{RECORDS}/shards/", f"{RECORDS}/requests/")):
                dataset.sound_file(path)  # from the hub, they come to lie together as they do there
        super().__init__(dataset.sound_file(f"{RECORDS}/{MANIFEST}").parent)

    def shards_with_rows(self, kind: str) -> Iterator[ShardWithRows]:
        published = Rows(self._dataset, KINDS[kind])
        for shard in self.shards(kind):
            rows = published.take(shard.point.id, shard.stop) if shard.rows else None
            if rows is not None and len(rows) != shard.rows:
                raise self._dataset.damaged(
                    f"{shard.point} has {len(rows):,} rows for trials {shard.start} to {shard.stop - 1}, "
                    f"not {shard.rows:,}"
                )
            yield shard, rows
        if stray := published.upcoming:
            raise self._dataset.damaged(f"no record has trial {stray[1]} of point {stray[0]}")

    def row_files(self, kind: str, point_id: str) -> list[Path]:
        return self._dataset.row_files(KINDS[kind], point_id)
