"""Reading the results in a run folder or a dataset. Nothing here changes a stored file.

Both have a manifest, requests and shard records, which a dataset keeps under `records/`. A shard is the
result of a range of one point's trials. A run folder keeps per-trial rows beside each pack (file of shards)
and summaries in `summary/`. A dataset keeps both under `data/`, by table and split, and is called sealed
because its index, `Store.seal`, has a checksum of every file.

A run can compute trials again, so the shards in a damaged file count as not stored. A dataset cannot, so
reading a damaged file raises `DamageError`.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import DamageError, unknown
from minesweep.base.files import checksum
from minesweep.base.wording import plural
from minesweep.kinds import KIND_OF, KINDS, SUMMARIES, kind_named
from minesweep.kinds.games.comparisons import COMPARISONS
from minesweep.kinds.review.kind import Review, linked
from minesweep.kinds.review.tables import GUESS_COSTS, MISTAKES, REGRET
from minesweep.model.contest import Contest
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import conform, named_points
from minesweep.model.tally import Shard, Totals
from minesweep.runs.store.card_text import card_fits, card_of
from minesweep.runs.store.code_labels import code_of
from minesweep.runs.store.files import Files, Folder
from minesweep.runs.store.index import CARD, FORMAT, INDEX, RECORDS, Index, Split
from minesweep.runs.store.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    SUMMARY,
    Manifest,
    Pack,
    RunRecord,
    StoredFile,
)
from minesweep.runs.store.packs import ShardWithRows, unpack
from minesweep.runs.store.requests import read_requests
from minesweep.runs.store.rows import Rows
from minesweep.runs.store.summary import summaries, write_tables


class Store:
    """A run folder as its manifest stood on opening, or a dataset. Files are read and hashed on first use.

    `files` are those of a dataset that is not in a folder. `name` is what messages call the store.
    """

    def __init__(self, name: str | os.PathLike[str], files: Files | None = None) -> None:
        self.name, self.path = os.fspath(name), Path(name)
        self.files = files or Folder(self.path)
        self.seal = Index.read(self.files.fetch(INDEX)) if self.files.has(INDEX) else None
        self.notes: list[str] = []  # about what could not be converted from an older format
        self._accepted: set[str] = set()  # a dataset's files that need no further check
        if not self.seal:
            self.manifest  # noqa: B018

    @cached_property
    def manifest(self) -> Manifest:
        manifest = Manifest.read(self.sealed_file(f"{RECORDS}/{MANIFEST}").parent if self.seal else self.path)
        for pack in manifest.packs:
            kind_named(pack.kind)
        return manifest

    @cached_property
    def runs(self) -> list[RunRecord]:
        return self.manifest.runs

    @cached_property
    def credits(self) -> dict[str, list[str]]:
        """Map point ids to the names of the people who submitted those points in pull requests."""
        return self.manifest.credits

    @property
    def migrated(self) -> bool:
        """Tell whether the store, or any of its tables, is in an older format."""
        is_old = self.seal.format < FORMAT if self.seal else self.manifest.format_version < FORMAT_VERSION
        return is_old or bool(self.outdated)

    @property
    def outdated(self) -> set[str]:
        """Name the stored review tables that have release 0.3.0's layout, and so must be recomputed.

        Their `point_id` is the review's own id, where today's is the id of the reviewed games.
        """
        stored = self.seal.tables if self.seal else self.manifest.summary or {}
        is_old = REGRET.name in stored and MISTAKES.name not in stored
        return {table.name for table in (*Review.summaries, GUESS_COSTS) if is_old}

    def beside(self, purpose: str) -> Path:
        """Return the folder for output made from this store: inside a run folder, or under outputs/."""
        return Path("outputs", f"{self.path.resolve().name}-{purpose}") if self.seal else self.path / purpose

    # Files and their checksums

    @cached_property
    def faults(self) -> dict[StoredFile, str]:
        """Map each missing or corrupt file of a run folder to a description. Empty for a dataset."""
        files = [] if self.seal else self.manifest.files
        return {file: fault for file in files if (fault := file.fault(self.path))}

    @property
    def damage(self) -> list[str]:
        return list(self.faults.values())

    def refuse_damage(self) -> None:
        if self.damage:
            raise DamageError(
                f"{self.name} is damaged: {self.damage[0]}. Repeat the command that made it, to compute "
                "those trials again."
            )

    def sound_packs(self, kind: str | None = None) -> list[Pack]:
        packs = (pack for pack in self.manifest.packs if kind in (None, pack.kind))
        return [pack for pack in packs if not any(file in self.faults for file in pack.files)]

    def fault(self, path: str, sha256: str | None) -> str | None:
        if sha256 is None or not self.files.has(path):
            return f"{path} is missing"
        fits = (
            card_fits(card_of(self.files), sha256)
            if path == CARD
            else checksum(self.files.fetch(path)) == sha256
        )
        return None if fits else f"{path} fails its checksum"

    def sealed_file(self, path: str) -> Path:
        """Fetch a dataset's file to this machine, and raise if it fails its checksum."""
        assert self.seal
        if path not in self._accepted and (fault := self.fault(path, self.seal.checksums.get(path))):
            raise DamageError(f"{self.name} is damaged: {fault}. Fetch or publish it again.")
        self._accepted.add(path)
        return self.files.fetch(path)

    def ignore_checksums(self) -> None:
        """Stop checking checksums, so that every file that exists is read, damaged or not."""
        if self.seal:
            self._accepted = set(filter(self.files.has, self.seal.checksums))
        else:
            self.faults = {file: why for file, why in self.faults.items() if not self._locate(file).exists()}

    def _locate(self, file: StoredFile) -> Path:
        return self.sealed_file(f"{RECORDS}/{file.path}") if self.seal else file.locate(self.path)

    # What was asked, and how much of it is there

    @cached_property
    def requests(self) -> dict[str, Request]:
        file = self.manifest.requests
        if file is None or file in self.faults:
            return {}
        requests = read_requests(self._locate(file))
        self.fill_contests(requests)
        return {request.point.id: request for request in requests}

    def fill_contests(self, requests: Sequence[Request]) -> None:
        """Reset each contest (comparison of solvers) in `requests` to its members' stored scores."""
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

    def asked_density(self, point: Point) -> float | None:
        return self.requests[point.id].density if point.id in self.requests else None

    def contest_of(self, a: str, b: str) -> Contest | None:
        asked = sorted((self.requests[at] for at in (a, b) if at in self.requests), key=lambda at: -at.run)
        return next((at.contest for at in asked if at.contest and {a, b} <= set(at.contest.members)), None)

    @property
    def points(self) -> dict[str, Point]:
        """Map ids to the points that were requested or have results, in the summary tables' order."""
        return self._contents[0]

    @property
    def totals(self) -> dict[str, Totals]:
        return self._contents[1]

    @cached_property
    def _contents(self) -> tuple[dict[str, Point], dict[str, Totals]]:
        points = {point_id: request.point for point_id, request in self.requests.items()}
        totals = {point_id: Totals() for point_id in points}
        for kind in KINDS:
            for shard in self.shards(kind):
                points.setdefault(shard.point.id, shard.point)
                totals.setdefault(shard.point.id, Totals()).add(shard)
        ordered = sorted(
            (linked(point, points.values()) for point in points.values()), key=lambda point: point.order
        )
        return {point.id: point for point in ordered}, {point.id: totals[point.id] for point in ordered}

    @property
    def commands(self) -> list[str]:
        """List the commands that would rebuild these results, in order."""
        standing = {request.run for request in self.requests.values()}
        runs = (run for index, run in enumerate(self.runs) if run.finished or index in standing)
        return list(dict.fromkeys(run.command for run in runs))

    @property
    def unfinished(self) -> str | None:
        """Return a message on how to finish the run, or None if no requested trials are missing."""
        short = [each for each in self.requests.values() if not each.is_done(self.totals[each.point.id])]
        if not short:
            return None if self.runs else f"{self.name} holds no results yet. Run an experiment."
        commands = dict.fromkeys(self.runs[run].command for run in sorted({s.run for s in short}))
        return (
            f"{self.name} is unfinished: {len(short):,} of its {len(self.points):,} points lack trials. "
            f"Finish it with this folder as out=, and: {'; '.join(commands)}"
        )

    @property
    def abandoned(self) -> list[Point]:
        """List the points of users' code that are no longer requested and have another stored version."""
        versions = defaultdict(set)
        for point in self.points.values():
            if point.has_own_code:
                versions[code_of(point).name].add(code_of(point).version)
        unasked = (at for at in self.points.values() if at.has_own_code and at.id not in self.requests)
        return [point for point in unasked if self.requests and len(versions[code_of(point).name]) > 1]

    @property
    def caveat(self) -> str | None:
        """Return a warning if any `trials=all` point stopped before its last layout, or else None."""
        cut = sum(kind_named(at.kind).is_cut_short(at, self.totals[at.id]) for at in self.points.values())
        if not cut:
            return None
        return (
            f"trials=all is unfinished in {plural(cut, 'point')}, which have no rates yet: layouts are dealt "
            "in order, so those so far are no sample of the rest."
        )

    def results(self, kind: str) -> Iterator[tuple[Point, Totals]]:
        """Yield the points of a kind that have trials or need none, each with its totals."""
        for point_id, point in self.points.items():
            totals, request = self.totals[point_id], self.requests.get(point_id)
            if point.kind == kind and (totals.trials or (request and request.trials == 0)):
                yield point, totals

    # Shards and rows

    def shards(self, kind: str, point_id: str | None = None) -> Iterator[Shard]:
        """Yield a kind's shards by point id and trial. Given a `point_id`, yield only that point's."""
        sources = ((self._locate(pack.shards), None) for pack in self.sound_packs(kind))
        return (shard for shard, _ in unpack(kind, sources, point_id))

    def shards_with_rows(self, kind: str, point_id: str | None = None) -> Iterator[ShardWithRows]:
        """Yield the same shards as `shards`, each with its per-trial rows (`trial_schema`) or None."""
        if self.seal:
            rows = self.sealed_rows(kind, point_id)
            return ((shard, rows.of(shard)) for shard in self.shards(kind, point_id))
        packs = self.sound_packs(kind)
        return unpack(
            kind, [(self._locate(p.shards), p.rows and self._locate(p.rows)) for p in packs], point_id
        )

    def sealed_rows(self, kind: str, point_id: str | None = None) -> Rows:
        streams = (map(self.sealed_file, split.files_of(point_id)) for split in self._row_splits(kind))
        return Rows(kind, streams, point_id)

    def row_files(self, kind: str, point_id: str | None = None) -> list[Path]:
        """List the Parquet files of a kind's per-trial rows, including the columns of their points.

        With `point_id`, a dataset leaves out the files that cannot hold that point.
        """
        if self.seal:
            return [
                self.sealed_file(at) for split in self._row_splits(kind) for at in split.files_of(point_id)
            ]
        return [self._locate(pack.rows) for pack in self.sound_packs(kind) if pack.rows]

    @property
    def row_tables(self) -> list[str]:
        """List the names of the per-trial tables that have rows."""
        if self.seal:
            return [name for name in self.seal.tables if name in KIND_OF]
        with_rows = {pack.kind for pack in self.manifest.packs if pack.rows}
        return [name for name, kind in KIND_OF.items() if kind.name in with_rows]

    def _row_splits(self, kind: str) -> list[Split]:
        table = KINDS[kind].trial_table
        return self.seal.row_splits(table.name) if self.seal and table else []

    # Summary tables

    @cached_property
    def committed_summary(self) -> dict[str, Path] | None:
        """Map a run folder's summary tables to their files, if all match the manifest's checksums.

        Return None if they are stale or damaged, and for a dataset.
        """
        checksums = None if self.seal else self.manifest.summary
        paths = {name: f"{SUMMARY}/{name}.parquet" for name in checksums or ()}
        if checksums is None or any(self.fault(path, checksums[name]) for name, path in paths.items()):
            return None
        return {name: self.files.fetch(path) for name, path in paths.items()}

    @cached_property
    def summary_files(self) -> dict[str, Path]:
        """Map each summary table's name to its Parquet file.

        A missing or outdated table is computed from the shards into a temporary file.
        """
        sealed = (at for at in (self.seal.tables if self.seal else ()) if at not in KIND_OF)
        stored = self.committed_summary or {at: self._sealed_table(at) for at in sealed}
        if not self.outdated and (not self.migrated if self.seal else self.committed_summary is not None):
            return stored
        current = {name: file for name, file in stored.items() if name not in self.outdated}
        self._scratch = TemporaryDirectory(prefix="minesweep-")
        return write_tables(summaries(self, self.earlier_pairs), Path(self._scratch.name)) | current

    @property
    def earlier_pairs(self) -> list[list[str]]:
        """List the pairs of point ids in the stored `comparisons` table, if its format is older.

        Older releases compared more pairs, which a recomputed table must keep.
        """
        if self.migrated:
            with suppress(KeyError, OSError, pa.ArrowException):  # it has no such table, or a damaged one
                return list(named_points(self.stored_summary(COMPARISONS.name)))
        return []

    @property
    def summary_names(self) -> list[str]:
        return sorted(self.summary_files)

    def summary(self, name: str) -> pa.Table:
        """Read a summary table. Columns that its file lacks are null, and unknown columns are kept."""
        if self.seal and name in self.seal.tables.keys() - self.outdated:
            file = self._sealed_table(name)  # without fetching the others
        elif name in self.summary_files:
            file = self.summary_files[name]
        else:
            raise unknown("table", name, self.summary_names)
        rows = pq.read_table(file, partitioning=None)
        return (
            conform(rows, pa.unify_schemas([SUMMARIES[name].schema, rows.schema]))
            if name in SUMMARIES
            else rows
        )

    def stored_summary(self, name: str) -> pa.Table:
        """Read a summary table exactly as its file has it, stale or not."""
        file = self._sealed_table(name) if self.seal else self.files.fetch(f"{SUMMARY}/{name}.parquet")
        return pq.read_table(file, partitioning=None)

    def _sealed_table(self, name: str) -> Path:
        assert self.seal
        split, *_ = self.seal.tables[name].values()
        first, *_ = map(self.sealed_file, split.files)
        return first.parent if split.parts else first
