"""Figures of the mean of each value that a user's measuring function returned."""

import re
from collections.abc import Iterator

import pandas as pd

from minesweep.players.naming import AS_SOLVER
from minesweep.present import captions, style
from minesweep.present.charts import plots_of
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

MOST_NAMES = 12


def plots(table: pd.DataFrame) -> Iterator[Plot]:
    points = captions.describe(table.rename(columns=AS_SOLVER).assign(logic="exact"))
    for number, name in enumerate(points["name"].unique()[:MOST_NAMES], 1):
        # Two names may differ only in what a file's name cannot hold.
        stem = (
            f"measure_{name}"
            if re.fullmatch(r"(?!.*_by_)[a-z][a-z0-9_]{0,39}", name)
            else f"measure_{number}"
        )
        own = points[points["name"] == name]
        title = f"Mean {style.shorten(name, 40)}"
        signed = bool((own["min"] < 0).any())
        yield from plots_of(Quantity("measure", "mean", stem, title, "95% intervals", False, signed), own)
