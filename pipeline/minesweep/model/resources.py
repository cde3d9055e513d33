"""The GPUs, CPUs and memory that each worker of a user's solver or measure needs.

They do not enter a point's id.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Self

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.model.axes import whole

RESOURCE_KEYS = ("gpus_per_worker", "cpus_per_worker", "memory_per_worker")

_BYTES = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([MGT])(?:i?B?)", re.I)
_GPUS = re.compile(r"\d{1,5}(\.0)?|0?\.(?!0000)\d+")  # Ray counts no finer than 0.0001
_THREAD_POOLS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


@dataclass(frozen=True)
class Resources:
    gpus: float = 0
    cpus: int = 1
    memory: int = 0  # bytes

    @classmethod
    def of(cls, settings: Mapping[str, str | None]) -> Self:
        """Read the `RESOURCE_KEYS` of a config, as text. One that is missing or null keeps its default."""
        gpus, cpus, memory = map(settings.get, RESOURCE_KEYS)
        if gpus is not None and not _GPUS.fullmatch(gpus):
            raise InputError(f"gpus_per_worker={gpus}: give a whole number, or a share of one such as 0.25.")
        size = _BYTES.fullmatch(memory or "")
        if memory is not None and not size:
            raise InputError(f"memory_per_worker={memory}: give a size with its unit, such as 512M or 8G.")
        return cls(
            float(gpus or 0),
            1 if cpus is None else whole(1, 100_000)("cpus_per_worker", cpus),
            int(float(size[1]) * 1024 ** " KMGT".index(size[2].upper())) if size else 0,
        )

    @property
    def is_default(self) -> bool:
        return self == Resources()

    @property
    def settings(self) -> dict[str, float | str]:
        """Return the config keys and values that differ from the defaults, in the form that `of` reads."""
        values = self.gpus, self.cpus * (self.cpus > 1), self.memory and _size(self.memory)
        return {key: value for key, value in zip(RESOURCE_KEYS, values, strict=True) if value}

    @property
    def thread_limits(self) -> dict[str, str]:
        """Give the environment variables that size the thread pools of NumPy, PyTorch and their like."""
        return dict.fromkeys(_THREAD_POOLS, str(self.cpus))

    def fit_in(self, node: Mapping[str, float]) -> int:
        """Count the workers that fit in a node's resources, which have the names that Ray gives them."""
        # A share cannot span two GPUs. The rounding keeps ten shares of 0.1 from coming to nine.
        gpus = 1 / int(round(1 / self.gpus, 6)) if 0 < self.gpus < 1 else self.gpus
        asked = {"GPU": gpus, "CPU": self.cpus, "memory": self.memory}
        return int(min(round(node.get(name, 0) / each, 6) if each else inf for name, each in asked.items()))

    def __str__(self) -> str:
        gpus = f"{self.gpus:g} GPU{'s' * (self.gpus != 1)}, " if self.gpus else ""
        memory = f", {_size(self.memory)} of memory" if self.memory else ""
        return f"{gpus}{plural(self.cpus, 'CPU')}{memory}"


def _size(memory: int) -> str:
    bits, unit = (40, "T") if memory >> 40 else (30, "G") if memory >> 30 else (20, "M")
    return f"{memory / 2**bits:.4g}{unit}"
