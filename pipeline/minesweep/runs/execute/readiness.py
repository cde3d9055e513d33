"""Preparing a machine for trials: compile the engine, and check that it gives the expected results."""

import os
import platform
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from minesweep.base.errors import MinesweepError

_COMPILE_SECONDS = 1.0  # between a worker's reports


def compile_for_a_while(parts: Sequence[str]) -> float:
    """Compile the engine for about a second, and return the fraction compiled so far.

    The workers on one node share the compiling.
    """
    from minesweep_engine.precompile import compile_parts

    deadline = time.monotonic() + _COMPILE_SECONDS
    for steps, share in enumerate(compile_parts(parts)):
        if steps and time.monotonic() > deadline:
            return share
    return 1.0


@cache
def _signature(part: str) -> str:
    """Compute a part's signature once in a process, however many runs it serves."""
    from minesweep_engine.signature import signature

    return signature(part)


def prove(parts: Sequence[str]) -> dict[str, Any]:
    """Check that each engine part gives its expected signature here, or raise `MinesweepError`.

    Return this machine's processor, system and library versions, but not its name or address.
    """
    from minesweep_engine.signature import EXPECTED

    import_module("pandas")  # Arrow would do this in the first trial, whose time then misleads the scheduler
    for part in parts:
        if (found := _signature(part)) != EXPECTED[part]:
            raise MinesweepError(
                f"the engine's {part} gives signature {found}, not {EXPECTED[part]}, so its results would "
                "differ from other machines'. Install the same versions of numba and numpy everywhere"
            )
    return dict(_machine())


@cache
def _machine() -> Mapping[str, Any]:
    processor = platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "processor": processor,
        "cores": os.cpu_count(),
        "system": platform.system(),
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in ("numba", "numpy")},
    }
