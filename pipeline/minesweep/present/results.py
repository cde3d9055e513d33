"""The summary tables, read for showing."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow.dataset
import pyarrow.parquet as pq

from minesweep.present import captions

_HISTOGRAMS = "opening_sizes"


class Results:
    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = files
        self.tables = {name: _read(file) for name, file in files.items() if name != _HISTOGRAMS}
        for name, table in self.tables.items():
            if "point_id" in table and "board" in table:
                self.tables[name] = captions.describe(table)
        if "comparisons" in self.tables:
            pairs = captions.describe_pairs(self.tables["comparisons"], self.tables["games"])
            self.tables["comparisons"] = pairs

    def histograms(self, point_ids: list[str]) -> pd.DataFrame:
        """Only of these points: the whole table has hundreds of rows for each."""
        rows = pyarrow.dataset.dataset(self._files[_HISTOGRAMS]).to_table(
            ["point_id", "opened", "count"], pyarrow.dataset.field("point_id").isin(point_ids)
        )
        return pd.DataFrame(rows.to_pandas())


def _read(file: Path) -> pd.DataFrame:
    table = pq.read_table(file, partitioning=None)
    frame: pd.DataFrame = table.to_pandas()
    if "seed" in frame:  # beside a null, a large seed would be rounded to a float
        frame["seed"] = pd.array(table["seed"].to_pylist(), dtype="Int64")
    return frame
