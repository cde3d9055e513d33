"""Trying users' code before a run, on a worker if the code asks for more than the driver may have."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from minesweep.model.resources import Resources
from minesweep.players.own import pool as own_processes
from minesweep.players.own.whereabouts import running_by
from minesweep.runs.execute.ray_probe import reach


@contextmanager
def rehearsing(cluster: str, workers: int | None, resources: Resources) -> Iterator[None]:
    """Make users' code that is tried out within this block start where the run itself will start it.

    That is on a Ray worker if the code asks for resources and a cluster is in use, and otherwise locally.
    """
    if workers == 0 or resources.is_default:
        yield
        return
    with ExitStack() as stack:

        @cache
        def on_a_worker() -> Callable[..., Any]:
            from minesweep.runs.execute.ray_rehearsal import Rehearsal

            address = cluster if cluster == "local" else reach(cluster)
            return Rehearsal(stack, address, resources, lambda line: print(line, file=sys.stderr)).run

        stack.callback(own_processes.close_all)  # a process that is kept would hold its GPU's memory
        if cluster != "local" or ("ray" in sys.modules and sys.modules["ray"].is_initialized()):
            stack.enter_context(running_by(lambda work, files: on_a_worker()(work, files)))
        yield
