"""Verify a kind's trials: rows against their shards' records, and both against the engine."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from minesweep.dataset.verify.clicks import check_clicks
from minesweep.dataset.verify.replaying import Replayer
from minesweep.kinds.games.kind import Games
from minesweep.model.findings import Findings
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.tally import Shard
from minesweep.runs.store import Store


def check_trials(store: Store, kind: Kind, replayer: Replayer, findings: Findings) -> None:
    for point, totals in store.results(kind.name):
        _check_names(point, findings)
        for contradiction in kind.contradictions(point, totals):
            findings.fail(f"{point}: {contradiction}")
    if kind.trial_table:
        _check_rows(store, kind, kind.trial_table.name, replayer, findings)
    _recount(store, kind, replayer, findings)


def _check_names(point: Point, findings: Findings) -> None:
    """Check the point's id, and its names for the board and click, which the id does not cover."""
    if point.is_dealt:
        findings.compare(str(point), point.columns, Point.dealt(point.kind, point.deal).columns)
    if point.stored_id and not point.has_own_code:
        findings.fail(f"{point} does not have that id")


def _check_rows(store: Store, kind: Kind, table: str, replayer: Replayer, findings: Findings) -> None:
    counts: Counter[str] = Counter()
    suspects = set()
    for shard, rows in store.shards_with_rows(kind.name):
        if rows:
            counts[shard.point.id] += len(rows)
            findings.checked["rows added up"] += len(rows)
            if kind.name == Games.name and not np.array_equal(
                rows["trial"], np.arange(shard.start, shard.stop)
            ):
                findings.fail(f"{_place(table, shard)}: it has not exactly one row for each trial")
            if not _agrees(table, shard, kind.from_rows(shard.point, rows), findings):
                suspects.add(shard.point.id)
    by_clicks = {at for at in counts if kind.name == Games.name and store.points[at].has_own_solver}

    def pieces(ids: set[str]) -> Iterator[tuple[Point, pa.Table]]:
        stored = store.shards_with_rows(kind.name) if ids else ()
        return ((shard.point, rows) for shard, rows in stored if rows and shard.point.id in ids)

    replayed = {at: count for at, count in counts.items() if at not in by_clicks}
    replayer.rows(table, pieces(set(replayed)), replayed, suspects)
    cut_short = {at for at in by_clicks if kind.is_cut_short(store.points[at], store.totals[at])}
    check_clicks(pieces(by_clicks), cut_short, findings)


def _recount(store: Store, kind: Kind, replayer: Replayer, findings: Findings) -> None:
    """Shards that have no rows can only be computed again whole."""

    def rowless() -> Iterator[tuple[Shard, Point]]:
        for shard in (shard for shard in store.shards(kind.name) if shard.rows is None):
            if shard.won is not None and (wins := int(shard.wins.sum())) != shard.tally["wins"]:
                findings.fail(
                    f"{_place(kind.name, shard)}: won has {wins:,} wins, and the total another number"
                )
            elif point := replayer.runnable(shard.point):
                yield shard, point

    sound = list(rowless())
    sizes, seconds = [at.stop - at.start for at, _ in sound], [at.cpu_seconds for at, _ in sound]
    for shard, point in (sound[block] for block in sorted(replayer.blocks(kind, sizes, seconds))):
        _agrees(kind.name, shard, kind.compute(point, shard.start, shard.stop), findings)


def _agrees(table: str, shard: Shard, again: Computed, findings: Findings) -> bool:
    if shard.won is not None and again.won is not None:
        for game in np.flatnonzero(shard.wins != replace(shard, won=again.won).wins)[:1]:
            findings.fail(
                f"{table}, {shard.point}, trial {shard.start + game}: won differs from its record's"
            )
            return False
    known = {
        name: value for name, value in {**shard.tally, "scores": shard.scores}.items() if value is not None
    }
    unknown = dict.fromkeys(known)  # so that a record cannot claim a count which its rows do not give
    return findings.compare(_place(table, shard), known, unknown | again.tally | {"scores": again.scores})


def _place(table: str, shard: Shard) -> str:
    return f"{table}, {shard.point}, trials {shard.start} to {shard.stop - 1}"
