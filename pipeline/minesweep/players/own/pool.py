"""Solver processes that a worker keeps between shards, since one may take seconds to start."""

import atexit

from minesweep.players.own.identity import OwnSolver
from minesweep.players.own.process import Process, SolverError

_MOST_KEPT = 4  # each may hold a large model
_kept: dict[str, Process] = {}  # least recently used first


def process_for(solver: OwnSolver) -> Process:
    process = _kept.pop(solver.launch.token, None)
    if process is None or process.closed:
        process = _start(solver)
    _kept[solver.launch.token] = process
    while len(_kept) > _MOST_KEPT:
        _kept.pop(next(iter(_kept))).close(patient=True)
    return process


@atexit.register
def close_all() -> None:
    while _kept:
        _kept.popitem()[1].close(patient=True)


def _start(solver: OwnSolver) -> Process:
    """The solver did start on the driver. A failure here is the machine's, so it is no game's error."""
    try:
        process, stated = solver.start()
    except (OSError, SolverError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RuntimeError(
            f"{solver.name} did not start on a worker: {cause}. Install what it needs on every node."
        ) from None
    if stated[:3] != (solver.name, solver.version, solver.guesses_only):
        process.close()
        raise RuntimeError(
            f"a worker has {stated.name} {stated.version}, not {solver.name} {solver.version}. "
            "Give every node the same program, and leave it unchanged during a run."
        )
    return process
