"""Short names for points, made of only what tells them apart."""

import json
from collections.abc import Sequence

import pandas as pd

from minesweep.players.naming import abridged

# What a reader needs to know of a point, in the order it is told. `_` marks a column that `describe` adds.
SETTING = ["board", "convention", "click", "_player", "_seed"]
PARAMETER = "_parameter."


def describe(points: pd.DataFrame) -> pd.DataFrame:
    """`points` with columns of words for figures and tables to group by."""
    points = points.copy()
    points["_size"] = points["cols"].astype(str) + "×" + points["rows"].astype(str)
    points["_cells"] = points["rows"].astype(int) * points["cols"].astype(int)
    points["_seed"] = ["every layout" if pd.isna(seed) else f"seed {int(seed)}" for seed in points["seed"]]
    if "solver" in points:
        points = points.join(_swept_parameters(points))
        points["_player"] = players(points)
    return points


def describe_pairs(pairs: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """The comparisons, in the words of the described `games`."""
    by_id = games.set_index("point_id")
    a, b = (pairs[side].map(by_id["_player"]) for side in ("point_a", "point_b"))
    return pairs.assign(_seed=pairs["point_a"].map(by_id["_seed"]), _a=a, _b=b, _pair=a + " − " + b)


def parameters(points: pd.DataFrame) -> list[str]:
    return [column for column in points.columns if column.startswith(PARAMETER)]


def players(points: pd.DataFrame, without: str = "") -> list[str]:
    """Each point's solver, with the version, logic and parameters that differ among its namesakes."""
    names = points["solver"].astype(str)
    several_versions = points.groupby("solver")["solver_version"].transform("nunique") > 1
    names = names.where(~several_versions, names + " v" + points["solver_version"].astype(str))
    several_logics = points.groupby("solver")["logic"].transform("nunique") > 1
    say_logic = several_logics | (points["logic"] != "exact")
    names = names.where(~say_logic, names + " (" + points["logic"].astype(str) + ")")
    swept = {
        column.removeprefix(PARAMETER): list(points[column])
        for column in parameters(points)
        if column != without
    }
    settings = [
        [f"{key}={_tidy(values[row])}" for key, values in swept.items() if not pd.isna(values[row])]
        for row in range(len(points))
    ]
    told = abridged(list(points["solver"]), settings)
    return [" ".join([name, *own]) for name, own in zip(names, told, strict=True)]


def varying(points: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    return [column for column in columns if column in points and points[column].nunique(dropna=False) > 1]


def common(points: pd.DataFrame, columns: Sequence[str]) -> str:
    """What all of `points` share, of `columns`."""
    differ = varying(points, columns)
    shared = [column for column in columns if column in points and column not in differ]
    return ", ".join(str(points[column].iloc[0]) for column in shared)


def names(points: pd.DataFrame, columns: Sequence[str]) -> "pd.Series[str]":
    rows = points[list(columns)].astype(str).to_numpy()
    return pd.Series([", ".join(row) for row in rows], index=points.index, dtype=str)


def _tidy(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _swept_parameters(points: pd.DataFrame) -> pd.DataFrame:
    """A column for each parameter that takes several values in one solver; null for other solvers."""
    values: dict[str, dict[object, object]] = {}
    for _, same_solver in points.groupby("solver"):
        settings = {row: json.loads(text) for row, text in same_solver["solver_params"].items()}
        for key in sorted({key for setting in settings.values() for key in setting}):
            taken = {row: setting.get(key) for row, setting in settings.items()}
            if len({json.dumps(value) for value in taken.values()}) > 1:
                values.setdefault(PARAMETER + key, {}).update(taken)
    swept = pd.DataFrame(index=points.index)
    for column, taken in values.items():
        if all(type(value) in (int, float) for value in taken.values()):
            swept[column] = pd.Series(taken, dtype=float)
        else:
            texts = {row: v if isinstance(v, str) else json.dumps(v) for row, v in taken.items()}
            swept[column] = pd.Series(texts, dtype=str)
    return swept
