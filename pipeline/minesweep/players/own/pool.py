"""A cache of running processes of users' code, kept between tasks since one may take seconds to start."""

import atexit
import resource
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from minesweep.base.errors import MinesweepError
from minesweep.players.own.code import Code
from minesweep.players.own.opened import OpenedFiles
from minesweep.players.own.process import Process, SolverError

Result = TypeVar("Result")

_MOST_KEPT = 4  # each may hold a large model
_of_thread: dict[threading.Thread, dict[str, Process]] = {}  # by token, the least recently used first
_opened: dict[str, OpenedFiles] = {}  # by token, as the processes are. They outlast a process that crashes


def _kept() -> dict[str, Process]:
    """Return this thread's cached processes. Threads share none, so none closes another's process."""
    return _of_thread.setdefault(threading.current_thread(), {})


def process_for(code: Code) -> Process:
    process = _kept().pop(code.launch.token, None)
    if process is None or process.closed:
        _close(*(thread for thread in list(_of_thread) if not thread.is_alive()))
        process = _start(code)
        process.opened = opened_by(code).reports
    _kept()[code.launch.token] = process
    while len(_kept()) > _MOST_KEPT:
        _kept().pop(next(iter(_kept()))).close(patient=True)
    return process


def opened_by(code: Code) -> OpenedFiles:
    if code.launch.token not in _opened:
        _opened[code.launch.token] = OpenedFiles(code.launch)
    return _opened[code.launch.token]


def forget_old_files(code: Code) -> None:
    """End the code's cached process if a file that it read has changed, so that a new one rereads it."""
    if opened_by(code).changed():
        del _opened[code.launch.token]
        if process := _kept().pop(code.launch.token, None):
            process.close(patient=True)


def on_steady_files(
    code: Code, work: Callable[[], Result], undo: Callable[[], None] = lambda: None
) -> Result:
    """Return the result of `work`, making sure that the code's files did not change while it ran.

    If a file that a parameter names changed, call `undo` and run `work` again, now with a copy of the file's
    original content. If any other file of the code changed, call `undo` and raise MinesweepError.
    """
    opened_by(code).pass_over(code.launch)  # one process of a measure serves parameters that name other files
    while True:
        for file in filter(None, (*code.launch.fixed, opened_by(code).changed())):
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
    running = sum(process.cpu_seconds() for process in _kept().values() if not process.closed)
    return time.process_time() + ended.ru_utime + ended.ru_stime + running


def _restart_if_changed(code: Code) -> bool:
    changed = [file for file in code.launch.files if file.has_changed()]
    is_intact = all(file.is_intact for file in code.launch.fixed) and not opened_by(code).changed()
    if spoiled := bool(changed) or not is_intact:
        close_all()  # other code may be reading the same file
    return spoiled


def close_all() -> None:
    """End the processes that this thread has kept."""
    _close(threading.current_thread())


def _close(*threads: threading.Thread) -> None:
    for thread in threads:
        for process in _of_thread.pop(thread, {}).values():
            process.close(patient=True)


atexit.register(lambda: _close(*_of_thread))


def _start(code: Code) -> Process:
    """Start a process of the code, and check that its greeting matches the one given before the run.

    The code has started once before, so a failure raises MinesweepError and is not counted as a lost game.
    """
    try:
        process, stated = code.start()
    except (OSError, SolverError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise MinesweepError(
            f"{code.name} did not start on a worker: {cause}. Install what it needs on every node."
        ) from None
    if not (code.launch.stated and stated.plays_as(code.launch.stated)):
        process.close()
        raise MinesweepError(
            f"a worker has {stated.name} {stated.version}, not {code.name} {code.version}. "
            "Give every node the same program, and leave it unchanged during a run."
        )
    return process
