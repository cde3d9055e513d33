"""What publishing has to write and remove, so that it touches nobody else's files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from minesweep.base.errors import InputError
from minesweep.runs.store.files import Files
from minesweep.runs.store.index import INDEX, Index


@dataclass(frozen=True)
class Changes:
    write: dict[str, Path]  # from the local file, by path in the dataset; the index comes last
    remove: list[str]

    def __bool__(self) -> bool:
        return bool(self.write or self.remove)

    def lines(self) -> list[str]:
        written = [f"write   {path}  ({file.stat().st_size:,} bytes)" for path, file in self.write.items()]
        return written + [f"remove  {path}" for path in self.remove]


def changes(exported: Path, present: Files | None, replaceable: Collection[str] = ()) -> Changes:
    """Work out which files to write and remove to turn `present` into the dataset in `exported`.

    Raise `InputError` rather than overwrite a file that is neither in the present index nor `replaceable`.
    """
    wanted = {path: exported / path for path in (*Index.read(exported / INDEX).checksums, INDEX)}
    if present is None:
        return Changes(wanted, [])
    ours = _listed(present)
    write = {path: file for path, file in wanted.items() if not present.holds(path, file)}
    for path in write:
        if present.has(path) and path not in (*ours, INDEX, *replaceable):
            raise InputError(
                f"{path} is already there, and minesweep did not write it. Move it, or publish elsewhere."
            )
    return Changes(write, stale(present, wanted))


def stale(present: Files, wanted: Collection[str]) -> list[str]:
    """List the previously published files that are not in `wanted`, except any edited since."""
    unwanted = ((path, digest) for path, digest in _listed(present).items() if path not in wanted)
    return [path for path, digest in unwanted if present.has(path) and present.checksum(path) == digest]


def _listed(present: Files) -> Mapping[str, str]:
    return Index.read(present.fetch(INDEX)).checksums if present.has(INDEX) else {}
