"""The files that a user's code depends on. Their contents are part of its version, on every machine.

A `NamedFile` is one that a parameter or a command names. The code reads the original if this machine has the
same bytes at that path, and is otherwise given the path of a copy. A `FixedFile` lies in a named folder, or
is opened by the code itself. No copy can be substituted for it, so it must not change during a run.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.files import checksum

LARGEST_SHIPPED = 64 << 20  # bytes
MOST_IN_A_FOLDER = 10_000  # files
_SYSTEM = ("/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr", "/Library", "/System")
_LARGEST_IN_MEMORY = 1 << 20
_COPIES = "minesweep-files-"  # the start of the name of the folder of copies
_KERNELS = "minesweep_engine."  # the start of a file's name in the engine's cache

Stamp = tuple[int, int, int] | None  # inode, size and time of the last change; None if there is no such file

# By path and digest: the stamp under which this machine's file had those bytes. None once it has not.
_trusted: dict[tuple[Path, str], Stamp] = {}
_named: "WeakValueDictionary[tuple[str, Path, Stamp], NamedFile]" = WeakValueDictionary()


class NamedFile:
    """A file as it was when the run was planned. It is pickled without its bytes."""

    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        self.courier: Callable[[], bytes] | None = None  # brings the bytes to another process
        self._snapshot: tempfile.SpooledTemporaryFile[bytes] | None = None
        found = stamp(path)
        # A bare word may only happen to be a file's name, so it must never be replaced with a path.
        if path.stat().st_size <= LARGEST_SHIPPED and ("." in text or "/" in text):
            content = path.read_bytes()
            self.digest = hashlib.sha256(content).hexdigest()
            self._snapshot = tempfile.SpooledTemporaryFile(_LARGEST_IN_MEMORY)  # noqa: SIM115
            self._snapshot.write(content)
        else:
            self.digest = checksum(path)
        _trusted[path, self.digest] = found

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("text", "path", "digest", "courier")} | {
            "_snapshot": None
        }

    def __del__(self) -> None:
        if self._snapshot:
            self._snapshot.close()

    def content(self) -> bytes | None:
        """Return the file's bytes from when the run was planned, or None if it is not sent to workers."""
        if self._snapshot is None:
            return self.courier() if self.courier else None
        self._snapshot.seek(0)
        return self._snapshot.read()

    def place(self) -> str:
        """Return the file name to give the code here: as typed if the file is intact, else a copy's path."""
        key = self.path, self.digest
        if key not in _trusted:
            found = stamp(self.path)
            _trusted[key] = found if _has(self.path, self.digest) else None
        return self.text if _trusted[key] else str(self._copy())

    def has_changed(self) -> bool:
        """Tell whether the original file has changed since it was last found intact.

        A change is reported only once. From then on, `place` returns the path of a copy.
        """
        key = self.path, self.digest
        if not _trusted.get(key) or _trusted[key] == stamp(self.path):
            return False
        _trusted[key] = None
        return True

    def _copy(self) -> Path:
        """Return the path of a copy of the file, which all of this user's workers on a machine share."""
        copy = _copies() / self.digest / self.path.name
        if _has(copy, self.digest):
            return copy
        if (content := self.content()) is None:
            raise MinesweepError(
                f"{self.text} is missing on this machine, or is not what it was when the run began. Files "
                f"over {LARGEST_SHIPPED >> 20} MB, and names with no . or /, are not shipped: put the same "
                f"bytes at {self.path} on every node, and leave them unchanged during the run."
            )
        copy.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=copy.parent, delete=False) as draft:
            draft.write(content)
        Path(draft.name).chmod(0o700)  # it may be a program
        return Path(draft.name).replace(copy)


class FixedFile(NamedTuple):
    path: Path
    digest: str

    @property
    def is_intact(self) -> bool:
        return bool(found := stamp(self.path)) and _stamped_checksum(self.path, found) == self.digest

    def check(self) -> None:
        if not self.is_intact:
            raise MinesweepError(
                f"{self.path} is missing on this machine, or has changed since the run began. It is part of "
                "your code's version: leave it as it is during a run, and give every node the same."
            )


def fixed_files(paths: Iterable[Path]) -> tuple[FixedFile, ...]:
    """Hash each of `paths` that is a file."""
    try:
        stamps = {path: stamp(path) for path in paths}
        return tuple(
            FixedFile(path, _stamped_checksum(path, found)) for path, found in stamps.items() if found
        )
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}. Check its permissions.") from None


def files_in_folders(texts: Iterable[str], directory: Path) -> Iterator[Path]:
    """Yield the files in each folder that `texts` name, unless the folder holds the working directory."""
    for text in sorted(set(texts)):
        path = _path_of(text, directory)
        if os.path.isdir(path) and not directory.resolve().is_relative_to(path.resolve()):  # noqa: PTH112
            found = sorted(islice(_walk(path), MOST_IN_A_FOLDER + 1))
            if len(found) > MOST_IN_A_FOLDER:
                raise InputError(
                    f"the folder {text} would be part of the version, and has over {MOST_IN_A_FOLDER:,} "
                    "files. "
                    "Name a smaller one, or a file."
                )
            yield from found


def is_users_own(path: Path, directory: Path) -> bool:
    """Tell whether a file is the user's own: not a system file, installed library, log or hidden file.

    It may lie outside the working `directory`. A system folder that holds `directory` is not excluded.
    """
    common = Path(os.path.commonpath([path, directory]))
    if any(_is_clutter(part) or part == "site-packages" for part in path.relative_to(common).parts):
        return False
    ours = (Path(sys.modules[name].__path__[0]) for name in ("minesweep", "minesweep_engine"))
    shared = [*map(Path, (sys.prefix, sys.base_prefix, *_SYSTEM)), *ours]
    return not any(path.is_relative_to(place) and not directory.is_relative_to(place) for place in shared)


def is_data(path: Path, directory: Path) -> bool:
    """Tell whether a file that Python code has read belongs in its version. Modules are hashed elsewhere."""
    is_ours = any(part.startswith((_COPIES, _KERNELS)) for part in path.parts)
    return not (is_ours or path.name.endswith((".py", ".pyc", ".so"))) and is_users_own(path, directory)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        yield from (Path(parent, name) for name in names if not _is_clutter(name))


def _is_clutter(name: str) -> bool:
    return name == "__pycache__" or name.endswith(".log") or (name.startswith(".") and name != "..")


def _path_of(text: str, directory: Path) -> Path:
    return Path(text).expanduser() if text.startswith("~/") else directory / text


@lru_cache(maxsize=4 * MOST_IN_A_FOLDER)
def _stamped_checksum(path: Path, found: Stamp) -> str:
    return checksum(path)


def named_files(texts: Iterable[str], directory: Path) -> tuple[NamedFile, ...]:
    """Read each file that `texts` name. A sweep that names one file many times reads it once."""
    files = []
    for text in sorted(set(texts)):
        path = _path_of(text, directory)
        if found := stamp(path):
            try:
                file = _named[text, path, found] = _named.get((text, path, found)) or NamedFile(text, path)
            except OSError as error:
                raise InputError(f"cannot read {text}: {error.strerror}. Check its permissions.") from None
            files.append(file)
    return tuple(files)


def stamp(path: Path) -> Stamp:
    with suppress(OSError, ValueError):
        if path.is_file():
            found = path.stat()
            return found.st_ino, found.st_size, found.st_ctime_ns
    return None


def _has(path: Path, digest: str) -> bool:
    with suppress(OSError):
        return checksum(path) == digest
    return False


def _copies() -> Path:
    folder = Path(tempfile.gettempdir(), f"{_COPIES}{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise MinesweepError(f"{folder} belongs to another user. Set TMPDIR to a folder of your own.")
    return folder
