"""Compute stored trials again, and compare."""

import time
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from math import ceil, inf
from random import Random

import pyarrow as pa

from minesweep.kinds import KIND_OF, KINDS
from minesweep.model.findings import Findings
from minesweep.model.kind import Kind
from minesweep.model.point import Point
from minesweep.model.table import Row
from minesweep.runs.store import Store

SEARCH_SECONDS = 30  # of processor time, to find the trial behind a total that does not add up
_SECONDS_PER_ROW = 0.005  # of recounting, for each row of the sample: one trial of `optimal` can take minutes
_SHORTEST_SECONDS = 2
_STEP = 200  # rows replayed at once


class Replayer:
    def __init__(self, store: Store, findings: Findings, sample: int | None, random: Random) -> None:
        self._findings, self._sample, self._random = findings, sample, random
        self._store, self._ready = store, dict[str, Point | None]()
        self._search_left = float(SEARCH_SECONDS)

    def runnable(self, point: Point) -> Point | None:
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

    def rows(
        self,
        place: str,
        pieces: Iterable[tuple[Point, pa.Table]],
        counts: Mapping[str, int],
        suspects: Iterable[str],
    ) -> None:
        """Replay a sample of `pieces`, which hold `counts` rows of each point, and search the `suspects`."""
        chosen = self._choose(counts, KIND_OF[place].replays_per_row)
        passed = dict.fromkeys(counts, 0)
        suspects = set(suspects)
        for point, rows in pieces:
            first, passed[point.id] = passed[point.id], passed[point.id] + len(rows)
            if (ready := self.runnable(point)) is None:
                continue
            if chosen is None:
                for start in range(0, len(rows), _STEP):
                    self._replay(place, ready, rows.slice(start, _STEP))
                continue
            if point.id in suspects and self._search(place, ready, rows):
                suspects.remove(point.id)
                continue
            own = chosen.get(point.id, [])
            for row in own[bisect_left(own, first) : bisect_left(own, first + len(rows))]:
                self._replay(place, ready, rows.slice(row - first, 1))

    def blocks(self, kind: Kind, sizes: Sequence[int], seconds: Sequence[float] = ()) -> set[int]:
        """Which of some blocks of trials to recount: at random, those that the sample's size pays for.

        Given the `seconds` that each once took, the sample must pay for those too, and takes at least one.
        """
        left = inf if self._sample is None else self._sample * kind.recounts_per_row
        time_left = inf if self._sample is None else max(self._sample * _SECONDS_PER_ROW, _SHORTEST_SECONDS)
        chosen: set[int] = set()
        for block in self._random.sample(range(len(sizes)), len(sizes)) if left else ():
            took = seconds[block] if seconds else 0
            if took <= time_left and (sizes[block] <= left or (seconds and not chosen)):
                left, time_left = left - sizes[block], time_left - took
                chosen.add(block)
        if left and not chosen and min(seconds, default=inf) < SEARCH_SECONDS:
            chosen.add(seconds.index(min(seconds)))
        for block in chosen:
            self._findings.checked[f"trials of {kind.name} recounted"] += sizes[block]
        return chosen

    def _choose(self, counts: Mapping[str, int], per_row: float) -> dict[str, list[int]] | None:
        """Each point gets an equal share, so that a small one is not drowned by a large one."""
        if self._sample is None:
            return None
        sample = ceil(self._sample * per_row)
        points = self._random.sample(sorted(counts), min(len(counts), sample))
        share = sample // max(len(points), 1)
        return {at: sorted(self._random.sample(range(counts[at]), min(share, counts[at]))) for at in points}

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

    def _replay(self, place: str, point: Point, rows: pa.Table) -> bool:
        kind = KINDS[point.kind]
        assert kind.trial_table
        keys = kind.trial_table.keys[1:]
        later = {column.name for column in kind.trial_table.columns if column.added_later}
        again: dict[str, Row] = {}
        for start, stop in _runs(rows["trial"].to_pylist()):
            computed = kind.compute(point, start, stop).rows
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


def _runs(trials: Iterable[int]) -> list[list[int]]:
    """Group trial numbers into [start, stop] ranges of consecutive ones."""
    runs: list[list[int]] = []
    for trial in sorted(set(trials)):
        if runs and runs[-1][1] == trial:
            runs[-1][1] += 1
        else:
            runs.append([trial, trial + 1])
    return runs
