"""Where compiled kernels are kept.

Numba's own cache goes stale when a callee in another file changes, and runs damaged machine code. Here
each file has a checksum, and is named after the content of its module and of all that this imports from the
engine. So any copy of the same code shares it, and edited code never finds an old file.
"""

import atexit
import gzip
import hashlib
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import registry

_IMPORT = re.compile(rb"^ *from (minesweep_engine\S*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def sources(module: Path) -> dict[Path, bytes]:
    """Read a module and every engine module that it imports, directly or not."""
    found = {module: module.read_bytes()}
    for origin, names in _IMPORT.findall(found[module]):
        path = Path(__file__).parents[2].joinpath(*origin.decode().split("."))
        submodules = [path / name for name in re.findall(r"\w+", names.decode())]
        for imported in submodules if path.is_dir() else [path]:
            found |= sources(imported.with_suffix(".py"))
    return found


@cache
def _digest(module: Path) -> str:
    return hashlib.sha256(b"".join(sources(module).values())).hexdigest()[:16]


@cache
def folder() -> Path:
    """Choose the cache folder for this processor, Python and Numba.

    It is in `$MINESWEEP_CACHE_DIR` or the user's cache, or in a temporary folder if that cannot be written.
    """
    _, processor, _ = target = registry.cpu_target.target_context.codegen().magic_tuple()
    build = repr((target, sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK))
    name = f"{processor}-{hashlib.sha256(build.encode()).hexdigest()[:16]}"
    with suppress(OSError, RuntimeError):
        chosen = os.environ.get("MINESWEEP_CACHE_DIR")
        root = Path(chosen or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "minesweep"))
        path = root / name
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
        return path
    root = Path(tempfile.mkdtemp(prefix="minesweep-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    (root / name).mkdir()
    return root / name


class Product:
    """A kernel's bitcode or a module's machine code. One process makes it, and the others read it."""

    def __init__(self, function: Callable[..., Any], suffix: str, build: Callable[[], bytes]) -> None:
        digest = _digest(Path(function.__code__.co_filename))
        self._file = folder() / f"{function.__module__}-{digest}.{suffix}.gz"
        self._build, self._content = build, b""

    def exists(self) -> bool:
        return bool(self._content) or self._file.exists()

    def get(self) -> bytes:
        if not self._read():
            self.make(waits=True)
        return self._content

    def make(self, waits: bool) -> None:
        """Build and store the product. If another process is already building it, wait only if `waits`."""
        from filelock import FileLock, Timeout  # slow to import, and seldom needed

        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self._file.with_suffix(".lock"), blocking=waits))
            except Timeout:
                return
            except OSError:  # a file system without locks only costs a repeated compilation
                pass
            if not self._read():
                self._content = self._build()
                with suppress(OSError):  # a full disk must not stop a run that has its kernel in memory
                    self._file.write_bytes(gzip.compress(self._content, compresslevel=1))

    def _read(self) -> bool:
        with suppress(OSError, EOFError, zlib.error):  # missing, cut short, or it fails gzip's checksum
            self._content = self._content or gzip.decompress(self._file.read_bytes())
        return bool(self._content)
