"""Finding the stored point that measures a figure."""

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.model.table import Row


def best_point(table: pa.Table | None, **wanted: object) -> Row | None:
    """Find the matching row with the most trials. A folder may hold several seeds and solver versions."""
    if table is None:
        return None
    for column, value in wanted.items():
        table = table.filter(pc.equal(table[column], value))
    rows: list[Row] = table.to_pylist()
    return min(rows, key=_preference) if rows else None


def _preference(row: Row) -> tuple[int, int, str]:
    return -row.get("trials", 0), row.get("inexact_games", 0), row["point_id"]
