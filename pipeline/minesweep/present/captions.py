"""Short labels for points (rows of a summary table), made only of the settings in which they differ."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from minesweep.players.naming import IDENTITY, solver_names, swept_parameters
from minesweep.present.fields import layouts_dealt

# What a reader needs to know of a point, in the order it is told. `_` marks a column that `describe` adds.
SETTING = ["board", "convention", "click", "_player", "_seed"]
PARAMETER = "_parameter."


def frame_of(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas()
    if "seed" not in frame:
        return frame
    # Beside a null, a large seed would be rounded to a float.
    return describe(frame.assign(seed=pd.array(table["seed"].to_pylist(), dtype="Int64")))


def describe(points: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of `points` with the label columns that figures group by. Their names start with `_`."""
    points = points.copy()
    points["_size"] = points["cols"].astype(str) + "×" + points["rows"].astype(str)
    points["_cells"] = points["rows"].astype(int) * points["cols"].astype(int)
    points["_seed"] = [layouts_dealt(None if pd.isna(seed) else int(seed)) for seed in points["seed"]]
    if "solver" in points:
        points = points.join(_swept_parameters(points))
        points["_player"] = players(points)
    return points


def parameters(points: pd.DataFrame) -> list[str]:
    return [column for column in points.columns if column.startswith(PARAMETER)]


def players(points: pd.DataFrame, without: str = "") -> list[str]:
    rows = (dict(zip(IDENTITY, row, strict=True)) for row in points[list(IDENTITY)].to_numpy())
    return solver_names(rows, without.removeprefix(PARAMETER))


def varying(points: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    return [column for column in columns if column in points and points[column].nunique(dropna=False) > 1]


def common(points: pd.DataFrame, columns: Sequence[str]) -> str:
    """Join with commas the values of the `columns` that are the same in every row of `points`."""
    differ = varying(points, columns)
    shared = [column for column in columns if column in points and column not in differ]
    return ", ".join(str(points[column].iloc[0]) for column in shared)


def names(points: pd.DataFrame, columns: Sequence[str]) -> "pd.Series[str]":
    rows = points[list(columns)].astype(str).to_numpy()
    return pd.Series([", ".join(row) for row in rows], index=points.index, dtype=str)


def _swept_parameters(points: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each numeric parameter that varies within one solver's rows.

    The column is null in the rows of other solvers.
    """
    values: defaultdict[str, dict[object, object]] = defaultdict(dict)
    for name, group in points.groupby("solver"):
        swept = swept_parameters(str(name), list(group["solver_version"]), list(group["solver_params"]))
        for key, taken in swept.items():
            if all(type(value) in (int, float) for value in taken.values()):
                values[PARAMETER + key] |= {group.index[at]: value for at, value in taken.items()}
    return pd.DataFrame(values, index=points.index, dtype=float)
