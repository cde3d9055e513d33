"""Verify a run folder: rows against shards, shards against summaries, and a sample against the engine."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from minesweep.base.csv_text import write_csv
from minesweep.dataset.verify.replaying import Replayer
from minesweep.kinds import KINDS, SUMMARIES
from minesweep.model.findings import Findings
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.tally import Shard, Tally
from minesweep.runs.aggregate import summaries
from minesweep.runs.store import RunFolder
from minesweep.runs.store.folder import SUMMARY


def check_run(folder: RunFolder, replayer: Replayer, findings: Findings) -> None:
    findings.checked["checksums"] += len(folder.manifest.files)
    if not folder.damage:
        findings.unfinished = folder.unfinished
    for fault in folder.damage:
        findings.fail(fault)
    for path in folder.manifest.strays(folder.path):
        findings.fail(f"{path} is not in the manifest; `minesweep report` takes it in or sets it aside")
    # Read a changed file all the same, to tell what in it was changed.
    folder.faults = {
        file: fault for file, fault in folder.faults.items() if not file.locate(folder.path).exists()
    }
    for kind in KINDS.values():
        with findings.reading(f"trials/{kind.name}" if kind.trial_table else f"shards/{kind.name}"):
            if kind.trial_table:
                _check_rows(folder, kind, replayer, findings)
            recount(folder, kind, replayer, findings)
    with findings.reading(SUMMARY):
        _check_summaries(folder, findings)


def _check_rows(folder: RunFolder, kind: Kind, replayer: Replayer, findings: Findings) -> None:
    place = f"trials/{kind.name}"
    counts: Counter[str] = Counter()
    suspects = set()
    for shard, rows in folder.shards_with_rows(kind.name):
        if rows:
            counts[shard.point.id] += len(rows)
            findings.checked["rows added up"] += len(rows)
            if not adds_up(place, shard, rows, findings):
                suspects.add(shard.point.id)
    pieces = ((shard.point, rows) for shard, rows in folder.shards_with_rows(kind.name) if rows)
    replayer.rows(place, pieces, counts, suspects)


def adds_up(place: str, shard: Shard, rows: pa.Table, findings: Findings) -> bool:
    if shard.won is not None:
        won = np.unpackbits(np.frombuffer(shard.won, np.uint8), count=len(rows), bitorder="little")
        for row in np.flatnonzero(won != rows["won"].to_numpy())[:1]:
            findings.fail(f"{place}, {shard.point}, trial {shard.start + row}: won differs from its shard's")
            return False
    again = KINDS[shard.point.kind].from_rows(shard.point, rows)
    return findings.compare(_where(place, shard), shard.tally | _scores(shard), again.tally | _scores(again))


def _scores(held: Shard | Computed) -> Tally:
    """Adjusted differences and verdicts rest on them."""
    return {} if held.scores is None else {"scores": held.scores}


def recount(folder: RunFolder, kind: Kind, replayer: Replayer, findings: Findings) -> None:
    """Shards that have no rows can only be computed again whole."""

    def rowless() -> Iterator[tuple[Shard, Point]]:
        for shard in folder.shards(kind.name):
            if shard.rows is None and (point := replayer.runnable(shard.point)):
                yield shard, point

    costs = [(shard.stop - shard.start, shard.cpu_seconds) for shard, _ in rowless()]
    chosen = replayer.blocks(kind, [trials for trials, _ in costs], [seconds for _, seconds in costs])
    for block, (shard, point) in enumerate(rowless()):
        if block in chosen:
            again = kind.compute(point, shard.start, shard.stop)
            known = {name: count for name, count in shard.tally.items() if count is not None}
            findings.compare(
                _where(f"shards/{kind.name}", shard), known | _scores(shard), again.tally | _scores(again)
            )


def _where(place: str, shard: Shard) -> str:
    return f"{place}, {shard.point}, trials {shard.start} to {shard.stop - 1}"


def _check_summaries(folder: RunFolder, findings: Findings) -> None:
    unexpected = set(folder.summary_names) & set(SUMMARIES)
    for table, pieces in summaries(folder):
        path = f"{SUMMARY}/{table.name}.parquet"
        if table.name not in unexpected:
            findings.fail(f"{path} is missing; `minesweep report` rebuilds it")
            continue
        unexpected.remove(table.name)
        recomputed = pa.concat_tables(pieces)
        with findings.reading(path):
            stored = folder.summary(table.name)
            findings.compare_tables(path, table, stored, recomputed)
            _check_csv(folder, table.name, stored, findings)
    for name in sorted(unexpected):
        findings.fail(f"{SUMMARY}/{name}.parquet: nothing that is stored gives this table")


def _check_csv(folder: RunFolder, name: str, table: pa.Table, findings: Findings) -> None:
    path = f"{SUMMARY}/{name}.csv"
    if not (folder.path / path).exists():
        findings.fail(f"{path} is missing; `minesweep report` rebuilds it")
        return
    expected = io.BytesIO()
    write_csv(table, expected)
    stored = (folder.path / path).read_bytes().removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    for number, (line, wanted) in enumerate(zip_longest(stored, expected.getvalue().splitlines()), 1):
        if line != wanted:
            findings.fail(f"{path}, line {number}: differs from {name}.parquet")
            return
