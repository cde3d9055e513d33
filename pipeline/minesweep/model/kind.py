"""What a kind of experiment provides: its axes, how to compute a shard, and how to summarize."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from minesweep.model.axes import Axis
from minesweep.model.point import Point
from minesweep.model.table import POINT_ID, Column, Table
from minesweep.model.tally import Tally, Totals, TrialError

Row = dict[str, Any]


class Computed(NamedTuple):
    tally: Tally
    rows: pa.Table | None = None  # `Kind.trial_columns` only, in trial order; any number for a trial
    won: bytes | None = None
    first_error: TrialError | None = None


class Kind(ABC):
    name: str
    unit: str = "trials"  # what progress counts
    axes: Mapping[str, Axis]
    point_columns: tuple[Column, ...]  # those of `Point.columns`, in order
    trial_columns: tuple[Column, ...] = ()  # starting with `trial`; none if the kind keeps no rows
    summaries: tuple[Table, ...]

    @abstractmethod
    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        """The points of one combination of the axes, each with its trials. May raise `InputError`."""

    @abstractmethod
    def engine_parts(self, point: Point) -> tuple[str, ...]:
        """The parts of the engine that a node compiles and proves before it computes this point."""

    @abstractmethod
    def compute(self, point: Point, start: int, stop: int) -> Computed:
        """Trials `start` to `stop`. Pure: it runs on any worker, and may run twice."""

    @abstractmethod
    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        """The point's rows in each of `summaries`, without the point's own columns."""

    def tally_rows(self, rows: pa.Table) -> Tally:
        """The tally of stored rows of one point. Only a kind with `trial_columns` has this."""
        raise TypeError(f"{self.name} keeps no per-trial rows")

    def half_width(self, totals: Totals) -> float:
        """What `precision` is compared with. Only a kind with that axis has this."""
        raise TypeError(f"{self.name} has no precision")

    @property
    def trial_table(self) -> Table:
        """The layout of the files under `trials/<name>/`."""
        columns = (POINT_ID, *self.point_columns, *self.trial_columns)
        return Table(self.name, f"The per-trial rows of `{self.name}`.", columns)

    def point_of(self, row: Mapping[str, Any]) -> Point:
        """The point of a stored row, given as Python values (as from Arrow's `to_pylist`)."""
        return Point(self.name, {column.name: row[column.name] for column in self.point_columns})
