"""The keys under `hydra`, as the keys of ours that they stand for."""

from collections.abc import Iterator, Mapping
from typing import Any

from minesweep.base.errors import InputError
from minesweep.runs.plan.overrides import RUN_DIR, canonical_key

_PARAMS = "hydra.sweeper.params."
_INSTEAD = {
    "hydra.launcher": "Ray launches the work: use workers= and cluster=.",
    "hydra.sweeper": "A sweep is a grid: give a key a list or a range, or use hydra.sweeper.params.",
    "hydra.sweep.": f"A whole sweep goes into one folder: use out= or {RUN_DIR}.",
    "hydra.job.name": f"A run is named by its folder: use out= or {RUN_DIR}.",
    "hydra.searchpath": "Use --config-dir.",
    "": f"Leave it out: only hydra.sweeper.params, {RUN_DIR} and hydra.mode are read.",
}


def translate(block: Any) -> dict[str, Any]:
    """`hydra.run.dir` becomes `out`, and each of `hydra.sweeper.params` a key as on the command line."""
    keys = {}
    for key, value in _flattened("hydra", block):
        if key == RUN_DIR:
            keys["out"] = value
        elif key.startswith(_PARAMS):
            keys[canonical_key(key.removeprefix(_PARAMS).lstrip("+"))] = value
        elif key != "hydra.mode" and (value is not None or not _PARAMS.startswith(f"{key}.")):
            mend = next(mend for start, mend in _INSTEAD.items() if key.startswith(start))
            raise InputError(f"{key} has no effect here. {mend}")
    return keys


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _flattened(f"{key}.{name}", item)
    else:
        yield key, value
