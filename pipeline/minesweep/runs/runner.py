"""A run from end to end: plan, execute, aggregate, report."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from minesweep import __version__
from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import plural
from minesweep.model.request import Request
from minesweep.runs.aggregate import write_summaries
from minesweep.runs.execute.driver import execute
from minesweep.runs.execute.interrupts import Interrupts
from minesweep.runs.execute.ray_probe import reach
from minesweep.runs.execute.scheduler import Failure, Scheduler
from minesweep.runs.plan.config import Config, resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.keywords import with_keywords
from minesweep.runs.remarks import problems, remarks, superseded
from minesweep.runs.store import RunFolder
from minesweep.runs.store.activity import running
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.opening import existing_folder, open_for_writing
from minesweep.runs.store.writer import Writer

if TYPE_CHECKING:
    import pandas as pd

_LIBRARIES = ("hydra-core", "numba", "numpy", "pandas", "pyarrow", "ray", "scipy")


@dataclass(frozen=True)
class Run:
    """A finished run. `path` is its folder, and `tables` its summary tables as DataFrames, by name."""

    path: Path

    @cached_property
    def tables(self) -> "Mapping[str, pd.DataFrame]":
        from minesweep import load

        return {name: load(self.path, name) for name in RunFolder(self.path).summary_names}

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Ending:
    folder: RunFolder
    error: MinesweepError | None
    interrupted: bool


def run(*overrides: str, **keywords: object) -> Run:
    """Run an experiment, with the arguments of `minesweep run`. Progress goes to stderr.

    Any key may be a keyword, where a list is a sweep. `solver` and `measure` also take classes and
    functions, from a notebook too, or a dict that gives each its parameters:

        run(experiment="games", solver=[MyClass, "best"], trials=1000)
        run(experiment="measure", measure={my_function: {"radius": [1, 2]}}, click=(3, 3))

    Raises `InputError` for bad input, and `MinesweepError` if a point fails. After that, and after
    `KeyboardInterrupt`, the folder holds the summary so far, and the same call goes on from there.
    """
    config = resolve(with_keywords(overrides, keywords))
    ending = carry_out(config, expand(config))
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.error:
        raise ending.error
    return Run(ending.folder.path)


def carry_out(config: Config, asked: Sequence[Request]) -> Ending:
    existing_folder(config.out)
    address = config.cluster if config.cluster == "local" or config.workers == 0 else reach(config.cluster)
    with open_for_writing(config.out) as writer, running(config.out), Interrupts() as stop:
        failures, interrupted = _compute(config, asked, writer, address, stop)
        folder = RunFolder(config.out)
        write_summaries(folder)
        _write_report(folder)
    for remark in remarks(folder, asked):
        _say(remark)
    if interrupted:
        _say(f"Interrupted. What was stored is kept. To go on:\n  {config.overrides.command(private=True)}")
    said = "\n".join(problems(folder, asked, failures, config))
    error = InputError if failures and all(failure.raised.refused for failure in failures) else MinesweepError
    return Ending(folder, error(said) if said else None, interrupted)


def _compute(
    config: Config, asked: Sequence[Request], writer: Writer, address: str, stop: Interrupts
) -> tuple[list[Failure], bool]:
    for remark in (*writer.repairs, *superseded(RunFolder(config.out), asked)):
        _say(remark)
    stored_config = config.to_yaml(private=False)
    scheduler = Scheduler(writer.begin(asked, _record(config, stored_config), stored_config))
    to_compute = {point.id for point in scheduler.points}
    stored = sum(request.point.id not in to_compute for request in asked)
    points = plural(len(asked), "point")
    _say(f"{config.experiment}: {points}, {len(asked) - stored:,} to compute, into {config.out}")
    execute(scheduler, writer, address, config.workers, stop)
    if scheduler.done and not scheduler.failures:
        writer.finish()
    return scheduler.failures, stop.requested and not scheduler.done


def _record(config: Config, stored_config: str) -> RunRecord:
    versions = {"minesweep": __version__, "python": sys.version.split()[0]}
    return RunRecord(
        command=config.overrides.command(private=False),
        config_sha256=hashlib.sha256(stored_config.encode()).hexdigest(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions | {name: metadata.version(name) for name in _LIBRARIES},
    )


def _write_report(folder: RunFolder) -> None:
    from minesweep.runs.report import write_report  # Matplotlib is slow to import

    write_report(folder)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
