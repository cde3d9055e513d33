"""Changing a run folder so that a kill at any moment loses nothing that was committed.

A change takes three steps. New files are written to `.staging/`. The manifest is replaced, which is
the commit. Then the folder is settled: retired files are deleted, and only after that are the new ones
moved into place, so that `trials/` never shows a row twice. Settling can be repeated, and the next run
starts with it.

The first commit that changes the results also withdraws their summary, so a stale one is never left behind.
"""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from minesweep.base.errors import InputError
from minesweep.base.files import write_atomically
from minesweep.model.crossing import joined
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.tally import Totals
from minesweep.runs.store.code_labels import code_of
from minesweep.runs.store.manifest import STAGING, Content, Manifest, Pack, RunRecord, StoredFile
from minesweep.runs.store.packs import Packed
from minesweep.runs.store.reader import Store
from minesweep.runs.store.recovery import set_aside
from minesweep.runs.store.requests import encode_requests
from minesweep.runs.store.summary import remove_tables

_LARGE_BYTES = 2 << 20  # only the long tasks of a large pool make such files


def carry_over(asked: Sequence[Request], folder: Store) -> list[Request]:
    """Return new requests adapted to the trials that the folder already holds.

    Load the stored scores into their contests, and raise each `floor` (minimum number of trials).
    """
    folder.fill_contests(asked)
    for request in asked:
        totals = folder.totals.get(request.point.id)
        if (
            request.contest
            and totals
            and request.contest.scores[request.point.id].trials.count < totals.trials
        ):
            raise InputError(
                f"decide needs each game's luck, and {folder.path} holds games of {request.point} that an "
                "earlier release stored without it. Give a new out=."
            )
    return [_raised(request, folder) for request in asked]


def _raised(request: Request, folder: Store) -> Request:
    """Return the request with its minimum trials raised to cover what the folder holds or once held."""
    point_id = request.point.id
    earlier = folder.requests.get(point_id)
    held = folder.totals[point_id].stored.stop if point_id in folder.totals else 0
    if earlier is None:
        floor = held
    elif (earlier.trials, earlier.precision, earlier.contest) == (
        request.trials,
        request.precision,
        request.contest,
    ):
        floor = earlier.floor  # resuming: `precision` must not be judged at the count where it was cut off
    elif earlier.precision is None and folder.manifest.runs[earlier.run].finished:
        floor = max(held, earlier.floor, earlier.goal(folder.totals[point_id]))
    else:
        floor = max(held, earlier.floor)
    return _following(earlier, replace(request, floor=max(floor, request.floor)))


def _following(earlier: Request | None, request: Request) -> Request:
    """Return `request` with the crossing searches of `earlier` added, and its density if none is set."""
    if earlier is None:
        return request
    density = earlier.density if request.density is None else request.density
    return replace(request, density=density, crossings=joined(earlier.crossings, request.crossings))


def _is_superseded(earlier: Point, at_hand: Sequence[Point]) -> bool:
    """Tell whether `at_hand` uses the solver or measure of `earlier`, but only in other versions."""
    if not earlier.has_own_code:
        return False
    old, namesakes = code_of(earlier), (code_of(point) for point in at_hand if point.kind == earlier.kind)
    versions = {code.version for code in namesakes if code.name == old.name}
    return bool(versions) and old.version not in versions


class Writer:
    def __init__(self, folder: Store, repairs: Sequence[str]) -> None:
        self.root = folder.path
        self.manifest = folder.manifest
        self.folder = folder
        self._staged: list[StoredFile] = []
        self._summarized: list[StoredFile] | None = self.manifest.files  # the files that summary/ covers
        if folder.migrated:
            self._summarized = []  # the tables of an earlier release must not pass for today's
        self._record = RunRecord("", "", "", {})  # until `begin`
        self._requests: dict[str, Request] = {}
        settle(self.root, self.manifest)
        (self.root / STAGING).mkdir(exist_ok=True)
        aside = "It is set aside, and its trials are computed again."
        self.repairs = [*repairs, *(f"Damage: {fault}. {aside}" for fault in folder.damage)]  # for the user

    def begin(self, asked: Sequence[Request], record: RunRecord) -> list[tuple[Request, Totals]]:
        """Record the start of a run, and return the requests to compute, each with its stored totals.

        These are the run's own requests, then those of finished runs whose results were since lost or
        damaged.
        """
        folder = self.folder
        carried = carry_over(asked, folder)
        run = self._enter(record)
        self._record.config = record.config
        self._record.from_environment = sorted({*self._record.from_environment, *record.from_environment})
        requests = {request.point.id: replace(request, run=run) for request in carried}
        work = [(request, folder.totals.get(point_id) or Totals()) for point_id, request in requests.items()]
        at_hand = [request.point for request in asked if request.point.own_code]
        for point_id, earlier in folder.requests.items():
            totals, finished = folder.totals[point_id], self.manifest.runs[earlier.run].finished
            if point_id in requests or not (finished or totals.trials):
                continue  # a point that an abandoned run never began is forgotten
            if not earlier.is_done(totals):
                point = earlier.point.runnable()
                if point and finished:
                    work.append((replace(earlier, point=point), totals))
                elif not point and (
                    self.manifest.runs[earlier.run].command == record.command
                    or _is_superseded(earlier.point, at_hand)
                ):
                    continue  # its code has changed since, so no command can finish it; its rows stay
            requests[point_id] = earlier
        self._set_aside_damage()
        self._requests = requests
        self._replace_requests(Content.of(encode_requests(requests.values())))
        self.commit()
        if record.config:
            with write_atomically(self.root / "config.yaml") as file:
                file.write(record.config.encode())
        del self.folder
        return work

    def ask(self, requests: Iterable[Request]) -> None:
        """Add requests to the current run. They take effect at the next commit."""
        run = self.manifest.runs.index(self._record)
        for request in requests:
            earlier = self._requests.get(request.point.id)
            self._requests[request.point.id] = _following(earlier, replace(request, run=run))
        self._replace_requests(Content.of(encode_requests(self._requests.values())))

    def replace_all(
        self,
        runs: Sequence[RunRecord],
        requests: Iterable[Request],
        packs: Iterable[Packed],
        credits: Mapping[str, list[str]] | None = None,
    ) -> None:
        """Replace all that the folder holds, in one commit, so `packs` may come from the folder itself."""
        old = {pack.shards.sha256: pack for pack in self.manifest.packs}
        self.manifest = Manifest(list(runs), self.manifest.requests, summary=self.manifest.summary)
        self.manifest.credits = dict(credits or {})
        for packed in packs:
            if same := old.pop(packed.shards.sha256, None):
                self.manifest.packs.append(same)
            else:
                self.add(packed, durable=True)
        self.manifest.retired += [file.path for pack in old.values() for file in pack.files]
        self._replace_requests(Content.of(encode_requests(requests)))
        self.commit()

    def add(self, packed: Packed, replacing: Sequence[Pack] = (), durable: bool = False) -> None:
        """Write a pack to `.staging/`. It joins the results, in place of `replacing`, at the next commit."""
        shards = StoredFile.of(f"shards/{packed.kind}", packed.shards)
        # A fresh shard that a power cut spoils is caught by its checksum, and costs a second.
        # A merged pack must be on the disk before the files that it replaces are deleted.
        durable = durable or bool(replacing)
        self._stage(shards, packed.shards, durable)
        rows = None
        if packed.rows is not None:
            rows = StoredFile.of(f"trials/{packed.kind}", packed.rows, name=shards.sha256[:16])
            self._stage(rows, packed.rows, durable)
        if replacing:
            gone = {pack.shards.path for pack in replacing}
            self.manifest.packs = [pack for pack in self.manifest.packs if pack.shards.path not in gone]
            self.manifest.retired += [file.path for pack in replacing for file in pack.files]
        self.manifest.packs.append(Pack(packed.kind, shards, rows))

    def read(self, pack: Pack) -> Packed | None:
        """Read a pack, or return None if a file is missing. Checking it is left to a worker."""
        try:
            shards, *rows = (file.read(self.root) for file in pack.files)
        except FileNotFoundError:
            return None
        return Packed(pack.kind, shards, rows[0] if rows else None)

    def finish(self) -> None:
        self._record.finished = True
        self.commit()

    def commit(self, machines: Sequence[dict[str, Any]] = ()) -> None:
        self._record.machines += [each for each in machines if each not in self._record.machines]
        if self._summarized is not None and self._summarized != self.manifest.files:
            remove_tables(self.root)
            self._summarized = self.manifest.summary = None
        self.manifest.write(self.root)
        for file in (file for file in self._staged if file.size >= _LARGE_BYTES):
            with file.staged(self.root).open("rb") as written:
                _free_pages(written)  # again, now that most of it has reached the disk
        _move_into_place(self.root, self.manifest.retired, self._staged)
        self.manifest.retired, self._staged = [], []

    def _enter(self, record: RunRecord) -> int:
        """Add a run's record to the manifest, or reuse that of the same command, and return its index."""
        runs = self.manifest.runs
        same = [(run.command, run.config_sha256, run.versions) for run in (*runs, record)]
        index = same.index(same[-1])
        if index == len(runs):
            runs.append(record)
        self._record = runs[index]
        self._record.finished = False
        return index

    def _set_aside_damage(self) -> None:
        folder, manifest = self.folder, self.manifest
        sound = folder.sound_packs()
        spoiled = [file for pack in set(manifest.packs) - set(sound) for file in pack.files]
        if manifest.requests in folder.faults:
            spoiled.append(manifest.requests)
            manifest.requests = None
        for file in spoiled:
            set_aside(self.root, file.path)
        manifest.packs = sound

    def _replace_requests(self, content: Content) -> None:
        old, new = self.manifest.requests, StoredFile.of("requests", content)
        if new != old:
            self._stage(new, content, durable=True)
            self.manifest.requests = new
            self.manifest.retired += [old.path] if old else []

    def _stage(self, file: StoredFile, content: Content, durable: bool) -> None:
        with file.staged(self.root).open("wb") as out:
            out.write(content.data)
            out.flush()
            if durable:
                os.fsync(out.fileno())
            if durable or file.size >= _LARGE_BYTES:
                _free_pages(out)
        self._staged.append(file)


def _free_pages(file: BinaryIO) -> None:
    """Start to write a file to the disk, and drop from memory the part that is already there.

    Results are not read again soon, and reusing their memory halves the time that writing them takes.
    """
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def settle(root: Path, manifest: Manifest) -> None:
    staged = [file for file in manifest.files if file.staged(root).exists()]
    _move_into_place(root, manifest.retired, staged)
    manifest.retired = []
    shutil.rmtree(root / STAGING, ignore_errors=True)  # what is left there was never committed


def _move_into_place(root: Path, retired: Sequence[str], staged: Sequence[StoredFile]) -> None:
    for path in retired:
        (root / path).unlink(missing_ok=True)
    for folder in {file.path.rpartition("/")[0] for file in staged}:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for file in staged:
        if file.path in retired:  # merged away before it was ever in place
            file.staged(root).unlink()
        else:
            file.staged(root).replace(root / file.path)
