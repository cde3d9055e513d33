"""The processes that call the engine.

A thread cannot be stopped, but a process can. So a request that its page has given up, or that takes too
long, ends with its worker. Workers are forked from a process that has loaded the engine, so a new one is
ready in milliseconds.
"""

import multiprocessing
import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from traceback import format_exc
from typing import Any, TypeVar, cast

import anyio
from anyio import to_thread

from minesweep.base.errors import InputError, MinesweepError

MOST_SECONDS = 60
_MOST_WORKERS = 4
_FORKS = multiprocessing.get_context("forkserver")

Result = TypeVar("Result")


class Workers:
    def __init__(self) -> None:
        self.ready = anyio.Event()
        self._slots = anyio.Semaphore(_MOST_WORKERS)
        self._idle: list[_Worker] = []

    async def start(self) -> None:
        """Start the first worker, which loads or compiles the engine. `call` waits until this is done."""
        os.environ["PYTHONSAFEPATH"] = "1"  # or the fork server would import a user's `random.py`
        _FORKS.set_forkserver_preload(["minesweep.web.warm_up"])
        with suppress(OSError, EOFError):  # Ctrl-C ends it; any other cause shows again in the first call
            self._idle.append(await to_thread.run_sync(_Worker, abandon_on_cancel=True))
        self.ready.set()

    async def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        await self.ready.wait()
        async with self._slots:
            worker = self._idle.pop() if self._idle else await to_thread.run_sync(_Worker)
            try:
                outcome = await worker.ask(function, arguments)
            except BaseException:
                worker.process.kill()
                raise
            self._idle.append(worker)
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Result, outcome)


class _Worker:
    def __init__(self) -> None:
        self._pipe, far_end = _FORKS.Pipe()
        self.process = _FORKS.Process(target=_work, args=[far_end], daemon=True)
        with far_end:
            self.process.start()

    async def ask(self, function: Callable[..., object], arguments: tuple[Any, ...]) -> object:
        try:
            self._pipe.send((function, arguments))
            with anyio.fail_after(MOST_SECONDS):
                await anyio.wait_readable(self._pipe.fileno())
            return self._pipe.recv()
        except TimeoutError:
            raise InputError(
                f"this takes more than the page's limit of {MOST_SECONDS} s. A terminal has no such limit."
            ) from None
        except (EOFError, OSError):
            raise MinesweepError("the engine stopped before it answered. Try again.") from None


def _work(pipe: Connection) -> None:
    with suppress(EOFError, ConnectionError):  # the server has gone
        while True:
            function, arguments = pipe.recv()
            try:
                outcome = function(*arguments)
            except MinesweepError as error:
                outcome = error
            except Exception:
                outcome = RuntimeError(format_exc())  # a traceback does not survive pickling
            pipe.send(outcome)
