"""Verify an exported dataset. It has no shards, so its summaries are recomputed from its rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from minesweep.base.ranges import Ranges
from minesweep.boards.identity import split_of
from minesweep.dataset.contents import KIND_OF, ONLY_SPLIT, TABLES
from minesweep.dataset.sources import Dataset
from minesweep.dataset.verify.findings import Findings
from minesweep.dataset.verify.replaying import Replayer
from minesweep.kinds import KINDS
from minesweep.kinds.games.comparisons import comparison
from minesweep.kinds.reproduction import MEASURING_KINDS, reproduce
from minesweep.model.kind import Kind, Row
from minesweep.model.point import Point
from minesweep.model.tally import Tally, Totals, add_tallies

_BATCH_ROWS = 8192
_NOT_RECOMPUTED = ("cpu_seconds", "note")  # a measurement, and wording that a release may change


def check_dataset(dataset: Dataset, replayer: Replayer, findings: Findings) -> None:
    for path in dataset.index.checksums:
        findings.checked["checksums"] += 1
        if fault := dataset.fault(path):
            findings.fail(fault)
    audit = _Audit(dataset, replayer, findings)
    checks = {
        "first_click": audit.first_clicks,
        "fifty_fifty": audit.fifty_fifties,
        "games": audit.games,
        "comparisons": audit.comparisons,
        "board_counts": audit.boards,
        "positions": audit.positions,
        "reproduction": audit.reproduction,
    }
    for name, check in checks.items():
        if name in dataset.index.tables:
            with findings.reading(f"data/{name}"):
                check()


class _Audit:
    def __init__(self, dataset: Dataset, replayer: Replayer, findings: Findings) -> None:
        self._dataset, self._replayer, self._findings = dataset, replayer, findings
        self._partial = set(dataset.index.partial_points)
        self._wins: dict[str, NDArray[np.uint8]] = {}  # a bit per game, for the comparisons

    def first_clicks(self) -> None:
        kind, stored = KINDS["first_click"], self._summary("first_click")
        histograms = self._summary("opening_sizes").select(["point_id", "opened", "count"])
        sizes: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for batch in histograms.to_batches(_BATCH_ROWS):
            for row in batch.to_pylist():
                sizes[row["point_id"]][row["opened"]] += row["count"]
        rows = stored.to_pylist()
        tallies = {}
        for row in rows:
            counts, cells = sizes[row["point_id"]], kind.point_of(row).deal.board.cells
            tallies[row["point_id"]] = {
                "sizes": [counts[size] for size in range(min(max(counts, default=0), cells) + 1)],
                "zeros": round(row["p_zero"] * row["trials"]),
            }
        totals = {at: _totals(sum(tally["sizes"]), tally) for at, tally in tallies.items()}
        self._check_summary(kind, stored, totals)
        for row, point, tally in self._recount(kind, rows, "trials"):
            self._findings.compare(f"{self._path('opening_sizes')}, {point}", tallies[row["point_id"]], tally)

    def fifty_fifties(self) -> None:
        kind, stored = KINDS["fifty_fifty"], self._summary("fifty_fifty")
        rows = stored.to_pylist()
        recounted = {
            row["point_id"]: _totals(row["placements_counted"], tally)
            for row, _, tally in self._recount(kind, rows, "placements_counted")
        }
        expected = []
        for row in rows:
            point = kind.point_of(row)
            (again,) = kind.summarize(point, recounted.get(point.id, Totals()))[kind.name]
            # Where the count was not repeated, it must still agree with the formula.
            by_formula = {
                f"exhaustive{cell}_fraction": again[f"p{cell or '_middle'}_fraction"]
                for cell in ("", "_end", "_rest")
                if row["placements_counted"]
            }
            expected.append(row | point.row | by_formula | again)
        self._compare("fifty_fifty", stored, expected)

    def games(self) -> None:
        self._check_rows("game_results", self._summary("games"))

    def boards(self) -> None:
        self._check_rows("boards", self._summary("board_counts"))

    def comparisons(self) -> None:
        games = {row["point_id"]: row for row in self._summary("games").to_pylist()}
        stored, expected = self._summary("comparisons"), []
        for row in stored.to_pylist():
            a, b = (games[row[side]] for side in ("point_a", "point_b"))
            if a["point_id"] in self._wins and b["point_id"] in self._wins:
                trials = min(a["trials"], b["trials"])
                counts = _paired(self._wins[a["point_id"]], self._wins[b["point_id"]], trials)
            else:
                trials = row["trials"]
                counts = round(row["win_rate_a"] * trials) - row["only_a"], row["only_a"], row["only_b"]
            again = comparison(KINDS["games"].point_of(a), KINDS["games"].point_of(b), trials, *counts)
            expected.append(again | {"point_a": a["point_id"], "point_b": b["point_id"]})
        self._compare("comparisons", stored, expected)

    def positions(self) -> None:
        """Their counts are from before repeats were dropped, so the splits' promises are checked instead."""
        suite = {board for _, rows in self._pieces("boards") for board in rows["layout_id"].to_pylist()}
        views: set[int] = set()
        counts: Counter[str] = Counter()
        for split in self._dataset.index.tables["positions"]:
            for point, rows in self._pieces("positions", split):
                counts[point.id] += len(rows)
                self._findings.checked["positions in their right split, and distinct"] += len(rows)
                for row in rows.select(["trial", "move", "view", "layout_id"]).to_pylist():
                    place = (
                        f"{self._path('positions', split)}, {point}, trial {row['trial']}, move {row['move']}"
                    )
                    if split_of(row["layout_id"]) != split or row["layout_id"] in suite:
                        self._findings.fail(f"{place}: its board does not belong in {split}")
                    if hash(row["view"]) in views:
                        self._findings.fail(f"{place}: its view occurs twice")
                    views.add(hash(row["view"]))
        self._replayer.rows("data/positions", self._pieces("positions"), counts, set())

    def reproduction(self) -> None:
        tables = {name: self._summary(name) for name in MEASURING_KINDS if name in self._dataset.index.tables}
        self._compare("reproduction", self._summary("reproduction"), reproduce(tables))

    def _check_rows(self, name: str, summary: pa.Table) -> None:
        kind = KINDS[KIND_OF[name]]
        promised = {_key(kind.point_of(row), row["point_id"]): row for row in summary.to_pylist()}
        totals: defaultdict[str, Totals] = defaultdict(Totals)
        counts: Counter[str] = Counter()
        passed: Counter[str] = Counter()
        for point, rows in self._pieces(name):
            stored_id = rows["point_id"][0].as_py()
            key = _key(point, stored_id)
            trials, first = rows["trial"].to_numpy(), passed[key]
            passed[key] += len(rows)
            counts[point.id] += len(rows)
            self._findings.checked["rows added up"] += len(rows)
            if key not in promised:
                self._findings.fail(
                    f"{self._path(name)}, {point}, trial {trials[0]}: no summary has this point"
                )
                continue
            row = promised[key]
            labels = point.row | {"point_id": stored_id}
            self._findings.compare(f"{self._path(name)}, {point}, trial {trials[0]}", labels, row)
            if row["point_id"] in self._partial:
                continue
            total = totals[row["point_id"]]
            total.stored.add(first, first + len(rows))
            total.tally = add_tallies(total.tally, kind.tally_rows(rows))
            if len(misplaced := np.flatnonzero(trials != np.arange(first, first + len(rows)))):
                self._findings.fail(
                    f"{self._path(name)}, {point}: trial {first + misplaced[0]} is not in its place"
                )
            elif "won" in rows.column_names and trials[-1] < row["trials"]:
                self._mark_wins(row, trials[rows["won"].to_numpy()])
        suspects = self._check_summary(kind, summary, totals)
        self._replayer.rows(f"data/{name}", self._pieces(name), counts, suspects)

    def _mark_wins(self, game: Row, won: NDArray[np.int64]) -> None:
        if game["point_id"] not in self._wins:
            self._wins[game["point_id"]] = np.zeros(game["trials"] // 8 + 1, np.uint8)
        np.bitwise_or.at(self._wins[game["point_id"]], won // 8, (1 << won % 8).astype(np.uint8))

    def _check_summary(self, kind: Kind, stored: pa.Table, totals: dict[str, Totals]) -> set[str]:
        name, expected, kept = kind.summaries[0].name, [], []
        for row in stored.to_pylist():
            point, total = kind.point_of(row), totals.get(row["point_id"])
            kept.append(total is not None or row["point_id"] not in self._partial)
            if not kept[-1]:
                self._findings.skip(row["point_id"], "not added up: the dataset lacks some of their rows")
            elif total and total.trials:
                # Scrubbing may have changed the text from which the id of a user's solver was made.
                labels = point.row | ({"point_id": row["point_id"]} if point.has_own_solver else {})
                dealt = Point.dealt(kind.name, point.deal).columns
                expected.append(labels | dict(dealt) | kind.summarize(point, total)[name][0])
        return self._compare(name, stored.filter(pa.array(kept, pa.bool_())), expected)

    def _recount(self, kind: Kind, rows: list[Row], size: str) -> Iterator[tuple[Row, Point, Tally]]:
        whole = [row for row in rows if row[size] and row["point_id"] not in self._partial]
        for block in sorted(self._replayer.blocks(kind.name, [row[size] for row in whole])):
            point = kind.point_of(whole[block])
            yield whole[block], point, kind.compute(point, 0, whole[block][size]).tally

    def _compare(self, name: str, stored: pa.Table, expected: list[Row]) -> set[str]:
        kept = [column for column in stored.column_names if column not in _NOT_RECOMPUTED]
        recomputed = pa.Table.from_pylist(expected, TABLES[name].schema)
        recomputed = recomputed.select([column for column in kept if column in recomputed.column_names])
        return self._findings.compare_tables(self._path(name), stored.select(kept), recomputed)

    def _path(self, name: str, split: str = ONLY_SPLIT) -> str:
        return self._dataset.index.tables[name][split].path

    def _open(self, name: str, split: str) -> pq.ParquetFile:
        path = self._path(name, split)
        if not self._dataset.files.has(path):
            raise ValueError(f"it needs {path}")
        return pq.ParquetFile(self._dataset.files.fetch(path))

    def _summary(self, name: str) -> pa.Table:
        with self._open(name, ONLY_SPLIT) as file:
            return file.read()

    def _pieces(self, name: str, only: str | None = None) -> Iterator[tuple[Point, pa.Table]]:
        """Runs of rows that agree in all their point's columns, so that a changed label starts a new one."""
        kind = KINDS[KIND_OF[name]]
        labels = ["point_id", *(column.name for column in kind.point_columns)]
        for split in [only] if only else self._dataset.index.tables.get(name, ()):
            with self._open(name, split) as file:
                for group in range(file.num_row_groups):
                    for batch in file.iter_batches(_BATCH_ROWS, [group]):
                        for start, stop in pairwise(_edges(batch, labels)):
                            piece = pa.table(batch.slice(start, stop - start))
                            point = kind.point_of(piece.select(labels).slice(0, 1).to_pylist()[0])
                            yield point, piece


def _key(point: Point, stored_id: str) -> str:
    """Scrubbing can make two points of a user's solver alike in all but their stored ids."""
    return stored_id if point.has_own_solver else point.id


def _edges(batch: pa.RecordBatch, columns: list[str]) -> list[int]:
    ends = (pc.run_end_encode(batch[name]).run_ends.to_pylist() for name in columns)
    return sorted({0}.union(*ends))


def _totals(trials: int, tally: Tally) -> Totals:
    return Totals(Ranges([(0, trials)]), tally)


def _paired(a: NDArray[np.uint8], b: NDArray[np.uint8], trials: int) -> tuple[int, int, int]:
    """Of the first `trials` games: those won by both, by a alone, and by b alone."""
    won_a, won_b = (int.from_bytes(bits.tobytes(), "little") & (1 << trials) - 1 for bits in (a, b))
    return (won_a & won_b).bit_count(), (won_a & ~won_b).bit_count(), (won_b & ~won_a).bit_count()
