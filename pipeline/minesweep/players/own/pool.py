"""Processes of users' code that a worker keeps between shards, since one may take seconds to start."""

import atexit
from collections.abc import Callable
from typing import TypeVar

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


def on_steady_files(code: Code, work: Callable[[], Result]) -> Result:
    """What `work` gives. If a file that a parameter names changed meanwhile, it is done again on a copy."""
    while True:
        try:
            result = work()
        except Exception:
            if not _restart_if_changed(code):
                raise
        else:
            if not _restart_if_changed(code):
                return result


def _restart_if_changed(code: Code) -> bool:
    changed = [file for file in code.launch.files if file.has_changed()]
    if changed:
        close_all()  # other code may be reading the same file
    return bool(changed)


@atexit.register
def close_all() -> None:
    while _kept:
        _kept.popitem()[1].close(patient=True)


def _start(code: Code) -> Process:
    """The code did start on the driver. A failure here is the machine's, so it is no game's error."""
    try:
        process, stated = code.start()
    except (OSError, SolverError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RuntimeError(
            f"{code.name} did not start on a worker: {cause}. Install what it needs on every node."
        ) from None
    if not code.is_what(stated):
        process.close()
        raise RuntimeError(
            f"a worker has {stated.name} {stated.version}, not {code.name} {code.version}. "
            "Give every node the same program, and leave it unchanged during a run."
        )
    return process
