"""Where a dataset's files lie: in a folder or on the hub. Both are read, and compared, in the same way."""

import filecmp
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote

from minesweep.base.errors import InputError, MinesweepError
from minesweep.dataset.index import INDEX, Index, checksum
from minesweep.runs.store import RunFolder
from minesweep.runs.store.manifest import MANIFEST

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
        return (self.root / path).exists()

    def fetch(self, path: str) -> Path:
        return self.root.absolute() / path  # or Arrow takes data:1 for a URI

    def checksum(self, path: str) -> str:
        return checksum(self.root / path)

    def holds(self, path: str, local: Path) -> bool:
        return self.has(path) and filecmp.cmp(self.root / path, local, shallow=False)


class Dataset:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.index = Index.read(files.fetch(INDEX))

    def fault(self, path: str) -> str | None:
        if not self.files.has(path):
            return f"{path} is missing"
        sound = checksum(self.files.fetch(path)) == self.index.checksums[path]
        return None if sound else f"{path} fails its checksum"

    def sound_file(self, path: str) -> Path:
        if fault := self.fault(path):
            raise MinesweepError(f"The dataset is damaged: {fault}. Fetch or publish it again.")
        return self.files.fetch(path)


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
        return Dataset(Folder(root))
    if (root / MANIFEST).exists():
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
    return Dataset(snapshot)
