"""Two pools on one cluster, for a run whose users' code asks for GPUs, CPUs or memory.

The equipped pool runs that code. The plain pool runs the built-in solvers and merges files, so those neither
wait for a GPU nor hold one. The equipped pool has the first claim on a node's CPUs.
"""

from typing import Any

import ray

from minesweep.runs.execute.pool import WAIT_SECONDS, Done, Lane
from minesweep.runs.execute.ray_pool import RayPool


class TwoLanes:
    def __init__(self, plain: RayPool, equipped: RayPool) -> None:
        self._plain, self._equipped = plain, equipped
        plain.rival = equipped

    @property
    def lanes(self) -> dict[bool, Lane]:
        return {True: self._equipped, False: self._plain}

    @property
    def machines(self) -> list[dict[str, Any]]:
        return [*self._plain.machines, *self._equipped.machines]

    @property
    def size(self) -> int:
        return self._plain.size + self._equipped.size

    def wait(self) -> list[Done]:
        calls = [*self._equipped.calls, *self._plain.calls]
        if calls:
            ray.wait(calls, timeout=WAIT_SECONDS)
        seconds = 0.0 if calls else WAIT_SECONDS
        return [*self._equipped.wait(seconds), *self._plain.wait(0.0)]
