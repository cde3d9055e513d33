"""Repairing a run folder's manifest after it was lost, or a file-sync tool put it out of step.

Files can be checked without the manifest: a file of shard records or requests is named by the start of its
checksum, and a file of records holds the checksum of its file of rows.
"""

from collections import defaultdict
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import DamageError
from minesweep.base.files import checksum
from minesweep.base.ranges import Ranges
from minesweep.base.wording import plural, printable
from minesweep.kinds import KINDS, kind_named
from minesweep.runs.store.manifest import (
    MANIFEST,
    STORED_PATH,
    Manifest,
    Pack,
    RunRecord,
    StoredFile,
    has_lost_manifest,
)
from minesweep.runs.store.packs import ROWS_SHA256, unpack
from minesweep.runs.store.requests import read_requests

_QUARANTINE = "damaged"
_LOST_COMMAND = f"# a command that was lost with {MANIFEST}"


def recover(root: Path) -> list[str]:
    """Rebuild the manifest if needed, move unlisted files to `damaged/`, and return notes for the user.

    The caller must hold the folder's lock.
    """
    root = root.absolute()  # or Arrow takes run:1 for a URI
    lost = has_lost_manifest(root)
    manifest = Manifest() if lost else Manifest.read(root)
    strays, notes = manifest.strays(root), []
    took_packs, took_requests = _take_packs(root, manifest, strays), _take_requests(root, manifest, strays)
    if lost or took_packs or took_requests:
        if lost:
            set_aside(root, MANIFEST)
        manifest.summary = None
        manifest.write(root)
        state, files = "missing or unreadable" if lost else "outdated", plural(len(manifest.files), "file")
        notes.append(f"{MANIFEST} was {state}. It is rebuilt from the {files} that proved sound.")
    for path in manifest.strays(root):
        set_aside(root, path)
        notes.append(f"{printable(path)} is no part of the run's results. It is now in {_QUARANTINE}/.")
    return notes


def set_aside(root: Path, path: str) -> None:
    """Move a file to `damaged/`, where a user can still inspect it."""
    if (root / path).exists():
        (root / _QUARANTINE).mkdir(exist_ok=True)
        name = path.replace("/", "-")
        places = (root / _QUARANTINE / (f"{number}-{name}" if number else name) for number in count())
        (root / path).replace(next(place for place in places if not place.exists()))


def _take_packs(root: Path, manifest: Manifest, strays: list[str]) -> bool:
    """Add the intact packs among the unlisted files to the manifest. Return whether any was added.

    Where two packs hold the same trial, keep only the pack with more trials.
    """
    found = [pack for path in strays if path.startswith("shards/") and (pack := _proven_pack(root, path))]
    if not found:
        return False
    listed = [pack for pack in manifest.packs if not any(file.fault(root) for file in pack.files)]
    held = {pack: _trials(root, pack) for pack in (*listed, *found)}
    taken: defaultdict[str, Ranges] = defaultdict(Ranges)
    packs = []
    for pack in sorted(held, key=lambda pack: -sum(trials.count for trials in held[pack].values())):
        if not any(trials & taken[point] for point, trials in held[pack].items()):
            packs.append(pack)
            for point, trials in held[pack].items():
                for span in trials:
                    taken[point].add(*span)
    if set(packs).isdisjoint(found):
        return False
    manifest.packs = packs
    return True


def _take_requests(root: Path, manifest: Manifest, strays: list[str]) -> bool:
    """Put the newest sound file of requests in the manifest. Return whether that changed anything."""
    paths = [path for path in strays if path.startswith("requests/")]
    paths = [manifest.requests.path, *paths] if manifest.requests and paths else paths
    sound = [file for path in paths if (file := _proven_file(root, path))]
    newest = max(sound, key=lambda file: (root / file.path).stat().st_mtime_ns, default=manifest.requests)
    if newest is None or newest == manifest.requests:
        return False
    manifest.requests = newest
    runs = 1 + max((request.run for request in read_requests(root / newest.path)), default=0)
    manifest.runs += [RunRecord(_LOST_COMMAND, "", "", {}) for _ in range(runs - len(manifest.runs))]
    return True


def _trials(root: Path, pack: Pack) -> dict[str, Ranges]:
    trials: defaultdict[str, Ranges] = defaultdict(Ranges)
    for shard, _ in unpack(pack.kind, [(pack.shards.locate(root), None)]):
        trials[shard.point.id].add(shard.start, shard.stop)
    return trials


def _file(root: Path, path: str) -> StoredFile | None:
    if not STORED_PATH.fullmatch(path) or not (root / path).is_file():
        return None
    return StoredFile(path, checksum(root / path), (root / path).stat().st_size)


def _proven_file(root: Path, path: str) -> StoredFile | None:
    file = _file(root, path)
    return file if file and file.sha256.startswith(Path(path).stem) else None


def _proven_pack(root: Path, path: str) -> Pack | None:
    if not (shards := _proven_file(root, path)):
        return None
    _, kind, name = path.split("/")
    kind_named(kind)
    if not any(shard.rows for shard, _ in unpack(kind, [(root / path, None)])):
        return Pack(kind, shards, None)
    rows = _file(root, f"trials/{kind}/{name}")
    if rows is None:
        return None
    pack = Pack(kind, shards, rows)
    stated = (pq.read_metadata(root / path).metadata or {}).get(ROWS_SHA256.encode())
    return pack if (stated.decode() == rows.sha256 if stated else _rows_add_up(root, pack)) else None


def _rows_add_up(root: Path, pack: Pack) -> bool:
    """Tell whether a pack's per-trial rows add up to the counts in its shard records.

    This is the check for old packs, whose records hold no checksum of their rows.
    """
    assert pack.rows
    try:
        return all(
            shard.tally.items() <= KINDS[pack.kind].tally_rows(shard.point, rows).items()
            for shard, rows in unpack(pack.kind, [(root / pack.shards.path, root / pack.rows.path)])
            if rows
        )
    except (OSError, DamageError, pa.ArrowException):
        return False
