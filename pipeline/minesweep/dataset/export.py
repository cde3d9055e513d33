"""Write a run as a dataset: a Parquet file per table and split, figures, the card and the index.

The same results give the same bytes, however their shards were cut. That is how publishing knows that
nothing changed. Memory holds one row group for each split.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.boards.identity import SPLITS
from minesweep.dataset import card
from minesweep.dataset.contents import ONLY_SPLIT, public, trial_rows, trial_tables
from minesweep.dataset.index import Index, Split, checksum
from minesweep.dataset.privacy import scrub, secrets_in
from minesweep.kinds import KIND_OF, KINDS, TABLES
from minesweep.present.results import Plot, Results
from minesweep.present.style import house_style
from minesweep.runs.aggregate import summaries
from minesweep.runs.report import FIGURES, plots
from minesweep.runs.store import RunFolder

_GROUP_BYTES = 16 << 20  # in memory; the hub's viewer reads row groups of up to 100 MB
_SUMMARY_GROUP_ROWS = _GROUP_BYTES // 300


def export(folder: RunFolder, target: Path, licence: str, repo: str | None) -> Index:
    """`target` is an empty folder. `repo` is only for the examples in the card."""
    tables = {}
    for table, pieces in summaries(folder):
        rows = ((ONLY_SPLIT, public(piece)) for piece in pieces)
        tables[table.name] = _write_table(target, table.name, rows, _SUMMARY_GROUP_ROWS)
    results = Results({name: target / splits[ONLY_SPLIT].path for name, splits in tables.items()})
    for name in trial_tables(folder):
        kind = KIND_OF[name]
        group_rows = _GROUP_BYTES // max(kind.row_bytes(point) for point, _ in folder.results(kind.name))
        # A table with no rows has no file: `datasets` cannot load an empty one.
        if splits := _write_table(target, name, trial_rows(folder, name, group_rows), group_rows):
            tables[name] = splits

    facts = card.Facts(folder, tables, results, list(_write_figures(target, results)), licence, repo)
    (target / card.CARD).write_text(card.render(facts), encoding="utf-8", newline="\n")
    if card.needs_config(folder):
        config = (folder.path / "config.yaml").read_text(encoding="utf-8-sig")
        config = scrub(config, secrets_in(folder.points.values()))
        (target / card.CONFIG).parent.mkdir(parents=True)
        (target / card.CONFIG).write_text(f"# @package _global_\n{config}", encoding="utf-8", newline="\n")

    files = sorted(path for path in target.rglob("*") if path.is_file())
    checksums = {path.relative_to(target).as_posix(): checksum(path) for path in files}
    index = Index(tables, checksums, _partial_points(folder))
    index.write(target)
    return index


def _partial_points(folder: RunFolder) -> list[str]:
    return [
        point_id
        for point_id, totals in folder.totals.items()
        if totals.stored.stop != totals.trials
        or (KINDS[folder.points[point_id].kind].trial_table and totals.trials_with_rows < totals.trials)
    ]


def _write_figures(target: Path, results: Results) -> Iterator[tuple[str, Plot]]:
    (target / FIGURES).mkdir()
    with house_style():
        for plot in plots(results):
            path = f"{FIGURES}/{plot.name}.png"
            (target / path).write_bytes(plot.render())
            yield path, plot


def _write_table(
    target: Path, name: str, pieces: Iterable[tuple[str, pa.Table]], group_rows: int
) -> dict[str, Split]:
    files: dict[str, _SplitFile] = {}
    with ExitStack() as stack:
        for split, piece in pieces:
            if split not in files:
                file = _SplitFile(target, f"data/{name}/{split}.parquet", TABLES[name].schema, group_rows)
                files[split] = stack.enter_context(closing(file))
            files[split].add(piece)
    return {split: Split(files[split].path, files[split].rows) for split in SPLITS if split in files}


class _SplitFile:
    """A Parquet file with row groups of one length, whatever the lengths of the pieces it is given."""

    def __init__(self, target: Path, path: str, schema: pa.Schema, group_rows: int) -> None:
        self.path, self.rows = path, 0
        self._group_rows = group_rows
        self._waiting = [schema.empty_table()]
        self._written = 0
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        self._writer = pq.ParquetWriter(target / path, schema, compression="zstd", write_page_index=True)

    def add(self, piece: pa.Table) -> None:
        self._waiting.append(piece)
        self.rows += len(piece)
        while self.rows - self._written >= self._group_rows:
            self._write_group()

    def close(self) -> None:
        if self.rows > self._written:
            self._write_group()
        self._writer.close()

    def _write_group(self) -> None:
        waiting = pa.concat_tables(self._waiting)
        group = waiting.slice(0, self._group_rows).combine_chunks()  # chunks would decide where pages end
        self._writer.write_table(group, row_group_size=len(group))
        self._written += len(group)
        self._waiting = [waiting.slice(len(group))]
