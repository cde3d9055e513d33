"""Verifying one kind of experiment's trials: per-trial rows against stored totals, and both by replaying."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from minesweep.dataset.verify.clicks import check_clicks
from minesweep.dataset.verify.recounting import agrees, check_totals, place_of
from minesweep.dataset.verify.replaying import Replayer
from minesweep.kinds.games.kind import Games
from minesweep.model.findings import Findings
from minesweep.model.kind import Kind
from minesweep.model.point import Point
from minesweep.runs.store import Store
from minesweep.runs.store.code_labels import settings_of


def check_trials(store: Store, kind: Kind, replayer: Replayer, findings: Findings) -> None:
    for point, totals in store.results(kind.name):
        _check_names(point, findings)
        for contradiction in kind.contradictions(point, totals):
            findings.fail(f"{point}: {contradiction}")
    _check_shards(store, kind, findings)
    if kind.trial_table:
        _check_rows(store, kind, kind.trial_table.name, replayer, findings)
    check_totals(store, kind, replayer, findings)


def _check_names(point: Point, findings: Findings) -> None:
    """Check the point's id, and its names for the board and click, which the id does not cover."""
    if point.is_dealt:
        findings.compare(str(point), point.columns, Point.dealt(point.kind, point.deal).columns)
    if point.stored_id and not point.has_own_code:
        findings.fail(f"{point} does not have that id")


def _check_shards(store: Store, kind: Kind, findings: Findings) -> None:
    """Check that no trial is stored twice, and that shards with one point id have the same settings."""
    last_id, last_stop = "", 0
    for shard in store.shards(kind.name):
        point = store.points[shard.point.id]
        if (shard.point.id, shard.start) < (last_id, last_stop) or not 0 <= shard.start < shard.stop:
            findings.fail(f"{place_of(kind.name, shard)}: these trials are counted twice, or out of order")
        if shard.point.columns != point.columns and settings_of(shard.point) != settings_of(point):
            findings.fail(f"{place_of(kind.name, shard)}: its id is also that of {point}")
        last_id, last_stop = shard.point.id, shard.stop


def _check_rows(store: Store, kind: Kind, table: str, replayer: Replayer, findings: Findings) -> None:
    counts: Counter[str] = Counter()
    suspects, best_games = set(), dict[str, tuple[float, int]]()
    for shard, rows in store.shards_with_rows(kind.name):
        if not rows:
            continue
        at = shard.point.id
        if kind.name == Games.name:
            if not np.array_equal(rows["trial"], np.arange(shard.start, shard.stop)):
                findings.fail(f"{place_of(table, shard)}: it has not exactly one row for each trial")
            scores = np.nan_to_num(rows["won"].to_numpy() - rows["luck"].to_numpy())
            best = float(scores.max()), counts[at] + int(scores.argmax())
            best_games[at] = max(best_games.get(at, best), best)
        counts[at] += len(rows)
        findings.checked["rows added up"] += len(rows)
        if not agrees(table, shard, kind.from_rows(shard.point, rows), findings):
            suspects.add(at)
    by_clicks = {at for at in counts if kind.name == Games.name and store.points[at].has_own_solver}

    def pieces(ids: set[str]) -> Iterator[tuple[Point, pa.Table]]:
        stored = store.shards_with_rows(kind.name) if ids else ()
        return ((shard.point, rows) for shard, rows in stored if rows and shard.point.id in ids)

    # Each point's best game joins the sample, or a forger could put all of its gain into one row's luck.
    chosen = {
        at: replayer.choose(store.points[at], count, best_games[at][1:] if at in best_games else ())
        for at, count in counts.items()
        if at not in by_clicks
    }
    replayer.rows(table, pieces(set(chosen)), chosen, suspects)
    check_clicks(pieces(by_clicks), replayer.random, findings)
