"""Access to a store's files, which are in a local folder or in a commit on the Hugging Face Hub."""

import filecmp
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from minesweep.base.files import checksum


class Files(Protocol):
    def has(self, path: str) -> bool: ...

    def fetch(self, path: str) -> Path:
        """Return the file's path on this machine, downloading it if need be."""

    def checksum(self, path: str) -> str: ...

    def holds(self, path: str, local: Path) -> bool:
        """Tell whether `path` has the content of `local`."""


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
