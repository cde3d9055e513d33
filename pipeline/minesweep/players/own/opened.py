"""Tracking the files that a user's Python code first opens during play, such as lazily loaded weights.

These files belong in the code's version, but are unknown before the run. So the code's process reports each
one, the worker hashes it, and the run folder keeps a list for each version, in `opened/KEY.jsonl`.
`runs/versions.py` then makes them part of the version.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from minesweep.base.errors import MinesweepError
from minesweep.players.own.code import Launch, version_of
from minesweep.players.own.files import FixedFile, Stamp, fixed_files, is_data, stamp

OPENED = "opened"

# By path, relative if it is in the working directory: a file's hash, or None if the code writes to it.
Digests = dict[str, str | None]


class OpenedFiles:
    """The files that one worker's processes of some code have opened since they started."""

    def __init__(self, launch: Launch) -> None:
        self.reports: list[tuple[str, Stamp]] = []  # not hashed yet. A file that was written has no stamp
        self.digests: Digests = {}
        self._directory = launch.directory if launch.directory.is_dir() else Path.cwd()
        self._covered = set[Path]()
        self.pass_over(launch)

    def pass_over(self, launch: Launch) -> None:
        """Exclude from tracking the files that are already part of the version of `launch`."""
        self._covered.update(file.path for files in (launch.files, launch.fixed) for file in files)

    def hash_reported(self) -> Digests:
        """Hash the files that were reported since the last call, and return what is new."""
        new: Digests = {}
        for text, found in self.reports:
            path = Path(text)
            name = str(path.relative_to(self._directory) if path.is_relative_to(self._directory) else path)
            if found is None:
                new[name] = None
            elif name not in self.digests and path not in self._covered and is_data(path, self._directory):
                # If the file has changed since the code opened it, what the code read is unknown.
                new[name] = fixed_files([path])[0].digest if stamp(path) == found else "unknown"
        self.reports.clear()
        self.digests |= new
        return new

    def changed(self) -> FixedFile | None:
        """Return a file whose content has changed since the code read it, or None if there is none."""
        self.hash_reported()
        files = (FixedFile(self._directory / name, at) for name, at in self.digests.items() if at)
        return next((file for file in files if not file.is_intact), None)


def list_of(root: Path, columns: Mapping[str, Any]) -> Path:
    """Return the path, in the run folder `root`, of the opened-files list of a solver or measure.

    `columns` are the stored columns that identify the solver or measure.
    """
    if "measure" in columns:  # one process serves all its parameters, so its files cannot be told apart
        key = version_of(columns["measure"], columns["measure_version"])
    else:
        key = version_of(
            columns["solver"], columns["solver_version"].partition("~")[0], columns["solver_params"]
        )
    return root / OPENED / f"{key}.jsonl"


def read_opened(file: Path) -> Digests:
    """Read an opened-files list, mapping each file to its first hash, or to None if the code wrote to it."""
    digests: Digests = {}
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with suppress(ValueError):  # a kill may have cut the line short
            name, digest = json.loads(line)
            digests[name] = digest and digests.get(name, digest)
    return digests


def save_opened(file: Path, digests: Mapping[str, str | None]) -> None:
    """Append new entries to an opened-files list, unless this machine cannot see the run folder.

    Raise MinesweepError if a file's hash differs from the one already listed.
    """
    known = read_opened(file)
    for name, digest in digests.items():
        if digest and known.get(name) not in (None, digest):
            raise MinesweepError(
                f"{name} differs between two workers, or has changed since the run began. It is part of your "
                "code's version: leave it as it is during a run, and give every node the same."
            )
    new = [(name, at) for name, at in digests.items() if name not in known or (known[name] and not at)]
    if new:
        with suppress(FileNotFoundError):
            file.parent.mkdir(exist_ok=True)
            with file.open("a") as out:
                out.write("".join(f"\n{json.dumps(entry)}" for entry in new))
