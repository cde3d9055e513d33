"""Reading a run folder while a run writes to it, and merges its small files away every few seconds."""

from collections.abc import Callable
from typing import TypeVar

from minesweep.base.errors import DamageError
from minesweep.runs.store.manifest import Manifest
from minesweep.runs.store.reader import Store

Result = TypeVar("Result")

_ATTEMPTS = 10


def read_steadily(opening: Callable[[], Store], read: Callable[[Store], Result]) -> Result:
    """Return `read(opening())`, retrying if it fails because a run changed the files meanwhile."""
    for _ in range(_ATTEMPTS - 1):
        store = opening()
        try:
            return read(store)
        except (OSError, ValueError, DamageError):
            if store.seal or set(Manifest.read(store.path).files) == set(store.manifest.files):
                raise
    return read(opening())
