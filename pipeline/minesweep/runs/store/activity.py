"""The files `.activity.json` and `.running`, which tell `minesweep status` what a run is doing.

No result depends on them.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from minesweep.base.files import write_atomically

_ACTIVITY = ".activity.json"
_RUNNING = ".running"  # separate from the folder's main lock, since `verify` and `report` take that too
_STALE_SECONDS = 30.0


@dataclass(frozen=True)
class Activity:
    workers: int = 0
    rate: float | None = None  # trials a second
    seconds_left: float | None = None
    progress: list[str] = field(default_factory=list)  # a line for each kind that has begun
    failures: list[str] = field(default_factory=list)

    def write(self, root: Path) -> None:
        with write_atomically(root / _ACTIVITY) as file:
            file.write(json.dumps(vars(self)).encode())

    @classmethod
    def read(cls, root: Path) -> Self:
        try:
            return cls(**json.loads((root / _ACTIVITY).read_bytes()))
        except (OSError, TypeError, ValueError):
            return cls()

    def ended(self) -> Self:
        return replace(self, workers=0, seconds_left=None, progress=[])


@contextmanager
def running(root: Path) -> Iterator[None]:
    (root / _ACTIVITY).unlink(missing_ok=True)
    with FileLock(root / _RUNNING):
        yield


def is_running(root: Path) -> bool:
    """Tell whether a run is writing to the folder. The operating system frees the lock of a killed run."""
    if not (root / _RUNNING).exists():
        return False
    try:
        with FileLock(root / _RUNNING, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # another user's folder, whose lock we may not open
        return bool(Activity.read(root).progress) and (
            time.time() - (root / _ACTIVITY).stat().st_mtime < _STALE_SECONDS
        )
