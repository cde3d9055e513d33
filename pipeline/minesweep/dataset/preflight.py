"""Checking, before publishing, that Hugging Face's `datasets` library can open an exported dataset."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from minesweep.base.errors import MinesweepError
from minesweep.kinds import TABLES
from minesweep.runs.store.index import Index


def open_every_config(exported: Path, index: Index) -> None:
    """Open each table by streaming, which checks the card's paths and the schemas, and copies no row."""
    import datasets  # slow to import

    with TemporaryDirectory() as scratch:
        # Through links, as it would take a `[` or `*` in the folder's name for a pattern.
        view = shutil.copytree(exported.absolute(), f"{scratch}/dataset", copy_function=os.symlink)
        for name, splits in index.tables.items():
            try:
                opened = datasets.load_dataset(view, name, streaming=True, cache_dir=scratch)
                found = {split: rows.column_names for split, rows in opened.items()}
                if found != dict.fromkeys(splits, TABLES[name].schema.names):
                    raise ValueError("it finds other splits or columns than were written")
            except Exception as error:
                raise MinesweepError(
                    f"`datasets` cannot open the config {name}: {error}. Nothing was published."
                ) from None
