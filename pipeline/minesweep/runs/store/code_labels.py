"""The columns that name a point's solver or measure, whichever of the two it has."""

from typing import Any, NamedTuple

from minesweep.model.point import GAMES_ID, Point


class CodeLabel(NamedTuple):
    group: str  # `solver` or `measure`
    name: str
    version: str


def code_of(point: Point) -> CodeLabel:
    group = "solver" if "solver" in point.columns else "measure"
    return CodeLabel(group, point.columns[group], point.columns[f"{group}_version"])


def settings_of(point: Point) -> dict[str, Any]:
    """Return a point's columns with the values that publishing may change blanked or cut off.

    The result is the same for a point in a run folder and for its copy in a dataset.
    """
    if not point.has_own_code:
        return dict(point.columns)
    group, _, version = code_of(point)
    return {
        **point.columns,
        GAMES_ID: None,
        f"{group}_params": None,
        f"{group}_version": version.partition("+args.")[0],
    }
