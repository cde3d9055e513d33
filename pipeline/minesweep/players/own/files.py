"""The files that parameters name. Their bytes are part of a version, so every machine must use the same.

Code reads the file where it lies, if this machine has those bytes there. Otherwise, or once the file has
changed, its parameter is replaced with the path of a copy.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from minesweep.base.errors import InputError, MinesweepError

LARGEST_SHIPPED = 64 << 20  # bytes
_LARGEST_IN_MEMORY = 1 << 20

Stamp = tuple[int, int, int] | None  # changes when the file does; None if there is no such file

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
            self.digest = _digest(path)
        _trusted[path, self.digest] = found

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("text", "path", "digest", "courier")} | {
            "_snapshot": None
        }

    def __del__(self) -> None:
        if self._snapshot:
            self._snapshot.close()

    def content(self) -> bytes | None:
        """None if the file is not shipped."""
        if self._snapshot is None:
            return self.courier() if self.courier else None
        self._snapshot.seek(0)
        return self._snapshot.read()

    def place(self) -> str:
        """What the parameter must be on this machine."""
        key = self.path, self.digest
        if key not in _trusted:
            found = stamp(self.path)
            _trusted[key] = found if _has(self.path, self.digest) else None
        return self.text if _trusted[key] else str(self._copy())

    def has_changed(self) -> bool:
        """True once, when a file that was in use is no longer the same."""
        key = self.path, self.digest
        if not _trusted.get(key) or _trusted[key] == stamp(self.path):
            return False
        _trusted[key] = None
        return True

    def _copy(self) -> Path:
        """One for all of this user's workers on a machine."""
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
        return Path(draft.name).replace(copy)


def named_files(texts: Iterable[str], directory: Path) -> tuple[NamedFile, ...]:
    """Those of `texts` that name a file. A sweep that names one many times reads it once."""
    files = []
    for text in sorted(set(texts)):
        path = Path(text).expanduser() if text.startswith("~/") else directory / text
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


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has(path: Path, digest: str) -> bool:
    with suppress(OSError):
        return _digest(path) == digest
    return False


def _copies() -> Path:
    folder = Path(tempfile.gettempdir(), f"minesweep-files-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise MinesweepError(f"{folder} belongs to another user. Set TMPDIR to a folder of your own.")
    return folder
