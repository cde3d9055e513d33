"""One worker on which a user's code is tried before a run, so that the driver needs no GPU."""

import operator
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from minesweep.base.errors import MinesweepError
from minesweep.model.resources import Resources
from minesweep.players.own.files import NamedFile
from minesweep.runs.execute.ray_nodes import PATIENCE_SECONDS, FitCheck, actor_options, waiting_for
from minesweep.runs.execute.ray_session import ray_session
from minesweep.runs.execute.shipping import shipping_files
from minesweep.runs.execute.worker import Worker, node_id


class Rehearsal:
    def __init__(
        self, stack: ExitStack, address: str, resources: Resources, say: Callable[[str], None]
    ) -> None:
        """Join the cluster and wait for the worker. Closing `stack` gives the worker back."""
        self._stack = stack
        stack.enter_context(ray_session(address, None))
        actor_class: Any = ray.remote(**actor_options(resources))(Worker)
        self._actor = actor_class.remote(resources.thread_limits)
        stack.callback(ray.kill, self._actor)
        fit, placed = FitCheck(resources, can_grow=True, say=say), self._actor.call.remote(node_id, None)
        seconds = 0
        while not ray.wait([placed], timeout=1)[0]:
            fit.check()
            if (seconds := seconds + 1) == PATIENCE_SECONDS:
                say(waiting_for(resources))

    def run(self, work: Callable[[], Any], files: Iterable[NamedFile]) -> Any:
        """Call `work` on the worker, and raise here what it raises there."""
        self._stack.enter_context(shipping_files(file for file in files if not file.courier))
        try:
            return ray.get(self._actor.call.remote(operator.call, work))
        except RayError as error:
            if isinstance(error, RayTaskError) and isinstance(error.cause, MinesweepError):
                raise error.cause from None
            cause = str(error).strip().splitlines()[-1]
            raise MinesweepError(f"your code could not be tried on a worker: {cause}") from None
