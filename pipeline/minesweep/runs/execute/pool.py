"""The interface between the driver and a pool of workers, and an in-process pool that needs no Ray."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from minesweep.base.compiling import compile_engine
from minesweep.base.errors import MinesweepError
from minesweep.runs.execute.readiness import prove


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
        """Return the tasks that have finished, if any. Block for only a fraction of a second, if possible."""


class InProcess:
    size = 1

    def __init__(self, parts: Sequence[str], say: Callable[[str], None]) -> None:
        self.machines: list[dict[str, Any]] = []
        self._call: tuple[Any, Callable[[Any], Any], Any] | None = None
        if parts:
            compile_engine(parts, say)
            try:
                self.machines.append(prove(parts))
            except MinesweepError as error:
                raise MinesweepError(f"this machine cannot compute: {error}.") from None

    @property
    def lanes(self) -> dict[bool, Lane]:
        return {False: self}

    @property
    def idle(self) -> int:
        return 0 if self._call else 1

    def submit(self, ticket: Any, function: Callable[[Any], Any], argument: Any) -> None:
        self._call = ticket, function, argument

    def wait(self) -> list[Done]:
        if self._call is None:
            return []
        (ticket, function, argument), self._call = self._call, None
        try:
            return [Done(ticket, function(argument))]
        except Exception:
            return [Done(ticket, lost=traceback.format_exc())]
