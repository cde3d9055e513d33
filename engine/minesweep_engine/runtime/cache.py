"""Where compiled kernels are kept.

Numba's own cache goes stale when a callee in another file changes, and runs damaged machine code. Here a
kernel is one file with a checksum, named after the content of its module and of all that this imports from
the engine. So any copy of the same code shares it, and no edit can meet an old entry.
"""

import atexit
import gzip
import hashlib
import os
import pickle
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, registry, serialize

_IMPORT = re.compile(rb"^ *from (minesweep_engine\S*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def sources(module: Path) -> dict[Path, bytes]:
    """A module, and every module of the engine that it imports, directly or not."""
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
    """This processor's folder in `$MINESWEEP_CACHE_DIR` or the user's cache, or else a temporary one."""
    _, processor, _ = target = registry.cpu_target.target_context.codegen().magic_tuple()
    build = repr((target, sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK))
    with suppress(OSError, RuntimeError):
        chosen = os.environ.get("MINESWEEP_CACHE_DIR")
        root = Path(chosen or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "minesweep"))
        path = root / f"{processor}-{hashlib.sha256(build.encode()).hexdigest()[:16]}"
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
        return path
    path = Path(tempfile.mkdtemp(prefix="minesweep-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


class KernelCache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        module = Path(function.__code__.co_filename)
        self.file = folder() / f"{function.__module__}.{function.__name__}-{_digest(module)}.gz"

    def lock(self) -> ExitStack:
        """Let one process compile the kernel while the others wait for the result."""
        from filelock import FileLock  # slow to import, and seldom needed

        held = ExitStack()
        with suppress(OSError):  # a file system without locks only costs a repeated compilation
            held.enter_context(FileLock(self.file.with_suffix(".lock")))
        return held

    def load_overload(self, _: Any, context: Any) -> Any:
        with suppress(Exception):  # missing, or it fails gzip's checksum: compile it again
            stored = pickle.loads(gzip.decompress(self.file.read_bytes()))
            return compiler.CompileResult._rebuild(context, *stored)

    def save_overload(self, _: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self.file.name} holds an address of this process; pass the array in a struct")
        with suppress(OSError):  # a full disk must not stop a run that has its kernel in memory
            self.file.write_bytes(gzip.compress(serialize.dumps(result._reduce()), compresslevel=1))
