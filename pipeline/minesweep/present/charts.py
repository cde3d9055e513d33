"""Choose how to plot a quantity, from the settings that vary among its rows."""

from collections.abc import Iterator

import pandas as pd

from minesweep.present import captions, click_maps, curves, dots
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot


def plots_of(quantity: Quantity, table: pd.DataFrame) -> Iterator[Plot]:
    """Yield first-click heat maps and curves where the rows allow, and a dot plot of the other rows."""
    rest = points = quantity.attach(table)
    on_maps = click_maps.mapped(points)
    if len(on_maps):
        yield click_maps.plot(on_maps, quantity)
        rest = rest.drop(on_maps.index)
    rivals = rest
    for sweep in curves.sweeps(points):
        yield curves.plot(sweep, quantity)
        rest = rest.drop(sweep.points.index, errors="ignore")
        if not sweep.column.startswith(captions.PARAMETER):
            rivals = rivals.drop(sweep.points.index, errors="ignore")
    if len(rest):  # the dot plot also shows, for comparison, the solvers on a parameter's curve
        yield dots.plot(rivals, quantity)
