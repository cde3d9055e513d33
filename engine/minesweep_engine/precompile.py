"""Compile parts of the engine before they are needed, on several cores.

`python -m minesweep_engine.precompile [PART ...]` compiles the named parts, or all of them.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from minesweep_engine.runtime.cache import folder
from minesweep_engine.runtime.jit import compile_entries
from minesweep_engine.signature import ENTRIES, is_compiled


def compile_parts(parts: Sequence[str], helpers: int = 0) -> Iterator[float]:
    """Compile the named parts with `helpers` extra processes, yielding the share done so far, up to 1."""
    missing = [part for part in parts if not is_compiled(part)]
    if not missing:
        return
    # A helper must find this copy of the engine and this cache, however this process came by them.
    paths = os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, sys.path)])
    environment = {**os.environ, "PYTHONPATH": paths, "MINESWEEP_CACHE_DIR": str(folder().parent)}
    command = [sys.executable, "-P", "-m", "minesweep_engine.precompile", *missing]
    with ExitStack() as running:
        for _ in range(helpers):
            # Whatever a helper fails to do, this process does, so its messages would only be repeats.
            helper = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            running.enter_context(helper)
            running.callback(helper.kill)
        yield from compile_entries(entry for part in missing for entry in ENTRIES[part])


if __name__ == "__main__":
    list(compile_parts(sys.argv[1:] or list(ENTRIES)))
