"""A run from end to end: plan, execute, aggregate, report."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from minesweep import __version__
from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import plural
from minesweep.model.request import Request
from minesweep.model.table import named_points
from minesweep.runs.aggregate import summarizing
from minesweep.runs.execute.driver import execute
from minesweep.runs.execute.interrupts import Interrupts
from minesweep.runs.execute.ray_probe import reach
from minesweep.runs.execute.rehearsing import rehearsing
from minesweep.runs.execute.scheduler import Failure, Scheduler
from minesweep.runs.execute.workforce import Workforce
from minesweep.runs.order import Order
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.keywords import with_keywords
from minesweep.runs.recheck import rechecked
from minesweep.runs.remarks import problems, remarks
from minesweep.runs.searches import Searches
from minesweep.runs.store import Store
from minesweep.runs.store.activity import running
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.migrate import migrated
from minesweep.runs.store.opening import existing_folder, open_for_writing
from minesweep.runs.store.writer import Writer
from minesweep.runs.versions import as_stored, rename_points

if TYPE_CHECKING:
    import pandas as pd

_LIBRARIES = ("hydra-core", "numba", "numpy", "pandas", "pyarrow", "ray", "scipy")


@dataclass(frozen=True)
class Run:
    """A finished run. `path` is its folder, and `point_ids` are the points that the call asked for.

    `tables` has the folder's summary tables as DataFrames, by name. Where the folder also holds points of
    other commands, each table gains a column `this_run`, which is true for the rows that are about these
    points alone.
    """

    path: Path
    point_ids: frozenset[str] = field(default=frozenset(), repr=False)

    @cached_property
    def tables(self) -> "Mapping[str, pd.DataFrame]":
        store = migrated(Store(self.path))
        tables = {name: store.summary(name) for name in store.summary_names}
        if self.point_ids and not self.point_ids.issuperset(store.points):
            for name, rows in tables.items():
                ours = [self.point_ids.issuperset(named) for named in named_points(rows)]
                tables[name] = rows.append_column("this_run", [ours])
        return {name: rows.to_pandas() for name, rows in tables.items()}

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Ending:
    folder: Store
    asked: Sequence[Request]  # a changed solver's points may have other ids than were planned
    error: MinesweepError | None
    interrupted: bool


def run(*overrides: str, **keywords: object) -> Run:
    """Run an experiment, with the arguments of `minesweep run`. Progress goes to stderr.

    Any setting may be a keyword. A list runs each value. `solver` and `measure` also take classes and
    functions, from a notebook too, or a dict that gives each its parameters:

        run(experiment="games", solver=[MyClass, "best"], trials=1000)
        run(experiment="measure", measure={my_function: {"radius": [1, 2]}}, click=(3, 3))

    Raises `InputError` for bad input, and `MinesweepError` if a point fails. After that, and after
    `KeyboardInterrupt`, the folder holds the summary so far, and the same call goes on from there.
    """
    config = resolve(with_keywords(overrides, keywords))
    with rehearsing(config.cluster, config.workers, config.resources):
        asked = expand(config)
    ending = carry_out(Order.of(config), asked)
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.error:
        raise ending.error
    return Run(ending.folder.path, frozenset(request.point.id for request in ending.asked))


def carry_out(order: Order, asked: Sequence[Request]) -> Ending:
    existing_folder(order.out)
    address = order.cluster if order.cluster == "local" or order.workers == 0 else reach(order.cluster)
    with open_for_writing(order.out) as writer, running(order.out):
        asked = order.environment.conceal(asked, order.out)
        rename_points(writer, asked)  # in case an earlier run was killed before it could
        asked = as_stored(asked, order.out, on_cluster=order.cluster != "local" and order.workers != 0)
        with rehearsing(address, order.workers, order.resources):
            asked = rechecked(asked, writer.folder, _say)
        searches = Searches(asked, writer)
        with Interrupts() as stop:
            failures, interrupted = _compute(order, searches, writer, address, stop)
            asked = rename_points(writer, searches.asked)
            with summarizing(folder := Store(order.out)):
                _write_report(folder)
    for remark in remarks(folder, asked):
        _say(remark)
    if not (failures or interrupted) and searches.is_capped:
        _say("A search for a crossing reached the cap on trials before its precision. Raise trials to go on.")
    if interrupted:
        _say(f"Interrupted. What was stored is kept. To go on:\n  {order.again}")
    said = "\n".join(problems(folder, asked, failures, order))
    error = InputError if failures and all(failure.raised.refused for failure in failures) else MinesweepError
    if not (said or interrupted):
        said, error = "\n".join(searches.unknown_names()), InputError
    return Ending(folder, asked, error(said) if said else None, interrupted)


def _compute(
    order: Order, searches: Searches, writer: Writer, address: str, stop: Interrupts
) -> tuple[list[Failure], bool]:
    for remark in writer.repairs:
        _say(remark)
    scheduler = Scheduler(searches.begin(_record(order)), not order.resources.is_default, searches)
    asked, to_compute = searches.asked, {point.id for point in scheduler.points}
    stored = sum(request.point.id not in to_compute for request in asked)
    points = plural(len(asked), "point")
    _say(f"{order.title}: {points}, {len(asked) - stored:,} to compute, into {order.out}")
    execute(scheduler, writer, Workforce(address, order.workers, order.resources), stop)
    if scheduler.done and not scheduler.failures:
        writer.finish()
    return scheduler.failures, stop.requested and not scheduler.done


def _record(order: Order) -> RunRecord:
    return RunRecord(
        command=order.command,
        config_sha256=hashlib.sha256(order.config.encode()).hexdigest() if order.config else "",
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=dict(_versions()),
        config=order.config,
        from_environment=sorted(order.environment.stand_ins(order.out).values()),
    )


@cache
def _versions() -> Mapping[str, str]:
    ours = {"minesweep": __version__, "python": sys.version.split()[0]}
    return ours | {name: metadata.version(name) for name in _LIBRARIES}


def _write_report(folder: Store) -> None:
    from minesweep.runs.report import write_report  # Matplotlib is slow to import

    write_report(folder)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
