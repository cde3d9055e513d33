"""Where a dataset's files lie: in a folder or on the hub. Both are read, and compared, in the same way."""

import filecmp
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import InputError, MinesweepError
from minesweep.dataset.index import CARD, INDEX, Index, Split, checksum
from minesweep.model.kind import Kind
from minesweep.runs.store import RunFolder
from minesweep.runs.store.locking import LOCK, lock
from minesweep.runs.store.manifest import MANIFEST, has_lost_manifest

_ON_THE_HUB = re.compile(r"(?:hf://|https://huggingface\.co/)datasets/([^@]*?)(?:@(.+?))?/?")
_FORMS = "Name a run folder, an exported folder, or hf://datasets/USER/NAME."


class Files(Protocol):
    def has(self, path: str) -> bool: ...

    def fetch(self, path: str) -> Path:
        """The file on this machine."""

    def checksum(self, path: str) -> str: ...

    def holds(self, path: str, local: Path) -> bool:
        """Whether `path` has the content of `local`."""


@dataclass(frozen=True)
class Folder:
    root: Path

    def has(self, path: str) -> bool:
        return (self.root / path).is_file()

    def fetch(self, path: str) -> Path:
        return self.root.absolute() / path  # or Arrow takes data:1 for a URI

    def checksum(self, path: str) -> str:
        return checksum(self.root / path)

    def holds(self, path: str, local: Path) -> bool:
        return self.has(path) and filecmp.cmp(self.root / path, local, shallow=False)


class Dataset:
    def __init__(self, files: Files, name: str) -> None:
        self.files, self.name = files, name
        self.index = Index.read(files.fetch(INDEX))

    def fault(self, path: str) -> str | None:
        if not self.files.has(path) or path not in self.index.checksums:
            return f"{path} is missing"
        sound = checksum(self.files.fetch(path)) == self.index.checksums[path]
        return None if sound else f"{path} fails its checksum"

    def damaged(self, fault: str) -> MinesweepError:
        return MinesweepError(f"{self.name} is damaged: {fault}. Fetch or publish it again.")

    def sound_file(self, path: str) -> Path:
        if fault := self.fault(path):
            raise self.damaged(fault)
        return self.files.fetch(path)

    def table_files(self, table: str) -> list[Path]:
        return [self.sound_file(path) for split in self.index.tables[table].values() for path in split.files]

    def read(self, table: str) -> pa.Table:
        return pa.concat_tables(pq.read_table(file, partitioning=None) for file in self.table_files(table))

    def splits_of(self, kind: Kind) -> list[Split]:
        """Those of its per-trial rows."""
        return list(self.index.tables.get(kind.trial_table.name, {}).values()) if kind.trial_table else []

    def row_files(self, kind: Kind, point_id: str) -> list[Path]:
        return [self.sound_file(path) for split in self.splits_of(kind) for path in split.files_of(point_id)]

    @cached_property
    def card(self) -> str:
        """As it stands: its owner may have edited it."""
        return self.files.fetch(CARD).read_text("utf-8-sig", "replace") if self.files.has(CARD) else ""

    @property
    def licence(self) -> str | None:
        line = re.search(r"^license:[\s\['\"-]*([\w.+-]+)", self.card, re.MULTILINE)
        return line[1] if line else None

    def beside(self, purpose: str) -> Path:
        """A folder for what is made from it, as a dataset itself is only ever changed by publishing."""
        return Path("outputs", f"{Path(self.name).resolve().name}-{purpose}")


@contextmanager
def held_source(source: str, revision: str | None = None) -> Iterator[RunFolder | Dataset]:
    """As `open_source`, and no run writes to a run folder meanwhile."""
    opened = open_source(source, revision)
    with ExitStack() as stack:
        if isinstance(opened, RunFolder) and (opened.path / LOCK).exists():  # a run would have made it
            with suppress(OSError):  # a folder that we may only read
                stack.enter_context(lock(opened.path))
            opened = RunFolder(opened.path)
        yield opened


def open_source(source: str | os.PathLike[str], revision: str | None = None) -> RunFolder | Dataset:
    text = os.fspath(source)
    if address := _ON_THE_HUB.fullmatch(text):
        inline = unquote(address[2]) if address[2] else None
        if inline and revision and inline != revision:
            raise InputError(f"The source names revision {inline}, and the argument {revision}. Give one.")
        return _open_on_hub(address[1], revision or inline)
    if "://" in text:
        raise InputError(f"That address is not one of a dataset. {_FORMS}")
    root = Path(text).expanduser()
    if not root.is_dir():
        raise InputError(f"{text} is not a folder. {_FORMS}")
    if revision is not None:
        raise InputError("Only a dataset on the hub has revisions. Leave the revision out.")
    if (root / INDEX).exists():
        return Dataset(Folder(root), text)
    if (root / MANIFEST).exists() or has_lost_manifest(root):
        return RunFolder(root)
    raise InputError(f"{text} holds neither {MANIFEST} nor {INDEX}. {_FORMS}")


def _open_on_hub(name: str, revision: str | None) -> Dataset:
    from minesweep.dataset.hub.repository import Repository  # folders need no hub client

    repository = Repository(name)
    snapshot = repository.snapshot(revision)
    if snapshot is None and revision and repository.snapshot():
        raise InputError(f"{name} has no revision {revision!r}. Name a tag, a branch or a commit.")
    if snapshot is None:
        raise InputError(
            f"The hub has no dataset {name}. Check the spelling; if it is private, run `hf auth login`."
        )
    if not snapshot.has(INDEX):
        raise InputError(f"{name} has no {INDEX}, so minesweep did not publish it. Name another dataset.")
    return Dataset(snapshot, repository.address)
