"""Compute stored trials again, and compare."""

import time
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

import pyarrow as pa

from minesweep.dataset.verify.findings import Findings
from minesweep.kinds import KINDS
from minesweep.model.point import Point

SEARCH_SECONDS = 30  # of processor time, to find the trial behind a total that does not add up
_STEP = 200  # rows replayed at once
# Kinds without rows are recounted in whole blocks. A sampled game pays for this many of their trials.
_COUNTS_PER_TRIAL = {"first_click": 20_000, "fifty_fifty": 1_000_000}


class Replayer:
    def __init__(self, findings: Findings, sample: int | None, random: Random) -> None:
        self._findings, self._sample, self._random = findings, sample, random
        self._search_left = float(SEARCH_SECONDS)

    def at_hand(self, point: Point) -> Point | None:
        ready = point.at_hand()
        if ready is None:
            whose = "a user's solver" if point.has_own_solver else "a solver version that this release lacks"
            self._findings.skip(point.id, f"not replayed: played by {whose}")
        return ready

    def rows(
        self,
        place: str,
        pieces: Iterable[tuple[Point, pa.Table]],
        counts: Mapping[str, int],
        suspects: set[str],
    ) -> None:
        """Replay a sample of `pieces`, which hold `counts` rows of each point, and search the `suspects`."""
        chosen = self._choose(counts)
        passed = dict.fromkeys(counts, 0)
        suspects = set(suspects)
        for point, rows in pieces:
            first, passed[point.id] = passed[point.id], passed[point.id] + len(rows)
            if (ready := self.at_hand(point)) is None:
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

    def blocks(self, kind: str, sizes: Sequence[int], at_least_one: bool = False) -> set[int]:
        """Which of some blocks of trials to recount: at random, those that the sample's size pays for."""
        left = sum(sizes) if self._sample is None else self._sample * _COUNTS_PER_TRIAL.get(kind, 1)
        chosen: set[int] = set()
        for block in self._random.sample(range(len(sizes)), len(sizes)):
            if sizes[block] <= left or (at_least_one and left > 0 and not chosen):
                left -= sizes[block]
                self._findings.checked[f"trials of {kind} recounted"] += sizes[block]
                chosen.add(block)
        return chosen

    def _choose(self, counts: Mapping[str, int]) -> dict[str, list[int]] | None:
        """Each point gets an equal share, so that a small one is not drowned by a large one."""
        if self._sample is None:
            return None
        points = self._random.sample(sorted(counts), min(len(counts), self._sample))
        share = self._sample // max(len(points), 1)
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
        again: dict[object, dict[str, Any]] = {}
        for start, stop in _runs(rows["trial"].to_pylist()):
            computed = KINDS[point.kind].compute(point, start, stop).rows
            again |= {_key(row): row for row in (computed.to_pylist() if computed else ())}
        self._findings.checked[f"rows of {point.kind} replayed"] += len(rows)
        agrees = True
        for row in rows.to_pylist():
            where = f"{place}, {point}, trial {row['trial']}" + (
                f", move {row['move']}" if "move" in row else ""
            )
            if _key(row) not in again:
                self._findings.fail(f"{where}: replaying gives no such row")
            agrees &= _key(row) in again and self._findings.compare(where, row, again[_key(row)])
        return agrees


def _key(row: Mapping[str, Any]) -> object:
    return row["trial"], row.get("move")


def _runs(trials: Iterable[int]) -> list[list[int]]:
    """The trials as ranges of consecutive ones."""
    runs: list[list[int]] = []
    for trial in sorted(set(trials)):
        if runs and runs[-1][1] == trial:
            runs[-1][1] += 1
        else:
            runs.append([trial, trial + 1])
    return runs
