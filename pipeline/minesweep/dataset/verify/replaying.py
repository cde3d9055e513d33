"""Compute a sample of stored rows again, and compare."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from math import ceil
from random import Random

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.kinds import KINDS
from minesweep.kinds.games.kind import Games
from minesweep.model.findings import Findings
from minesweep.model.point import Point
from minesweep.model.table import Row
from minesweep.runs.store import Store

SEARCH_SECONDS = 30  # of processor time, to find the trial behind a total that does not add up
_STEP = 200  # rows replayed at once
_SAMPLES_FOR_RIVALS = 10  # shared among the points that have a rival on the leaderboard
_FEWEST_FOR_A_RIVAL = 20
_TIMED_GAMES, _WIDEST_GAP = 32, 200


class Replayer:
    """Chooses stored per-trial rows, computes them again, and reports differences to `findings`.

    `sample` is the number of each table's rows to replay, or None for all. Each of the `new` points, which a
    pull request adds or changes, gets a whole sample to itself.
    """

    def __init__(
        self, store: Store, findings: Findings, sample: int | None, random: Random, new: Collection[str] = ()
    ) -> None:
        self._findings, self.sample, self.random, self._new = findings, sample, random, new
        self._store, self._ready = store, dict[str, Point | None]()
        self._search_left, self._gaps = float(SEARCH_SECONDS), dict[str, int]()

    @cached_property
    def _points_of_kind(self) -> Counter[str]:
        return Counter(point.kind for point in self._store.points.values())

    @cached_property
    def _rivals(self) -> set[str]:
        """Return the ids of the built-in solvers' points that play the same boards as another point."""
        games = [point for point, _ in self._store.results(Games.name)]
        entries = Counter(point.deal for point in games)
        return {point.id for point in games if entries[point.deal] > 1 and not point.has_own_solver}

    def runnable(self, point: Point) -> Point | None:
        """Make a stored point ready to compute. If that is impossible, note why and return None."""
        if point.id not in self._ready:
            self._ready[point.id] = KINDS[point.kind].runnable(point, self._store)
        ready = self._ready[point.id]
        if ready is None:
            whose = (
                "a user's solver, and stored without its clicks"
                if point.has_own_solver
                else "a solver version that this release lacks"
            )
            made = "measured by a user's function" if "measure" in point.columns else f"played by {whose}"
            self._findings.skip(point.id, f"not replayed: {made}")
        return ready

    def share(self, point: Point) -> int:
        """Return how many of a point's trials to replay: at least one, unless `sample` is 0 or None."""
        sample = ceil((self.sample or 0) * KINDS[point.kind].replays_per_row)
        share = sample if point.id in self._new else ceil(sample / self._points_of_kind[point.kind])
        if point.id in self._rivals:
            for_a_rival = max(_SAMPLES_FOR_RIVALS * sample // len(self._rivals), _FEWEST_FOR_A_RIVAL)
            return max(share, min(sample, for_a_rival))
        return share

    def choose(self, point: Point, rows: int, also: Iterable[int]) -> Sequence[int]:
        """Return the sorted indices of the rows to replay, out of a point's `rows` rows.

        A random sample is extended by the indices in `also`.
        """
        share = rows if self.sample is None else self.share(point)
        if share >= rows:
            return range(rows)
        if self.runnable(point):
            (self.sampled if share else self.passed_over)(point)
        return sorted({*self.random.sample(range(rows), share), *also}) if share else []

    def sampled(self, point: Point) -> None:
        self._findings.skip(point.id, "checked by a sample only: `--sample all` computes every trial again")

    def passed_over(self, point: Point) -> None:
        self._findings.skip(
            point.id, "only added up, to save time: `--sample all` computes every trial again"
        )

    def rows(
        self,
        place: str,
        pieces: Iterable[tuple[Point, pa.Table]],
        chosen: Mapping[str, Sequence[int]],
        suspects: Iterable[str],
    ) -> None:
        """Replay the rows whose indices `chosen` lists for each point id.

        For `suspects`, the points whose totals did not add up, also search for the row that differs.
        """
        passed: Counter[str] = Counter()
        suspects = set(suspects)
        for point, rows in pieces:
            first, own = passed[point.id], chosen[point.id]
            passed[point.id] += len(rows)
            if (ready := self.runnable(point)) is None:
                continue
            if point.id in suspects and self.sample is not None and self._search(place, ready, rows):
                suspects.remove(point.id)
                continue
            here = own[bisect_left(own, first) : bisect_left(own, first + len(rows))]
            for start in range(0, len(here), _STEP):
                self._replay(place, ready, rows.take([row - first for row in here[start : start + _STEP]]))

    def _search(self, place: str, point: Point, rows: pa.Table) -> bool:
        for start in range(0, len(rows), _STEP):
            if self._search_left <= 0:
                break
            began = time.process_time()
            agrees = self._replay(place, point, rows.slice(start, _STEP))
            self._search_left -= min(time.process_time() - began, SEARCH_SECONDS / 10)  # less any compiling
            if not agrees:
                return True
        return False

    def _cheap_gap(self, point: Point) -> int:
        """Measure how many games take as long as the set-up of one engine call.

        Playing through a gap of that many unwanted games is cheaper than making a second call.
        """
        if point.kind == Games.name and point.id not in self._gaps:
            seconds = []
            for games in (1, 1, _TIMED_GAMES):  # the first call may compile
                began = time.process_time()
                Games().compute(point, 0, games)
                seconds.append(time.process_time() - began)
            each = max((seconds[2] - seconds[1]) / (_TIMED_GAMES - 1), seconds[1] / _WIDEST_GAP, 1e-9)
            self._gaps[point.id] = int(seconds[1] / each)
        return self._gaps.get(point.id, 0)

    def _replay(self, place: str, point: Point, rows: pa.Table) -> bool:
        kind = KINDS[point.kind]
        assert kind.trial_table
        keys = kind.trial_table.keys[1:]
        later = {column.name for column in kind.trial_table.columns if column.added_later}
        again: dict[str, Row] = {}
        trials = rows["trial"].to_pylist()
        for start, stop in _runs(trials, self._cheap_gap(point) if len(_runs(trials)) > _TIMED_GAMES else 0):
            computed = kind.compute(point, start, stop).rows
            computed = computed and computed.filter(pc.field("trial").isin(trials))
            again |= {_name(row, keys): row for row in (computed.to_pylist() if computed else ())}
        self._findings.checked[f"rows of {point.kind} replayed"] += len(rows)
        agrees = True
        for row in rows.to_pylist():
            name = _name(row, keys)
            if name not in again:
                self._findings.fail(f"{place}, {point}, {name}: replaying gives no such row")
            known = {
                column: value for column, value in row.items() if value is not None or column not in later
            }
            agrees &= name in again and self._findings.compare(
                f"{place}, {point}, {name}", known, again[name]
            )
        return agrees


def _name(row: Row, keys: Sequence[str]) -> str:
    return ", ".join(f"{key} {row[key]}" for key in keys)


def _runs(trials: Iterable[int], gap: int = 0) -> list[list[int]]:
    """Cover trial numbers with [start, stop] ranges, bridging up to `gap` trials between two of them."""
    runs: list[list[int]] = []
    for trial in sorted(set(trials)):
        if runs and trial - runs[-1][1] <= gap:
            runs[-1][1] = trial + 1
        else:
            runs.append([trial, trial + 1])
    return runs
