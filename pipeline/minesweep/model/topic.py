"""A topic is a part of the results: its summary tables, how they are shown, and how they are checked.

Most topics are kinds of experiment. The others look across points, as the comparisons of solvers do.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

import pyarrow as pa

from minesweep.model.contest import Contest
from minesweep.model.findings import Findings
from minesweep.model.point import Point
from minesweep.model.table import Row, Table
from minesweep.model.tally import Shard, Tally, Totals
from minesweep.present.results import Plot, Results


class Stored(Protocol):
    """What a run folder holds."""

    def results(self, kind: str) -> Iterator[tuple[Point, Totals]]:
        """The points that have any, in the order of the summary tables."""

    def contest_of(self, a: str, b: str) -> Contest | None:
        """The last contest in which the points with these ids met, if either is still asked to be in it."""

    def shards(self, kind: str) -> Iterator[Shard]: ...

    def shards_with_rows(self, kind: str) -> Iterator[tuple[Shard, pa.Table | None]]: ...


class Audit(Protocol):
    """A dataset that is being verified. It has tables, and no shards."""

    findings: Findings
    partial_points: set[str]  # whose trials have gaps, or were not all kept as rows

    def splits(self, table: str) -> Mapping[str, str]:
        """The path of each; none if the dataset lacks the table."""

    def summary(self, table: str) -> pa.Table: ...

    def pieces(self, kind: str, split: str | None = None) -> Iterator[tuple[Point, pa.Table]]:
        """A kind's per-trial rows, in runs of one point."""

    def compare(self, table: str, expected: Iterable[Row]) -> object:
        """A summary table against the rows that it should have."""

    def check_totals(self, kind: str, totals: Mapping[str, Totals]) -> object:
        """A kind's summary tables against what these totals, by point id, give."""

    def check_rows(self, kind: str, trials: Mapping[str, int] | None = None) -> None:
        """Adds a kind's rows up to its summary tables, and replays a sample of them.

        A kind that has not exactly one row for each trial gives their count, by point id, where it matters.
        """

    def replay(self, kind: str, counts: Mapping[str, int]) -> None:
        """Only replays a sample. `counts` are the rows of each point."""

    def recount(self, kind: str, trials: Mapping[str, int]) -> Iterator[tuple[Point, Tally]]:
        """Computes some of the points again, whole. `trials` are by point id."""


class CardText(NamedTuple):
    holds: str = ""  # ends "This dataset holds ..."
    limits: tuple[str, ...] = ()  # Markdown
    credits: tuple[str, ...] = ()  # Markdown: each work whose figures the data quotes


class Topic(ABC):
    summaries: tuple[Table, ...]  # a run that has none of the first one's rows lacks the topic

    @abstractmethod
    def summary_rows(self, table: Table, stored: Stored) -> Iterable[Row]: ...

    @abstractmethod
    def audit(self, audit: Audit) -> None:
        """Checks that a dataset's tables are what the engine and their own rows give."""

    def figures(self, results: Results) -> Iterable[Plot]:
        """Matplotlib and pandas are slow to import: import the code that draws in here."""
        return ()

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        """`rows` counts those of each table in the dataset."""
        return CardText()
