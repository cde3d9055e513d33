"""The interface between the driver and a pool of workers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

WAIT_SECONDS = 0.2


class Done(NamedTuple):
    ticket: Any
    result: Any = None
    lost: str | None = None  # why there is no result


class Lane(Protocol):
    """Workers with equal resources that have passed the engine's self-check. Each runs one task at a time."""

    @property
    def size(self) -> int: ...

    @property
    def idle(self) -> int: ...

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None: ...


class Pool(Protocol):
    """All the workers of a run."""

    @property
    def lanes(self) -> Mapping[bool, Lane]:
        """Map True to the workers with the resources that users' code asked for, and False to the others."""

    @property
    def machines(self) -> list[dict[str, Any]]: ...

    @property
    def size(self) -> int: ...

    def wait(self) -> list[Done]:
        """Return the tasks that have finished, if any. Block for only `WAIT_SECONDS`, if possible."""
