"""manifest.json: the folder's format, the runs that filled it, and every stored file with its checksum."""

import hashlib
import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa

from minesweep.base.errors import InputError
from minesweep.base.files import checksum, write_atomically

FORMAT = "minesweep-run"
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
STAGING = ".staging"
SUMMARY = "summary"

STORED_PATH = re.compile(r"(requests|(shards|trials)/\w+)/[0-9a-f]{16}\.parquet")


class Content(NamedTuple):
    """A file's bytes, with the checksum taken where they were made."""

    data: pa.Buffer  # which Ray hands over without the copies that it makes of `bytes`
    sha256: str

    @classmethod
    def of(cls, data: pa.Buffer) -> Self:
        return cls(data, hashlib.sha256(data).hexdigest())

    def checked(self) -> pa.Buffer:
        if self.sha256 != self.of(self.data).sha256:
            raise ValueError("a file fails its checksum")
        return self.data


@dataclass(frozen=True)
class StoredFile:
    path: str  # within the folder
    sha256: str
    size: int

    def __post_init__(self) -> None:
        _check_path(self.path)

    @classmethod
    def of(cls, folder: str, content: Content, name: str | None = None) -> Self:
        return cls(f"{folder}/{name or content.sha256[:16]}.parquet", content.sha256, len(content.data))

    def staged(self, root: Path) -> Path:
        return root.joinpath(STAGING, self.path.replace("/", "-"))

    def locate(self, root: Path) -> Path:
        """Return the file's path, which is still in staging if the driver died just after committing it."""
        staged = self.staged(root)
        return (staged if staged.exists() else root / self.path).absolute()  # or Arrow takes run:1 for a URI

    def read(self, root: Path) -> Content:
        with pa.memory_map(str(self.locate(root))) as file:  # spares the driver a copy
            return Content(file.read_buffer(), self.sha256)

    def fault(self, root: Path) -> str | None:
        try:
            digest = checksum(self.locate(root))
        except FileNotFoundError:
            return f"{self.path} is missing"
        return None if digest == self.sha256 else f"{self.path} fails its checksum"


@dataclass(frozen=True)
class Pack:
    """Two files stored together: records of shards (ranges of trials), and their per-trial rows if any."""

    kind: str
    shards: StoredFile
    rows: StoredFile | None

    @property
    def files(self) -> list[StoredFile]:
        return [self.shards, self.rows] if self.rows else [self.shards]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


@dataclass
class RunRecord:
    command: str
    config_sha256: str
    started: str
    versions: dict[str, str]
    machines: list[dict[str, Any]] = field(default_factory=list)
    finished: bool = False
    config: str | None = None  # resolved, as YAML
    from_environment: list[str] = field(default_factory=list)  # stand-ins; in formats 1 and 2, the values


@dataclass
class Manifest:
    runs: list[RunRecord] = field(default_factory=list)
    requests: StoredFile | None = None
    packs: list[Pack] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)  # replaced by the last commit, and due to be deleted
    summary: dict[str, str] | None = None  # each summary table's SHA-256; None while the tables are stale
    format_version: int = FORMAT_VERSION  # as it was read
    credits: dict[str, list[str]] = field(default_factory=dict)  # by point id: who submitted it

    @property
    def files(self) -> list[StoredFile]:
        packed = [file for pack in self.packs for file in pack.files]
        return [self.requests, *packed] if self.requests else packed

    def strays(self, root: Path) -> list[str]:
        """List the files in the result folders that the manifest omits. pandas would read them as data."""
        known = {*self.retired, *(file.path for file in self.files)}
        return sorted(path for path in _present(root) if path not in known)

    @classmethod
    def read(cls, root: Path) -> Self:
        stored = _parse(root)
        if stored is None:
            raise InputError(_not_ours(root))
        version = stored.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{root} is a run folder of format {version}, newer than the {FORMAT_VERSION} that this "
                "release reads. Upgrade minesweep, or use another folder."
            )
        try:
            if version not in range(1, FORMAT_VERSION + 1):
                raise ValueError(f"format_version is {version!r}")
            return cls(
                [RunRecord(**run) for run in stored["runs"]],
                _file(stored["requests"]),
                [Pack(p["kind"], StoredFile(**p["shards"]), _file(p["rows"])) for p in stored["packs"]],
                [_check_path(path) for path in stored["retired"]],
                None if (summary := stored.get("summary")) is None else _check_tables(dict(summary)),
                stored["format_version"],
                {at: list(map(str, names)) for at, names in dict(stored.get("credits", {})).items()},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{root / MANIFEST} is damaged ({error}). Restore it from a copy, or use another folder."
            ) from None

    def write(self, root: Path) -> None:
        stored = {"format": FORMAT, **vars(self), "format_version": FORMAT_VERSION}
        with write_atomically(root / MANIFEST) as file:
            file.write(json.dumps(stored, default=vars).encode() + b"\n")


def is_run_folder(path: Path) -> bool:
    return _parse(Path(path)) is not None


def has_lost_manifest(root: Path) -> bool:
    return _parse(root) is None and any(STORED_PATH.fullmatch(path) for path in _present(root))


def _present(root: Path) -> Iterator[str]:
    """Yield the paths of the files under requests/, shards/ and trials/.

    Skip names that start with `.` or `_`, as Parquet readers do.
    """
    for folder in ("requests", "shards", "trials"):
        for path in (root / folder).rglob("[!._]*"):
            if path.is_file():
                yield path.relative_to(root).as_posix()


def _parse(root: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads((root / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    return stored if isinstance(stored, dict) and stored.get("format") == FORMAT else None


def _not_ours(root: Path) -> str:
    if not root.exists():
        return f"{root} does not exist. Name a run folder, such as outputs/papers."
    if has_lost_manifest(root):
        return f"{root} has lost its {MANIFEST}. To rebuild it: minesweep report {shlex.quote(str(root))}"
    cause = f"its {MANIFEST} is damaged or not ours" if (root / MANIFEST).exists() else f"it lacks {MANIFEST}"
    return f"{root} is not a run folder: {cause}. Name another folder."


def _file(stored: dict[str, Any] | None) -> StoredFile | None:
    return StoredFile(**stored) if stored else None


def _check_tables(summary: dict[str, str]) -> dict[str, str]:
    if not all(map(str.isidentifier, summary)):
        raise ValueError("a summary table's name is not a word")
    return summary


def _check_path(path: str) -> str:
    """Return `path` if it has the form of a stored file's path, or else raise `ValueError`.

    A manifest may come from anyone, and the files that it lists can get deleted.
    """
    if not STORED_PATH.fullmatch(path):
        raise ValueError(f"{path!r} is not the name of a stored file")
    return path
