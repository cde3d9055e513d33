"""Older formats, converted as they are opened. No other module knows them, and no source is changed.

run 1       0.1.0, 0.2.0    Its manifest vouches for no summary, so one is computed from the shards.
                            0.1.0 kept only the last command's config, as config.yaml.
run 2       0.3.0           It reads as today's. Values from ${oc.env:...} are in its files, and listed in its
                            manifest so that publishing can withhold them.
dataset 1   0.1.0           It has no records: `Dataset1` works them out from its tables.
dataset 2   0.2.0           It reads as today's. Tables that it lacks are computed from its records.
dataset 3   0.3.0           The same. Its leaderboard ranks each entry on all of that entry's games.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minesweep.base.errors import DamageError
from minesweep.base.files import checksum
from minesweep.kinds import KINDS
from minesweep.kinds.review.tables import COSTLIEST, REGRET
from minesweep.model.request import Request
from minesweep.model.table import Row, Table
from minesweep.model.tally import Shard, Tally, Totals, subtract_tallies
from minesweep.runs.store.card_text import card_of
from minesweep.runs.store.index import CARD
from minesweep.runs.store.manifest import Manifest, RunRecord
from minesweep.runs.store.packs import ShardWithRows, shard_of
from minesweep.runs.store.reader import Store
from minesweep.runs.store.rows import Rows
from minesweep.runs.store.summary import summaries

MOST_REPLAYED = 10_000  # games of one point, which take the slowest solver half a minute
_SHARD_TRIALS = 65_536
_POSITION_SHARD_TRIALS = 500
_CONFIG = "conf/experiment/rebuild.yaml"

Summaries = Mapping[str, Sequence[Row]]  # one point's rows, by table


def migrated(store: Store) -> Store:
    """Adapt a run folder or dataset of any released format so that it reads like the current one."""
    if store.seal:
        return Dataset1(store.name, store.files) if store.seal.format == 1 else store
    if store.migrated and (file := store.path / "config.yaml").is_file():
        for run in store.runs:
            if run.config is None and run.config_sha256 == checksum(file):
                run.config = file.read_text("utf-8")
    return store


def has_first_odds(shard: Shard) -> bool:
    """Tell whether a user's solver played these games under release 0.1.0, which stored no luck.

    That release's odds differ from later ones in their last bits, so the solver may break a tie another way.
    """
    return shard.point.has_own_solver and "wins" in shard.tally and shard.tally.get("adjusted") is None


def recomputed(store: Store, stored_names: Container[str]) -> Iterator[tuple[Table, Iterable[pa.Table]]]:
    """Recompute the summary tables from the shards, for comparison with the stored tables.

    Yield each table's definition with its rows, in pieces.
    """
    for table, pieces in summaries(store, store.earlier_pairs):
        if table in (REGRET, COSTLIEST) and table.name in stored_names:
            yield _as_review_was_stored(table, pieces, store.stored_summary(table.name))
        else:
            yield table, pieces


def _as_review_was_stored(
    table: Table, pieces: Iterable[pa.Table], stored: pa.Table
) -> tuple[Table, Iterable[pa.Table]]:
    """Convert a recomputed review table to the layout of release 0.3.0, if `stored` has that layout.

    There `point_id` held the review's own id, and `costliest_guesses` had no extra rows as examples.
    """
    if "review_id" in stored.column_names:
        return table, pieces
    rows, keys = pa.concat_tables(pieces), ("point_id", *table.keys[1:])
    rows = rows.drop_columns("point_id").rename_columns({"review_id": "point_id"})
    if table is COSTLIEST:
        held = stored.select(keys).to_pylist()
        rows = rows.filter([key in held for key in rows.select(keys).to_pylist()])
    return replace(table, keys=keys), [rows]


def recomputable(store: Store, name: str, rows: pa.Table) -> pa.Table:
    """Reduce a summary table to the rows and columns that recomputing must reproduce.

    For a store in an older format, also clip the luck-adjusted rates to their valid range.
    """
    if not store.migrated:
        return rows
    rows = rows.drop_columns([at for at in ("cpu_seconds", "note") if at in rows.column_names])
    for column in (at for at in rows.column_names if at.startswith("adjusted_") and not at.endswith("_se")):
        lowest = -1.0 if "difference" in column else 0.0  # they were once free to stray past their bounds
        bounded = pc.min_element_wise(
            pc.max_element_wise(rows[column], lowest, skip_nulls=False), 1.0, skip_nulls=False
        )
        rows = rows.set_column(rows.column_names.index(column), column, bounded)
    cut_short = {
        at for at, point in store.points.items() if KINDS[point.kind].is_cut_short(point, store.totals[at])
    }
    left_out = cut_short | (store.lacking if isinstance(store, Dataset1) else set())
    if name == "comparisons":
        left_out = left_out | {shard.point.id for shard in store.shards("games") if shard.won is None}
        # Two users' solvers may change sides, once publishing has changed the text that they sort by.
        if any(point.stored_id for point in store.points.values()):
            own = [at for at, point in store.points.items() if point.has_own_solver]
            rows = rows.filter(~(pc.field("point_a").isin(own) & pc.field("point_b").isin(own)))
    for column in rows.column_names:
        if left_out and column.startswith("point_"):
            rows = rows.filter(~pc.field(column).isin(list(left_out)))
    return rows


class Dataset1(Store):
    """A dataset of format 1, which has no shard records: they are rebuilt from its rows and summaries.

    Built-in solvers replay games to recover two things that were not stored: the positions that were dropped
    as duplicates, and which games were won where no per-game rows were kept.
    """

    @cached_property
    def manifest(self) -> Manifest:
        """Build a manifest from the commands and versions in the dataset card (README)."""
        card = card_of(self.files)
        section = re.search(r"`cpu_seconds` aside:\n\n((?:    .*\n)+)(?s:.*?)It was computed with (.*)", card)
        commands = section[1].splitlines() if section else [f"# see the first {CARD}"]
        named = section[2].partition(" Solver versions")[0].rstrip(".").split(", ") if section else []
        versions = dict(each.partition(" ")[::2] for each in named)
        runs = [RunRecord(command.strip(), "", "", versions, finished=True) for command in commands]
        if self.seal and _CONFIG in self.seal.checksums:
            config = self.sealed_file(_CONFIG).read_text(encoding="utf-8")
            config = config.removeprefix("# @package _global_\n")  # it was written twice
            runs[-1].config, runs[-1].config_sha256 = config, sha256(config.encode()).hexdigest()
        return Manifest(runs)

    @cached_property
    def requests(self) -> dict[str, Request]:
        last = len(self.runs) - 1
        return {
            whole.point.id: Request(KINDS[whole.point.kind], whole.point, whole.stop, run=last)
            for whole in self._whole_points
        }

    @property
    def lacking(self) -> set[str]:
        """Return the ids of the points whose rebuilt shards hold fewer trials than were published."""
        return {at for at, request in self.requests.items() if self.totals[at].trials < request.trials}

    def shards(self, kind: str, point_id: str | None = None) -> Iterator[Shard]:
        return (at for at in self._shards if at.point.kind == kind and point_id in (None, at.point.id))

    def shards_with_rows(self, kind: str, point_id: str | None = None) -> Iterator[ShardWithRows]:
        if kind != "positions":
            return super().shards_with_rows(kind, point_id)
        published = self.sealed_rows(kind, point_id)
        return (item for whole in self.shards(kind, point_id) for item in self._sampled(whole, published))

    @cached_property
    def _whole_points(self) -> list[Shard]:
        """Build one shard per point, covering all its trials, from the summaries. Sort by point id."""
        assert self.seal
        shards = []
        for name, tally_of in _TALLIES.items():
            by_point: defaultdict[str, defaultdict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
            for table in (table.name for table in KINDS[name].summaries if table.name in self.seal.tables):
                for row in self.summary(table).to_pylist():
                    by_point[row["point_id"]][table].append(row)
            for point_id, tables in by_point.items():
                row = tables[KINDS[name].summaries[0].name][0]
                point = KINDS[name].point_of(row)
                point = point if point.id == point_id else replace(point, stored_id=point_id)
                trials, tally = row.get("trials") or row.get("placements_counted") or 0, tally_of(tables)
                rows = sum(tally.values()) if name == "positions" else None
                shards.append(Shard(point, 0, trials, tally, row.get("cpu_seconds") or 0.0, rows))
        return sorted(shards, key=lambda shard: shard.point.id)

    @cached_property
    def _shards(self) -> list[Shard]:
        shards, published = [], {kind: self.sealed_rows(kind) for kind in ("games", "boards")}
        for whole in filter(lambda whole: whole.stop, self._whole_points):
            rows = published.get(whole.point.kind)
            found = list(_with_rows(whole, rows)) if rows else [whole]
            found += self._without_rows(whole, Totals.of(found))
            self._check(whole, found)
            shards += sorted(found, key=lambda shard: shard.start)
        return shards

    def _without_rows(self, whole: Shard, with_rows: Totals) -> list[Shard]:
        point, missing = whole.point, with_rows.stored.gaps(whole.stop)
        if not missing:
            return []
        if point.kind == "games" and missing.count <= MOST_REPLAYED and (ready := point.runnable()):
            played = ((span, KINDS[point.kind].compute(ready, *span)) for span in missing)
            # They keep only the counts that the run once held, though the engine now reports more.
            return [
                _part(whole, *span, {name: again.tally[name] for name in whole.tally}, again.won)
                for span, again in played
            ]
        if len(list(missing)) > 1 or with_rows.stored.stop > whole.stop:
            self.notes.append(
                f"{point}: the totals of its trials without rows cannot be placed, and are left out."
            )
            return []
        if point.kind == "games":
            self.notes.append(
                f"{point}: {self.name} has only totals of {missing.count:,} games, so no comparison can use "
                "them. To mend that, merge the run folder that it was published from too."
            )
        ((start, stop),) = missing
        return [_part(whole, start, stop, subtract_tallies(whole.tally, with_rows.tally))]

    def _sampled(self, whole: Shard, published: Rows) -> Iterator[ShardWithRows]:
        """Yield a point's shards with their published positions, plus the duplicates that were dropped.

        The duplicates are recovered by playing the games again.
        """
        kind, ready, found = KINDS["positions"], whole.point.runnable(), []
        if ready is None:
            raise DamageError(f"{self.name} is damaged: {whole.point} is of no solver that made positions.")
        for start in range(0, whole.stop, _POSITION_SHARD_TRIALS):
            stop = min(whole.stop, start + _POSITION_SHARD_TRIALS)
            kept, again = published.between(ready.id, start, stop), kind.compute(ready, start, stop).rows
            assert again is not None
            keys = set(_moves(kept))
            repeats = again.filter(pa.array([key not in keys for key in _moves(again)], pa.bool_()))
            rows = pa.concat_tables([kept, repeats]).sort_by([("trial", "ascending"), ("move", "ascending")])
            found.append(shard_of(whole.point, start, stop, kind.from_rows(ready, rows), 0.0))
            yield found[-1], rows
        self._check(whole, found)

    def _check(self, whole: Shard, found: Sequence[Shard]) -> None:
        total = Totals.of(found)
        counts = {name: count for name, count in whole.tally.items() if name != "guesses_squared"}
        if total.trials == whole.stop and any(total.tally[name] != count for name, count in counts.items()):
            raise DamageError(f"{self.name} is damaged: the trials of {whole.point} do not give its summary.")


def _with_rows(whole: Shard, published: Rows) -> Iterator[Shard]:
    """Yield a shard for each run of consecutive trials that have a published row."""
    point = whole.point
    for first in range(0, whole.stop, _SHARD_TRIALS):
        last = first + _SHARD_TRIALS
        rows = published.between(point.id, first, last if last < whole.stop else 2**63)
        trials = rows["trial"].to_numpy()
        for run in filter(len, np.split(np.arange(len(rows)), np.flatnonzero(np.diff(trials) != 1) + 1)):
            computed = KINDS[point.kind].from_rows(point, rows.slice(run[0], len(run)))
            seconds = whole.cpu_seconds * (len(run) / whole.stop)
            yield shard_of(point, int(trials[run[0]]), int(trials[run[-1]]) + 1, computed, seconds)


def _part(whole: Shard, start: int, stop: int, tally: Tally, won: bytes | None = None) -> Shard:
    return Shard(whole.point, start, stop, tally, whole.cpu_seconds * ((stop - start) / whole.stop), won=won)


def _moves(positions: pa.Table) -> Iterator[tuple[int, int]]:
    return zip(positions["trial"].to_pylist(), positions["move"].to_pylist(), strict=True)


def _games(summaries: Summaries) -> Tally:
    (row,) = summaries["games"]
    games, error = row["trials"], row["mean_guesses_se"]
    guesses, squares = round(row["mean_guesses"] * games), None
    if row["sampling"] == "random":  # the standard error, solved for the sum of squares
        squares = round((error or 0) ** 2 * games * (games - 1) + guesses**2 / games)
    counts = {name: row[name] for name in ("wins", "no_guess_wins", "inexact_games", "errors")}
    return counts | {"guesses": guesses, "guesses_squared": squares}


def _first_click(summaries: Summaries) -> Tally:
    (row,) = summaries["first_click"]
    counts = {each["opened"]: each["count"] for each in summaries["opening_sizes"]}
    sizes = [counts.get(size, 0) for size in range(max(counts) + 1)]
    return {"sizes": sizes, "zeros": round(row["p_zero"] * row["trials"])}


def _fifty_fifty(summaries: Summaries) -> Tally:
    (row,) = summaries["fifty_fifty"]
    consistent = row["placements_consistent"] or 0
    shares = {"middle": "exhaustive", "end": "exhaustive_end", "rest": "exhaustive_rest"}
    mines = {cell: int(Fraction(row[f"{name}_fraction"] or 0) * consistent) for cell, name in shares.items()}
    return {"visited": row["placements_counted"] or 0, "consistent": consistent, **mines}


def _boards(summaries: Summaries) -> Tally:
    return {"no_guess": summaries["board_counts"][0]["no_guess_boards"]}


def _positions(summaries: Summaries) -> Tally:
    rows, stages = summaries["position_counts"], ("early", "middle", "late")
    return {f"{row['logic_needed']}_{stage}": row[stage] for row in rows for stage in stages}


_TALLIES: dict[str, Callable[[Summaries], Tally]] = {
    "games": _games,
    "first_click": _first_click,
    "fifty_fifty": _fifty_fifty,
    "boards": _boards,
    "positions": _positions,
}
