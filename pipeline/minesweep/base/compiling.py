"""Compile the parts of the engine that a command needs, and tell the user how far that has come."""

import sys
import time
from collections.abc import Callable, Sequence

from minesweep.base.cpus import allowed_cpus

_LINE_SECONDS = 3.0
# A helper takes seconds to start, and the longest step cannot be shared, so more would finish no sooner.
_MOST_HELPERS = 3


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class CompileProgress:
    """Says once that the engine is being compiled, and then every few seconds how much is done."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._percent = say, 0
        self._last_line: float | None = None

    def update(self, share: float) -> None:
        now, percent = time.monotonic(), int(100 * share)
        if self._last_line is None:
            if share < 1:
                self._say("Compiling the engine. This happens once on each machine.")
                self._last_line = now
        elif percent > self._percent and (share == 1 or now - self._last_line >= _LINE_SECONDS):
            self._say(f"Compiling the engine: {percent}%")
            self._last_line, self._percent = now, percent


def compile_engine(parts: Sequence[str], say: Callable[[str], None] = _to_stderr) -> None:
    """Compile the engine's `parts` that the cache lacks. `minesweep_engine.signature` names them."""
    from minesweep_engine.precompile import compile_parts

    progress = CompileProgress(say)
    for share in compile_parts(parts, helpers=min(allowed_cpus() - 1, _MOST_HELPERS)):
        progress.update(share)
