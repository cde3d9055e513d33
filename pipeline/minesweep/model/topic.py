"""A topic is a part of the results: its summary tables, and how they are shown.

Most topics are kinds of experiment. The others look across points, as the comparisons of solvers do.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

import pyarrow as pa

from minesweep.model.contest import Contest
from minesweep.model.crossing import Crossing
from minesweep.model.point import Point
from minesweep.model.table import Row, Table
from minesweep.model.tally import Shard, Totals
from minesweep.present.results import Plot, Results


class Asked(Protocol):
    """What a topic may know of a point's request."""

    @property
    def point(self) -> Point: ...

    @property
    def crossings(self) -> tuple[Crossing, ...]: ...


class Stored(Protocol):
    """What a run folder or a dataset holds."""

    @property
    def totals(self) -> Mapping[str, Totals]: ...

    @property
    def credits(self) -> Mapping[str, list[str]]:
        """Map point ids to the names of the people who submitted the point in a pull request."""

    @property
    def requests(self) -> Mapping[str, Asked]:
        """Map each point's id to the latest request for that point."""

    def results(self, kind: str) -> Iterator[tuple[Point, Totals]]:
        """Yield the kind's points that have stored trials, in the order of the summary tables."""

    def asked_density(self, point: Point) -> float | None: ...

    def contest_of(self, a: str, b: str) -> Contest | None:
        """Find the last contest in which the points with these ids met, if either still belongs to it."""

    def shards(self, kind: str) -> Iterator[Shard]: ...

    def shards_with_rows(
        self, kind: str, point_id: str | None = None
    ) -> Iterator[tuple[Shard, pa.Table | None]]: ...


class CardText(NamedTuple):
    holds: str = ""  # completes the sentence "This dataset holds ..."
    limits: tuple[str, ...] = ()  # Markdown
    credits: tuple[str, ...] = ()  # Markdown: each work whose figures the data quotes


class Topic(ABC):
    summaries: tuple[Table, ...]  # the topic is left out of a run if the first table has no rows

    @abstractmethod
    def summary_rows(self, table: Table, stored: Stored) -> Iterable[Row]: ...

    def figures(self, results: Results) -> Iterable[Plot]:
        """List the topic's figures. Import the drawing code in here, as Matplotlib is slow to import."""
        return ()

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        """Return the topic's text for the dataset card (README). `rows` maps each table to its row count."""
        return CardText()
