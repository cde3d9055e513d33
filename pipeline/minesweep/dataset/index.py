"""`minesweep.json`: which files of a dataset are ours, their checksums, and which table each one holds."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError

INDEX = "minesweep.json"
FORMAT = 1

# An index may come from a stranger, and its paths are opened and removed: none may leave the dataset.
_OWN_PATH = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Split:
    path: str
    rows: int


@dataclass(frozen=True)
class Index:
    tables: Mapping[str, Mapping[str, Split]]  # by table, then by split, in the order of their rows
    checksums: Mapping[str, str]  # SHA-256 by path, of every file but the index
    partial_points: Sequence[str]  # those whose trials have gaps, or were not all kept as rows

    def write(self, folder: Path) -> None:
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2)
        (folder / INDEX).write_text(text + "\n", encoding="utf-8", newline="\n")

    @classmethod
    def read(cls, file: Path) -> "Index":
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] <= FORMAT:
                return cls._parse(stored)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{INDEX} is damaged, or not ours. Restore it, or publish anew elsewhere."
            ) from None
        raise InputError(
            f"This dataset has format {stored['format']}, and this version of minesweep reads up to "
            f"{FORMAT}. Upgrade minesweep."
        )

    @classmethod
    def _parse(cls, stored: dict[str, Any]) -> "Index":
        tables, checksums = stored["tables"], stored["checksums"]
        parsed = {
            table: {name: Split(split["path"], int(split["rows"])) for name, split in splits.items()}
            for table, splits in tables.items()
        }
        if not all(map(_OWN_PATH.fullmatch, checksums.keys())):
            raise ValueError("a path leaves the dataset")
        if not all(split.path in checksums for splits in parsed.values() for split in splits.values()):
            raise ValueError("a table has no checksum")
        return cls(parsed, checksums, list(stored["partial_points"]))


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
