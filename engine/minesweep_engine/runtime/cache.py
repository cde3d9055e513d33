"""Where compiled kernels are kept.

Numba's own cache goes stale when a callee in another file changes, and is tied to a path and a
modification time. Ours is a folder named after the content of all kernel sources, so any copy of the
same code on a machine shares it, and no edit can meet an old entry.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching


def _source_digest() -> str:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def folder() -> Path:
    """`$MINESWEEP_CACHE_DIR`, else the user's cache; a temporary folder if that cannot be written."""
    with suppress(OSError, RuntimeError):
        chosen = os.environ.get("MINESWEEP_CACHE_DIR")
        root = Path(chosen or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "minesweep"))
        path = root / _source_digest()
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
        return path
    path = Path(tempfile.mkdtemp(prefix="minesweep-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


@contextmanager
def compile_lock() -> Iterator[None]:
    """Let one process compile while the others on its machine wait for the result."""
    with (folder() / "lock").open("w") as file:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # a file system without locks only costs a repeated compilation
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(folder())

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "0"

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls()


class _Entries(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Entries

    def is_filled(self) -> bool:
        return Path(self._cache_file._index_path).exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first imports all that the compiler could need, which takes half a second.
            return self._load_overload(signature, context)
        except Exception:  # a damaged entry can raise anything as it is unpickled; compile it again
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # a full disk must not stop a run that has its kernel in memory
            super().save_overload(signature, result)
