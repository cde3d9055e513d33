"""Choose the figures that suit what was swept."""

from collections.abc import Iterator

import pandas as pd

from minesweep.kinds.fifty_fifty import figures as fifty_fifty
from minesweep.kinds.first_click import figures as openings
from minesweep.kinds.positions import figures as positions
from minesweep.kinds.reproduction import figures as reproduction
from minesweep.present import click_maps, curves
from minesweep.present import dots as intervals
from minesweep.present.quantity import OPENING, WIN_RATE, Measure
from minesweep.present.results import Results
from minesweep.present.style import Plot


def plots(results: Results) -> Iterator[Plot]:
    """Draw and save the figures inside `style.house_style`."""
    tables = results.tables
    for measure in (WIN_RATE, OPENING):
        if measure.table in tables:
            yield from _plots_of(measure, measure.attach(tables[measure.table]))
    if "comparisons" in tables:
        yield intervals.plot_differences(tables["comparisons"])
    if "first_click" in tables:
        yield openings.plot(tables["first_click"], results.histograms)
    if "fifty_fifty" in tables:
        yield fifty_fifty.plot(tables["fifty_fifty"])
    if "position_counts" in tables and tables["position_counts"]["positions"].any():
        yield positions.plot(tables["position_counts"])
    if "reproduction" in tables and tables["reproduction"]["z"].notna().any():
        yield reproduction.plot(tables["reproduction"])


def _plots_of(measure: Measure, points: pd.DataFrame) -> Iterator[Plot]:
    """Maps and curves where the points form them, and dots for the points that are in neither."""
    rest = points
    on_maps = click_maps.mapped(points)
    if len(on_maps):
        yield click_maps.plot(on_maps, measure)
        rest = rest.drop(on_maps.index)
    for sweep in curves.sweeps(points):
        yield curves.plot(sweep, measure)
        rest = rest.drop(sweep.points.index, errors="ignore")
    if len(rest):
        yield intervals.plot(rest, measure)
