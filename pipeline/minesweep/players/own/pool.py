"""Processes of users' code that a worker keeps between shards, since one may take seconds to start."""

import atexit
import resource
import time
from collections.abc import Callable
from typing import TypeVar

from minesweep.base.errors import MinesweepError
from minesweep.players.own.code import Code
from minesweep.players.own.process import Process, SolverError

Result = TypeVar("Result")

_MOST_KEPT = 4  # each may hold a large model
_kept: dict[str, Process] = {}  # least recently used first


def process_for(code: Code) -> Process:
    process = _kept.pop(code.launch.token, None)
    if process is None or process.closed:
        process = _start(code)
    _kept[code.launch.token] = process
    while len(_kept) > _MOST_KEPT:
        _kept.pop(next(iter(_kept))).close(patient=True)
    return process


def on_steady_files(
    code: Code, work: Callable[[], Result], undo: Callable[[], None] = lambda: None
) -> Result:
    """Return the result of `work`, making sure that the code's files did not change while it ran.

    If a file that a parameter names did change, call `undo`, and run `work` again on a copy of the original.
    """
    while True:
        for file in code.launch.fixed:
            file.check()
        try:
            result = work()
        except Exception:
            if not _restart_if_changed(code):
                raise
        else:
            if not _restart_if_changed(code):
                return result
        undo()


def cpu_seconds() -> float:
    """Return the CPU time of this process and of all the users' code that it has run."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = sum(process.cpu_seconds() for process in _kept.values() if not process.closed)
    return time.process_time() + ended.ru_utime + ended.ru_stime + running


def _restart_if_changed(code: Code) -> bool:
    changed = [file for file in code.launch.files if file.has_changed()]
    if spoiled := bool(changed) or not all(file.is_intact for file in code.launch.fixed):
        close_all()  # other code may be reading the same file
    return spoiled


@atexit.register
def close_all() -> None:
    while _kept:
        _kept.popitem()[1].close(patient=True)


def _start(code: Code) -> Process:
    """Start the code. It passed its trial start, so a failure is blamed on this machine and on no game."""
    try:
        process, stated = code.start()
    except (OSError, SolverError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise MinesweepError(
            f"{code.name} did not start on a worker: {cause}. Install what it needs on every node."
        ) from None
    if stated._replace(opened=()) != code.launch.stated:
        process.close()
        raise MinesweepError(
            f"a worker has {stated.name} {stated.version}, not {code.name} {code.version}. "
            "Give every node the same program, and leave it unchanged during a run."
        )
    return process
