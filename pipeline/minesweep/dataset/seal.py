"""Exporting stored results as a dataset: Parquet tables, run records, figures, README and checksum index.

The same run always gives the same bytes, which is how publishing knows that nothing changed. Memory holds one
row group for each split.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from minesweep.base.errors import InputError
from minesweep.base.files import checksum, write_atomically
from minesweep.boards.identity import SPLITS
from minesweep.dataset import card
from minesweep.dataset.contents import ONLY_SPLIT, trial_rows
from minesweep.dataset.rebuild import configs
from minesweep.dataset.split_writer import GROUP_BYTES, SplitWriter
from minesweep.kinds import KIND_OF
from minesweep.present.results import Plot, Results
from minesweep.present.style import house_style
from minesweep.runs.report import ALWAYS_AS, FIGURES, plots
from minesweep.runs.store import Store
from minesweep.runs.store.card_text import card_checksum, card_of
from minesweep.runs.store.files import Folder
from minesweep.runs.store.index import CARD, FORMAT, RECORDS, Index, Split
from minesweep.runs.store.manifest import Content, Manifest, Pack, StoredFile
from minesweep.runs.store.packs import pack
from minesweep.runs.store.requests import encode_requests
from minesweep.runs.store.summary import summaries
from minesweep.scoring.card import for_dataset
from minesweep.scoring.grading import COLUMNS

_SUMMARY_ROW_BYTES = 300


def seal(store: Store, target: Path, cover: card.Cover) -> Index:
    """Write a store as a dataset into the empty folder `target`, and return the dataset's index.

    Nothing is withheld here, so pass a `PublicView` to keep private values out.
    """
    tables, withheld = {}, {}
    for table, pieces in summaries(store):
        rows = ((ONLY_SPLIT, piece) for piece in pieces)
        tables[table.name] = _write_table(target, table.name, rows, GROUP_BYTES // _SUMMARY_ROW_BYTES)
    if not tables:
        raise InputError("the run has no results: its measure returned no values. Mend it, and run it again.")
    results = Results({name: target.absolute() / splits[ONLY_SPLIT].path for name, splits in tables.items()})
    for name in store.row_tables:
        kind = KIND_OF[name]
        group_rows = GROUP_BYTES // max(kind.row_bytes(point) for point, _ in store.results(kind.name))
        # A table with no rows has no file: `datasets` cannot load an empty one.
        if splits := _write_table(target, name, trial_rows(store, name, group_rows), group_rows):
            tables[name] = splits
        others = trial_rows(store, name, group_rows, withheld=True)
        if splits := _write_table(target, name, others, group_rows, f"{RECORDS}/withheld/{name}.parquet"):
            withheld[name] = splits[ONLY_SPLIT]
    _write_records(store, target / RECORDS)

    figures = list(_write_figures(target, results))
    facts = card.CardFacts(store, tables, _checksums(target), results, figures, cover)
    models, task = _for_models(target, facts)
    texts = configs(store) | task | {CARD: card.render(facts, models)}
    for path, text in texts.items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_text(text, encoding="utf-8", newline="\n")

    of_texts = {path: checksum(target / path) for path in texts} | {
        CARD: card_checksum(card_of(Folder(target)))
    }
    index = Index(
        FORMAT,
        tables,
        withheld,
        dict(sorted((facts.checksums | of_texts).items())),
        cover.title,
        cover.authors,
    )
    index.write(target)
    return index


def _checksums(target: Path) -> dict[str, str]:
    return {
        path.relative_to(target).as_posix(): checksum(path) for path in target.rglob("*") if path.is_file()
    }


def _write_records(store: Store, root: Path) -> None:
    """Write the manifest, requests and shard records, which `merge` and `verify` need besides the tables."""

    def write(place: str, content: Content) -> StoredFile:
        stored = StoredFile.of(place, content)
        with write_atomically(root / stored.path) as file:
            file.write(content.data)
        return stored

    packs = []
    for kind in sorted({store.points[at].kind for at, totals in store.totals.items() if totals.trials}):
        records = pack(kind, ((shard, None) for shard in store.shards(kind)))
        packs.append(Pack(kind, write(f"shards/{kind}", records.shards), None))
    requests = write("requests", Content.of(encode_requests(store.requests.values())))
    Manifest(store.runs, requests, packs, credits=store.credits).write(root)


def _for_models(target: Path, facts: card.CardFacts) -> tuple[str, dict[str, str]]:
    if not (test := facts.tables.get("positions", {}).get("test")):
        return "", {}
    files = (pq.ParquetFile(target.absolute() / path) for path in test.files)
    groups = (file.read_row_group(at, COLUMNS) for file in files for at in range(file.num_row_groups))
    return for_dataset((group.to_pandas() for group in groups), facts.location)


def _write_figures(target: Path, results: Results) -> Iterator[tuple[str, Plot]]:
    (target / FIGURES).mkdir()
    with house_style():
        for plot in plots(results):
            for file_type in ALWAYS_AS:
                (target / FIGURES / f"{plot.name}.{file_type}").write_bytes(plot.render(file_type))
            yield f"{FIGURES}/{plot.name}.png", plot


def _write_table(
    target: Path, name: str, pieces: Iterable[tuple[str, pa.Table]], group_rows: int, path: str | None = None
) -> dict[str, Split]:
    writers: dict[str, SplitWriter] = {}
    with ExitStack() as stack:
        for split, piece in pieces:
            if split not in writers:
                writer = SplitWriter(target, path or f"data/{name}/{split}.parquet", piece.schema, group_rows)
                writers[split] = stack.enter_context(closing(writer))
            writers[split].add(piece)
    return {split: writers[split].split for split in SPLITS if split in writers}
