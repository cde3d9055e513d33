"""Searching, in rounds, for crossings: the mine densities at which a rate, such as wins, passes a level.

A round is a set of ordinary requests. The next round is chosen only once all their trials are stored, and is
recorded together with the last of those trials. So the rounds are the same for any number of workers, and
after any interruption.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil

from minesweep.base.wording import printable
from minesweep.kinds.crossings.series import curve_of, series_of, values_of, with_mines
from minesweep.model.crossing import Crossing, joined
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.tally import Totals
from minesweep.runs.store.manifest import RunRecord
from minesweep.runs.store.writer import Writer

_LEAST_GROWTH = 1.02  # of a point's trials, so that one whose measure seldom returns the name meets its cap


@dataclass
class _Series:
    """The points that differ only in their mine count, and the crossings being searched for among them."""

    model: Request  # a request of the first round, which the later ones copy
    crossings: tuple[Crossing, ...]
    points: dict[int, tuple[Point, Totals]] = field(default_factory=dict)  # all that are stored, by mines
    asked: dict[int, Request] = field(default_factory=dict)

    def wanted(self, crossing: Crossing) -> dict[int, int]:
        """Map mine counts to the total trials that one search wants next. Empty means the search is over."""
        curve = curve_of(list(self.points.values()), crossing.rate, crossing.level)
        goals = {}
        for mines, more in curve.wanted(crossing.precision * self.model.point.deal.board.cells).items():
            held = self.points[mines][1].stored.stop if mines in self.points else 0
            goals[mines] = max(held + more, ceil(held * _LEAST_GROWTH))
        return goals

    def next_round(self) -> Iterator[Request]:
        played = ((request, self.points[mines][1]) for mines, request in self.asked.items())
        if any(not request.is_done(totals) or request.has_given_up(totals) for request, totals in played):
            return  # a point has failed, or its solver cannot play
        goals = dict[int, int]()
        for crossing in self.crossings:
            wanted = self.wanted(crossing)
            if all(self.points[at][1].trials < crossing.cap for at in wanted.keys() & self.points.keys()):
                goals |= {at: max(goals.get(at, 0), min(goal, crossing.cap)) for at, goal in wanted.items()}
        yield from (self.request(mines, goal) for mines, goal in goals.items())

    def request(self, mines: int, trials: int) -> Request:
        point = with_mines(self.model.point, mines)
        self.points.setdefault(mines, (point, Totals()))
        kind, keep_rows = self.model.kind, self.model.keep_rows
        self.asked[mines] = Request(kind, point, trials, keep_rows=keep_rows, crossings=self.crossings)
        return self.asked[mines]


class Searches:
    def __init__(self, asked: Sequence[Request], writer: Writer) -> None:
        """Set up the searches that the requests start, resuming from the run folder's stored points."""
        self._first_round, self._writer, folder = asked, writer, writer.folder
        self._series: dict[object, _Series] = {}
        for request in (request for request in asked if request.crossings):
            begun = self._series.setdefault(series_of(request.point), _Series(request, ()))
            begun.crossings = joined(begun.crossings, request.crossings)
            begun.asked[request.point.columns["mines"]] = request
        for point in [*folder.points.values(), *(at.point for at in asked)] if self._series else ():
            if series := self._series.get(series_of(point)):
                mines = point.columns["mines"]
                series.points[mines] = point, folder.totals.get(point.id) or Totals()
                earlier = folder.requests.get(point.id)
                if earlier and earlier.crossings and not (earlier.precision or earlier.contest):
                    most = max(crossing.cap for crossing in series.crossings)
                    least = series.asked[mines].trials if mines in series.asked else 0
                    series.request(mines, max(least, min(earlier.trials, most)))

    @property
    def asked(self) -> list[Request]:
        """List the run's requests, including the latest request for each point that a round has chosen."""
        rounds = (request for series in self._series.values() for request in series.asked.values())
        return list({request.point.id: request for request in (*self._first_round, *rounds)}.values())

    @property
    def points(self) -> list[Point]:
        """Return one point per series, to show which solvers and measures later rounds will need."""
        return [series.model.point for series in self._series.values()]

    def begin(self, record: RunRecord) -> list[tuple[Request, Totals]]:
        """Record the run in its folder, and return each request to compute with its stored totals.

        The scheduler adds to these same `Totals` objects, which is how the searches see new results.
        """
        work = self._writer.begin(self.asked, record)
        for request, totals in work if self._series else ():
            if series := self._series.get(series_of(request.point)):
                series.points[request.point.columns["mines"]] = request.point, totals
        return work

    def next_round(self) -> list[tuple[Request, Totals]]:
        """Choose, record and return the next round's requests, each with its totals so far.

        An empty list means that every search is over.
        """
        work = [
            (request, series.points[request.point.columns["mines"]][1])
            for series in self._series.values()
            for request in list(series.next_round())
        ]
        if work:
            self._writer.ask(request for request, _ in work)
        return work

    @property
    def is_capped(self) -> bool:
        """Tell whether any search still wants trials. After a complete run, that means it hit its cap."""
        return any(series.wanted(each) for series in self._series.values() for each in series.crossings)

    def unknown_names(self) -> Iterator[str]:
        """Yield an error message for each `crossing_of` name that the measure never returned."""
        for series in self._series.values():
            names = dict.fromkeys(name for each in series.points.values() for name in values_of(*each))
            for rate in {crossing.rate for crossing in series.crossings} - names.keys():
                yield printable(f"crossing_of={rate}: the measure returns {', '.join(names) or 'no names'}.")
