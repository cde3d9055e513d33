"""What each worker of a user's solver or measure asks of its node. It is no part of a point."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, Self

from minesweep.base.errors import InputError
from minesweep.base.wording import plural

KEYS = ("gpus_per_worker", "cpus_per_worker", "memory_per_worker")

_BYTES = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([MGT])(?:i?B?)", re.I)
_SMALLEST_SHARE = 0.0001  # of a GPU: Ray counts no finer
_THREAD_POOLS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


@dataclass(frozen=True)
class Resources:
    gpus: float = 0
    cpus: int = 1
    memory: int = 0  # bytes

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        """Read the `KEYS` of a config. One that is missing or null keeps its default."""
        gpus, cpus, memory = map(settings.get, KEYS)
        is_share = type(gpus) is float and _SMALLEST_SHARE <= gpus < 1
        if not (gpus is None or is_share or _is_whole(gpus, least=0)):
            raise InputError(f"gpus_per_worker={gpus}: give a whole number, or a share of one such as 0.25.")
        if not (cpus is None or _is_whole(cpus, least=1)):
            raise InputError(f"cpus_per_worker={cpus}: give a whole number, 1 or more.")
        size = _BYTES.fullmatch(str(memory))
        if memory is not None and not size:
            raise InputError(f"memory_per_worker={memory}: give a size with its unit, such as 512M or 8G.")
        memory = int(float(size[1]) * 1024 ** " KMGT".index(size[2].upper())) if size else 0
        return cls(gpus or 0, int(cpus or 1), memory)

    @property
    def is_default(self) -> bool:
        return self == Resources()

    @property
    def thread_limits(self) -> dict[str, str]:
        """Give the environment variables that size the thread pools of NumPy, PyTorch and their like."""
        return dict.fromkeys(_THREAD_POOLS, str(self.cpus))

    def fit_in(self, node: Mapping[str, float]) -> int:
        """Count the workers that fit in a node's resources, which have the names that Ray gives them."""
        asked = {"GPU": self.gpus, "CPU": self.cpus, "memory": self.memory}
        # The rounding keeps 0.3 / 0.1 from coming to 2.
        return int(min(round(node.get(name, 0) / each, 6) if each else inf for name, each in asked.items()))

    def __str__(self) -> str:
        gpus = f"{self.gpus:g} GPU{'s' * (self.gpus != 1)}, " if self.gpus else ""
        memory = f", {self.memory / 2**30:.3g}G of memory" if self.memory else ""
        return f"{gpus}{plural(self.cpus, 'CPU')}{memory}"


def _is_whole(value: Any, least: int) -> bool:
    return type(value) in (int, float) and value >= least and value % 1 == 0
