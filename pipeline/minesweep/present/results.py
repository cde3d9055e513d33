"""`Results`, the tables that figures are drawn from, and `Plot`, a finished figure.

Planning a run imports this module, so pandas and Matplotlib are imported only when needed.
"""

import io
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Results:
    files: Mapping[str, Path]  # of the summary tables, by name

    def __contains__(self, name: str) -> bool:
        return name in self.files

    def __getitem__(self, name: str) -> "pd.DataFrame":
        """Read a table, with the columns that `captions.describe` adds if its rows are about boards."""
        from minesweep.present.captions import frame_of

        frame = frame_of(self.read(name))
        # attach each crossing to the points it was estimated from, so that curves can mark it
        if "crossings" in self and "point_id" in frame:
            found = defaultdict(list)
            for row in self.read("crossings").to_pylist():
                for point_id in row["point_ids"].split():
                    found[point_id].append(row)
            frame["_crossings"] = frame["point_id"].map(lambda point_id: found[point_id])
        return frame

    def read(self, name: str, point_ids: list[str] | None = None) -> pa.Table:
        only = None if point_ids is None else [("point_id", "in", point_ids)]
        return pq.read_table(self.files[name].absolute(), partitioning=None, filters=only)


@dataclass(frozen=True)
class Plot:
    name: str  # of its file
    table: str  # the one it shows
    title: str
    caption: str
    figure: "Figure"

    def render(self, file_type: str = "png") -> bytes:
        """Save the figure as a file's bytes. No date is written, so the same data gives the same bytes."""
        undated = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
        buffer = io.BytesIO()
        # Left to `savefig`, the layout would cost a whole extra drawing.
        if engine := self.figure.get_layout_engine():
            engine.execute(self.figure)
            self.figure.set_layout_engine(None)
        self.figure.savefig(buffer, format=file_type, metadata=undated[file_type])
        return buffer.getvalue()
