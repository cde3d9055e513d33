"""The base class of the kinds of experiment: what each can vary, compute and summarize.

A point is one combination of a sweep's settings. A shard is a range of consecutive trials of a point.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from minesweep.base.ranges import Ranges
from minesweep.model.axes import DEAL_AXES, Axis, deals, trials_of
from minesweep.model.point import Point
from minesweep.model.table import ASKED_DENSITY, DEALT, Column, Row, Table
from minesweep.model.tally import Tally, Totals, TrialError
from minesweep.model.topic import Stored, Topic
from minesweep.present.fields import DEAL, Field


class Computed(NamedTuple):
    tally: Tally
    # with the columns of `Kind.trial_schema`, in trial order; a trial may have any number of rows
    rows: pa.Table | None = None
    won: bytes | None = None
    first_error: TrialError | None = None
    scores: bytes | None = None


class Kind(Topic):
    name: str
    unit: str = "trials"  # what progress counts
    axes: Mapping[str, Axis] = DEAL_AXES
    point_columns: tuple[Column, ...] = DEALT  # `point_id`, then those of `Point.columns`
    point_fields: tuple[Field, ...] = DEAL  # how a table names a point
    trial_table: Table | None = None  # the per-trial rows, if the kind keeps any
    derived_columns: tuple[str, ...] = ()  # of `trial_table`; `derive` fills them in for old rows
    replays_per_row: float = 1  # scales the sample that `verify` recomputes; less where rows are slow
    has_long_trials: bool = False  # a trial may take minutes, so a run starts all its workers at once
    suits_threads: bool = False  # its time goes on compiled code, which several threads can run at once
    gives_up: bool = False  # whether to stop a user's solver whose first trials all end in errors
    # whether to ignore a `solver` that is set for the whole config, if another kind takes it
    keeps_its_solver: bool = False

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        """Yield the points for one value of each axis, each with its number of trials.

        Raise `InputError` if the values do not go together.
        """
        for deal in deals(values):
            yield Point.dealt(self.name, deal, values.get("solver")), trials_of(deal, values)

    @abstractmethod
    def engine_parts(self, point: Point) -> tuple[str, ...]:
        """Name the parts of the engine that a node must compile and check before it computes the point."""

    def runnable(self, point: Point, stored: Stored) -> Point | None:
        """Return a stored point with its solver loaded, or None if its solver or measure is not available."""
        return point.runnable()

    def for_trials(self, point: Point, start: int, stop: int, run: Path) -> Point:
        """Attach to the point what a worker needs from the run folder to compute these trials."""
        return point

    @abstractmethod
    def compute(self, point: Point, start: int, stop: int) -> Computed:
        """Compute trials `start` to `stop`, with no side effect: any worker may do so, even twice."""

    @abstractmethod
    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        """Build the point's rows for each table of `summaries`, without the point's own columns."""

    def missing(self, point: Point, goal: int, totals: Totals) -> Ranges:
        """List the trials still to compute before the point has the results of its first `goal` trials."""
        return totals.stored.gaps(goal)

    def slow_trial_seconds(self, point: Point) -> float:
        """Estimate one trial's processor time, if it may be too long for `verify` to find out by trying."""
        return 0.0

    def unit_of(self, point: Point) -> str:
        return self.unit

    def is_cut_short(self, point: Point, totals: Totals) -> bool:
        """Tell whether a point with `trials=all` has only some of its trials.

        Layouts are enumerated in order, so the finished ones are not a random sample.
        """
        return point.is_dealt and point.exhaustive and 0 < totals.trials < point.deal.layouts

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        """Add up per-trial rows of one point. A kind with a `trial_table` must implement this."""
        raise TypeError(f"{self.name} keeps no per-trial rows")

    def from_rows(self, point: Point, rows: pa.Table) -> Computed:
        """Rebuild the result of `compute` from the rows of consecutive trials, so merging can cut shards."""
        return Computed(self.tally_rows(point, rows), rows)

    def half_width(self, point: Point, totals: Totals) -> float:
        """Return the half-width of the point's 95% interval, to compare with the `precision` setting.

        A kind that accepts `precision` must implement this.
        """
        raise TypeError(f"{self.name} has no precision")

    def excess(self, totals: Totals) -> str | None:
        """Return the reason to stop the point if its results have passed a limit, and otherwise None."""
        return None

    def has_played(self, totals: Totals) -> bool:
        """Tell whether a user's solver has shown that it can make a move."""
        return True

    def derive(self, column: str, rows: pa.Table) -> pa.Array:
        """Compute one of `derived_columns` from the other columns of `trial_table`."""
        raise TypeError(f"{self.name} derives no {column}")

    def row_bytes(self, point: Point) -> int:
        """Estimate the bytes that a per-trial row takes in memory, erring on the high side."""
        return 300

    def published_rows(self, stored: Stored) -> Iterator[tuple[Point, pa.Table]]:
        """Yield the per-trial rows that go into a dataset, in the order of points and trials."""
        return ((shard.point, rows) for shard, rows in stored.shards_with_rows(self.name) if rows)

    def withheld_rows(self, stored: Stored) -> Iterator[tuple[Point, pa.Table]]:
        """Yield the rows that `published_rows` leaves out, which a dataset keeps apart for merging."""
        return iter(())

    def summary_rows(self, table: Table, stored: Stored) -> Iterator[Row]:
        for point, totals in stored.results(self.name):
            own = point.row | {ASKED_DENSITY.name: stored.asked_density(point)}
            rows = self.summarize(point, totals).get(table.name, [])
            if self.is_cut_short(point, totals):
                rows = [_counts_only(row) for row in rows] if table is self.summaries[0] else []
            yield from (own | row for row in rows)

    def contradictions(self, point: Point, totals: Totals) -> Iterator[str]:
        """Yield a message for each way in which the totals disagree with an independent method."""
        return iter(())

    @cached_property
    def trial_schema(self) -> pa.Schema:
        """Return the schema of `trial_table` without the columns that identify the point."""
        columns = self.trial_table.columns if self.trial_table else ()
        return pa.schema([(c.name, c.type) for c in columns if c not in self.point_columns])

    def point_of(self, row: Mapping[str, Any]) -> Point:
        """Rebuild the point of a stored row, given as Python values (as from Arrow's `to_pylist`)."""
        return Point(self.name, {column.name: row[column.name] for column in self.point_columns[1:]})


def _counts_only(row: Row) -> Row:
    """Drop the rates and means from a summary row."""
    return {
        name: value for name, value in row.items() if name == "cpu_seconds" or not isinstance(value, float)
    }
