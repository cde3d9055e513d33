"""One writer at a time. The operating system holds the lock, so a killed run leaves none behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from minesweep.base.errors import MinesweepError

LOCK = ".lock"


@contextmanager
def lock(root: Path) -> Iterator[None]:
    try:
        with FileLock(Path(root) / LOCK, blocking=False):
            yield
    except Timeout:
        raise MinesweepError(
            f"{root} is in use by another run. Wait for that to end, or give this one another out=."
        ) from None
