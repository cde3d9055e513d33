"""Finding the row of a summary table to compare with a published figure."""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from minesweep.model.table import Row


def best_point(table: pa.Table | None, **wanted: object) -> Row | None:
    """Return the row with the most trials among those whose columns equal `wanted`, or None.

    Several rows can match, because a run may hold several seeds and solver versions.
    """
    if not table:
        return None
    matches = reduce(pc.and_, (pc.equal(table[column], pa.scalar(value)) for column, value in wanted.items()))
    if not pc.any(matches).as_py():
        return None
    rows: list[Row] = table.filter(matches).to_pylist()
    return min(rows, key=_preference)


def _preference(row: Row) -> tuple[int, int, str]:
    return -row.get("trials", 0), row.get("inexact_games", 0), row["point_id"]
