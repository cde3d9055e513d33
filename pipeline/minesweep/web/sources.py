"""The run, dataset or folder of runs that the server was started with. No request can name any other.

The pages see a run only through `public_view`, so they withhold what a dataset would.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, TypeVar

from minesweep.base.errors import DamageError, InputError
from minesweep.dataset.sources import open_store
from minesweep.runs.public import public_view
from minesweep.runs.store import Store, is_run_folder
from minesweep.runs.store.activity import Activity, is_running
from minesweep.runs.store.index import INDEX
from minesweep.runs.store.manifest import MANIFEST, Manifest
from minesweep.web.bodies import Body

Result = TypeVar("Result")
_MOST_DEPTH = 3  # of a run below the folder that is served
_HUB_SECONDS = 60  # between two looks at a dataset on the hub
_ATTEMPTS, _SECONDS_BETWEEN = 10, 0.1  # to read files that a run or `publish` is replacing


class RunBody(Body):
    run: str = ""  # its path within a folder of runs


@dataclass(frozen=True)
class Source:
    name: str  # as the user typed it
    holds_runs: bool
    shared: tuple[str, ...] = ()  # the parameters that --share names

    @classmethod
    def named(cls, name: str, shared: Sequence[str] = ()) -> Self:
        """Find out what `name` is. Raises `InputError` unless it is a run, a dataset or a folder of them."""
        try:
            store = open_store(name)
        except InputError:
            folder = Path(name).expanduser()
            if _has_results(folder) or not any(_runs_below(folder, _MOST_DEPTH)):
                raise
            return cls(name, True, tuple(shared))
        if shared:
            public_view(store, shared)  # to refuse a misspelt key at once
        return cls(name, False, tuple(shared))

    def runs(self) -> dict[str, Path]:
        folder = Path(self.name).expanduser()
        return {path.relative_to(folder).as_posix(): path for path in _runs_below(folder, _MOST_DEPTH)}

    def locate(self, run: str) -> str:
        if not self.holds_runs:
            return self.name
        if run not in (runs := self.runs()):
            raise InputError(f"{self.name} holds no such run. Choose one from the list under Runs.")
        return str(runs[run])


def list_runs(source: Source | None, _: Body) -> dict[str, Any]:
    """List the runs of a folder, newest first. `runs` is None if the source is itself one run or dataset."""
    source = _given(source)
    if not source.holds_runs:
        return {"name": source.name, "runs": None}
    runs = [{"run": run, "state": _state(at), "changed": _changed(at)} for run, at in source.runs().items()]
    return {"name": source.name, "runs": sorted(runs, key=lambda run: -run["changed"])}


def ask(source: Source | None, question: Callable[[Store, Any], Result], body: RunBody) -> Result:
    """Open the run that `body.run` names, and return `question(store, body)`.

    Retry if reading fails, because a running sweep may be replacing the files.
    """
    source = _given(source)
    name = source.locate(body.run)
    for _ in range(_ATTEMPTS):
        try:
            return question(_opened(name, source.shared, _changed(Path(name).expanduser())), body)
        except InputError:
            raise
        except (OSError, ValueError, DamageError) as error:
            _opened.cache_clear()
            cause = error
            time.sleep(_SECONDS_BETWEEN)
    raise DamageError(f"{name} cannot be read: {cause}") if isinstance(cause, OSError) else cause


def _given(source: Source | None) -> Source:
    if source is None:
        raise InputError("this server was started without a run. Start it as: minesweep serve outputs")
    return source


@lru_cache(maxsize=2)
def _opened(name: str, shared: tuple[str, ...], changed: float) -> Store:
    """Open the public view of a run or dataset.

    The result is cached because opening hashes every file. `changed` serves only to expire the cache.
    """
    store = open_store(name)
    if not store.seal and is_running(store.path):
        store.faults = {}  # its files change faster than they could be hashed
    return public_view(store, [key for key in shared if _has_parameter(store, key)])


def _has_parameter(store: Store, key: str) -> bool:
    """Tell whether `--share key` is valid for this run. Runs in one folder may have different keys."""
    with suppress(InputError):
        public_view(store, [key])
        return True
    return False


def _changed(folder: Path) -> float:
    """Return a number that changes when a run or dataset does: its time of writing, if it is on disk.

    For a dataset on the Hugging Face Hub, the number changes every minute.
    """
    for file in (INDEX, MANIFEST):
        with suppress(OSError):
            return (folder / file).stat().st_mtime
    return time.time() // _HUB_SECONDS


def _state(folder: Path) -> str:
    if (folder / INDEX).exists():
        return "dataset"
    if is_running(folder):
        return "running"
    with suppress(InputError, OSError):
        if all(run.finished for run in Manifest.read(folder).runs[-1:]):
            return "finished"
    return "failed" if Activity.read(folder).failures else "unfinished"


def _has_results(folder: Path) -> bool:
    return (folder / INDEX).exists() or is_run_folder(folder)


def _runs_below(folder: Path, depth: int) -> Iterator[Path]:
    for child in sorted(folder.glob("[!.]*/")) if depth else ():
        with suppress(OSError):  # another user's folder may be closed to us
            yield from [child] if _has_results(child) else _runs_below(child, depth - 1)
