"""Verifying the files themselves: their checksums, and that their rows match the shard records."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.boards.identity import split_of
from minesweep.kinds import KINDS
from minesweep.model.findings import Findings
from minesweep.model.kind import Kind
from minesweep.model.point import Point
from minesweep.model.table import id_column
from minesweep.runs.store import Store


def check_checksums(store: Store, findings: Findings) -> None:
    if store.seal:
        findings.checked["checksums"] += len(store.seal.checksums)
        faults = [store.fault(path, sha256) for path, sha256 in store.seal.checksums.items()]
    else:
        findings.checked["checksums"] += len(store.manifest.files)
        findings.unfinished = None if store.damage else store.unfinished
        mend = "is not in the manifest; `minesweep report` takes it in or sets it aside"
        faults = [*store.damage, *(f"{path} {mend}" for path in store.manifest.strays(store.path))]
    for fault in filter(None, faults):
        findings.fail(fault)


def check_layout(store: Store, kind: Kind, findings: Findings) -> None:
    """Check that the files of per-trial rows have the points and row counts that the records state.

    pandas and `datasets` read only those files, and never the records.
    """
    if not (table := kind.trial_table):
        return
    naming = [column.name for column in kind.point_columns]
    counts: Counter[str] = Counter()
    # Rows that came from a dataset keep its withheld parameters, whatever a top-up knows since.
    as_recorded = {(shard.point.id, shard.point.params): shard.point for shard in store.shards(kind.name)}
    for rows in _groups(store.row_files(kind.name), [*naming, "trial"]):
        held = [name for name in naming if name in rows.column_names]  # 0.3.0 had no `review_id`
        key = id_column(held)
        for row in rows.group_by(held).aggregate([("trial", "min"), ("trial", "count")]).to_pylist():
            counts[row[key]] += row["trial_count"]
            place = f"{table.name}, point {row[key]}, trial {row['trial_min']}"
            recorded = as_recorded.get((row[key], Point(kind.name, row).params))
            if point := recorded or store.points.get(row[key]):
                findings.compare(place, {name: row[name] for name in held}, point.row | {key: point.id})
            else:
                findings.fail(f"{place}: no record has this point")
    for shard in store.shards(kind.name):
        counts[shard.point.id] -= shard.rows or 0
    for point_id in (at for at, surplus in counts.items() if surplus > 0 and at in store.points):
        findings.fail(f"{table.name}, {store.points[point_id]}: it has rows that no record has")
    if store.seal and "split" in table.schema.names:
        _check_splits(store, table.name, findings)


def _check_splits(store: Store, table: str, findings: Findings) -> None:
    """Check that each position is in its board's split, and that no visible position occurs twice.

    Also check that no position comes from a board of the table `boards`.
    """
    assert store.seal
    boards = (rows for _, rows in KINDS["boards"].published_rows(store))
    suite = {board for rows in boards for board in rows["layout_id"].to_pylist()}
    views: set[int] = set()
    for name, split in store.seal.tables.get(table, {}).items():
        columns = ["point_id", "trial", "move", "view", "layout_id", "split"]
        for rows in _groups(map(store.sealed_file, split.files), columns):
            findings.checked["positions in their right split, and distinct"] += len(rows)
            for row in rows.to_pylist():
                place = f"{split.path}, point {row['point_id']}, trial {row['trial']}, move {row['move']}"
                if {split_of(row["layout_id"]), row["split"]} != {name} or row["layout_id"] in suite:
                    findings.fail(f"{place}: its board does not belong in {name}")
                if hash(row["view"]) in views:
                    findings.fail(f"{place}: its view occurs twice")
                views.add(hash(row["view"]))


def _groups(paths: Iterable[Path], columns: list[str]) -> Iterator[pa.Table]:
    for path in paths:
        with pq.ParquetFile(path) as file:
            yield from (file.read_row_group(group, columns) for group in range(file.num_row_groups))
