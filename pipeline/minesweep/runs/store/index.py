"""`minesweep.json`, a dataset's index: the checksum of every file, and the paths of every table."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from minesweep.base.errors import InputError

INDEX = "minesweep.json"
CARD = "README.md"
RECORDS = "records"
FORMAT = 4

# An index may come from a stranger, and its paths are opened and removed: none may leave the dataset.
_OWN_PATH = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Split:
    """One split of a table, stored in the file `path` or, if it is large, in the folder `path`.

    For a folder, `parts` maps each file to the lowest and highest point id in it.
    """

    path: str
    rows: int
    parts: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def files(self) -> list[str]:
        return list(self.parts) or [self.path]

    def files_of(self, point_id: str | None) -> list[str]:
        """List the split's files that may hold rows of the point, or all of them for None."""
        if point_id is None or not self.parts:
            return self.files
        return [path for path, (low, high) in self.parts.items() if low <= point_id <= high]


@dataclass(frozen=True)
class Index:
    format: int
    tables: Mapping[str, Mapping[str, Split]]  # by table, then by split, in the order of their rows
    withheld: Mapping[str, Split]  # by table: rows that are stored, but are in none of its splits
    checksums: Mapping[str, str]  # SHA-256 by path, of every file but the index
    title: str = ""
    authors: Sequence[str] = ()

    def row_splits(self, table: str) -> list[Split]:
        """List the splits that hold a table's rows, including the rows that are kept out of `data/`."""
        return [*self.tables.get(table, {}).values(), *filter(None, [self.withheld.get(table)])]

    def write(self, folder: Path) -> None:
        (folder / INDEX).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8", newline="\n")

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
        checksums = stored["checksums"]

        def split(written: dict[str, Any]) -> Split:
            parsed = Split(written["path"], int(written["rows"]), dict(written.get("parts", {})))
            if not all(path in checksums for path in parsed.files):
                raise ValueError("a table has no checksum")
            return parsed

        if not all(map(_OWN_PATH.fullmatch, checksums.keys())):
            raise ValueError("a path leaves the dataset")
        tables = {
            table: {name: split(written) for name, written in splits.items()}
            for table, splits in stored["tables"].items()
        }
        withheld = {table: split(written) for table, written in stored.get("withheld", {}).items()}
        title, authors = str(stored.get("title", "")), list(map(str, stored.get("authors", ())))
        return cls(stored["format"], tables, withheld, checksums, title, authors)
