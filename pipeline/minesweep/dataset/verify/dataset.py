"""Verify an exported dataset. It has no shards, so its summaries are recomputed from its rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from minesweep.base.ranges import Ranges
from minesweep.dataset.contents import ONLY_SPLIT
from minesweep.dataset.sources import Dataset
from minesweep.dataset.verify.replaying import Replayer
from minesweep.kinds import KINDS, TABLES, TOPICS
from minesweep.model.findings import Findings
from minesweep.model.point import Point
from minesweep.model.table import Row, Table, conform
from minesweep.model.tally import Tally, Totals, add_tallies

_BATCH_ROWS = 8192
_NOT_RECOMPUTED = ("cpu_seconds", "note")  # a measurement, and wording that a release may change


def check_dataset(dataset: Dataset, replayer: Replayer, findings: Findings) -> None:
    for path in dataset.index.checksums:
        findings.checked["checksums"] += 1
        if fault := dataset.fault(path):
            findings.fail(fault)
    audit = _Audit(dataset, replayer, findings)
    for topic in TOPICS:
        if audit.splits(name := topic.summaries[0].name):
            with findings.reading(f"data/{name}"):
                topic.audit(audit)


def recomputable(stored: pa.Table) -> pa.Table:
    return stored.drop_columns([name for name in _NOT_RECOMPUTED if name in stored.column_names])


class _Audit:
    """`model.topic.Audit` says what each method does."""

    def __init__(self, dataset: Dataset, replayer: Replayer, findings: Findings) -> None:
        self._dataset, self._replayer, self.findings = dataset, replayer, findings
        self.partial_points = set(dataset.index.partial_points)

    def splits(self, table: str) -> Mapping[str, str]:
        return {name: split.path for name, split in self._dataset.index.tables.get(table, {}).items()}

    def summary(self, table: str) -> pa.Table:
        return pa.concat_tables(file.read() for file in self._files(table))

    def pieces(self, kind: str, split: str | None = None) -> Iterator[tuple[Point, pa.Table]]:
        table = _trial_table(kind)
        # A change in any of these starts a new piece, so that one changed row is caught.
        naming = [column.name for column in KINDS[kind].point_columns]
        for file in self._files(table.name, split):
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(_BATCH_ROWS, [group]):
                    rows = conform(pa.table(batch), table.schema)
                    ends = (pc.run_end_encode(batch[name]).run_ends.to_pylist() for name in naming)
                    for start, stop in pairwise(sorted({0}.union(*ends))):
                        point = KINDS[kind].point_of(rows.select(naming).slice(start, 1).to_pylist()[0])
                        yield point, rows.slice(start, stop - start)

    def compare(self, table: str, expected: Iterable[Row], but: Iterable[str] = ()) -> set[str]:
        stored = self.summary(table)
        if but:
            stored = stored.filter(~pc.field("point_id").isin(list(but)))
        stored = recomputable(stored)
        recomputed = pa.Table.from_pylist(list(expected), TABLES[table].schema)
        return self.findings.compare_tables(self.splits(table)[ONLY_SPLIT], TABLES[table], stored, recomputed)

    def check_totals(self, kind: str, totals: Mapping[str, Totals]) -> set[str]:
        expected: defaultdict[str, list[Row]] = defaultdict(list)
        skipped = set()
        for point_id, point in self._points(kind).items():
            if point_id not in totals and point_id in self.partial_points:
                skipped.add(point_id)
                self.findings.skip(point_id, "not added up: the dataset lacks some of their rows")
            elif point_id in totals:
                # The names of the board and the click are worked out again, to check them too.
                dealt = Point.dealt(kind, point.deal).columns if point.is_dealt else {}
                own = point.row | {**dealt, "point_id": _key(point, point_id)}
                for table, rows in KINDS[kind].summarize(point, totals[point_id]).items():
                    expected[table] += (own | row for row in rows)
        held = (table.name for table in KINDS[kind].summaries if self.splits(table.name))
        return set().union(*(self.compare(name, expected[name], but=skipped) for name in held))

    def check_rows(self, kind: str, trials: Mapping[str, int] | None = None) -> None:
        table = _trial_table(kind)
        promised = {_key(point, at): point.row | {"point_id": at} for at, point in self._points(kind).items()}
        totals: defaultdict[str, Totals] = defaultdict(Totals)
        counts: Counter[str] = Counter()
        for point, rows in self.pieces(kind):
            stored_id, numbers = rows["point_id"][0].as_py(), rows["trial"].to_numpy()
            place = f"{self.splits(table.name)[ONLY_SPLIT]}, {point}"
            counts[point.id] += len(rows)
            self.findings.checked["rows added up"] += len(rows)
            if not (row := promised.get(_key(point, stored_id))):
                self.findings.fail(f"{place}, trial {numbers[0]}: no summary has this point")
                continue
            self.findings.compare(f"{place}, trial {numbers[0]}", point.row | {"point_id": stored_id}, row)
            if row["point_id"] in self.partial_points:
                continue
            total = totals[row["point_id"]]
            total.tally = add_tallies(total.tally, KINDS[kind].tally_rows(point, rows))
            if trials is not None:
                total.stored = Ranges([(0, trials.get(stored_id, 0))])
                continue
            first = total.trials
            total.stored.add(first, first + len(rows))
            if len(misplaced := np.flatnonzero(numbers != np.arange(first, first + len(rows)))):
                self.findings.fail(f"{place}: trial {first + misplaced[0]} is not in its place")
        self.replay(kind, counts, self.check_totals(kind, totals))

    def replay(self, kind: str, counts: Mapping[str, int], suspects: Iterable[str] = ()) -> None:
        self._replayer.rows(f"data/{_trial_table(kind).name}", self.pieces(kind), counts, suspects)

    def recount(self, kind: str, trials: Mapping[str, int]) -> Iterator[tuple[Point, Tally]]:
        if self._dataset.index.format > 1:
            return  # its records are recounted instead, which reaches into the largest points too
        points = self._points(kind)
        whole = [
            (points[at], count) for at, count in trials.items() if count and at not in self.partial_points
        ]
        for block in sorted(self._replayer.blocks(KINDS[kind], [count for _, count in whole])):
            point, count = whole[block]
            yield point, KINDS[kind].compute(point, 0, count).tally

    def _points(self, kind: str) -> dict[str, Point]:
        rows = self.summary(KINDS[kind].summaries[0].name).to_pylist()
        return {row["point_id"]: KINDS[kind].point_of(row) for row in rows}

    def _files(self, table: str, only: str | None = None) -> Iterator[pq.ParquetFile]:
        """Also one that fails its checksum, to tell what in it was changed."""
        splits = (
            split for name, split in self._dataset.index.tables.get(table, {}).items() if only in (None, name)
        )
        for path in (path for split in splits for path in split.files):
            if not self._dataset.files.has(path):
                raise ValueError(f"it needs {path}")
            with pq.ParquetFile(self._dataset.files.fetch(path)) as file:
                yield file


def _trial_table(kind: str) -> Table:
    table = KINDS[kind].trial_table
    assert table, f"{kind} keeps no rows, so it needs an audit of its own"
    return table


def _key(point: Point, stored_id: str) -> str:
    """Scrubbing may have changed the text from which the id of a user's code was made."""
    return stored_id if point.has_own_code else point.id
