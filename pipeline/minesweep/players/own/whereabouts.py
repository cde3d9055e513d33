"""Where a user's code is started before a run: in the driver's process, unless it needs a worker's GPU."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from minesweep.players.own.files import NamedFile

Result = TypeVar("Result")
Runner = Callable[[Callable[[], Any], Iterable[NamedFile]], Any]

_runner: ContextVar[Runner | None] = ContextVar("runner", default=None)


def with_its_resources(work: Callable[[], Result], files: Iterable[NamedFile]) -> Result:
    """Call `work`, which starts a user's code, on a machine with the resources (such as GPUs) it needs.

    `files` are those that the code's parameters name, which another machine may lack.
    """
    runner = _runner.get()
    return cast(Result, runner(work, files)) if runner else work()


@contextmanager
def running_by(runner: Runner) -> Iterator[None]:
    """Route calls of `with_its_resources` through `runner` for the length of a `with` block."""
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)
