"""The whole distribution of cells opened by the first click."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from minesweep.present import captions, style
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

OPENING = Quantity(
    "first_click", "mean_opened", "opening", "Mean cells opened", "95% intervals", is_rate=False
)
MOST_LINES = 5
RAREST = 1e-4  # further down, the tail squeezes everything else


def plot(points: pd.DataFrame, read_histograms: Callable[[list[str]], pd.DataFrame]) -> Plot:
    """Draw the chance of opening at least so many cells, for the rows of the `first_click` table."""
    # Whichever was swept most finely, of click and mine count, gives the lines.
    if points.groupby("_size")["mines"].nunique().max() > points["click"].nunique():
        points = points.assign(_line=[f"{density:.1%} mines" for density in points["density"]])
        by_panel = ["_size", *captions.varying(points, ["convention", "click", "_seed"])]
    else:
        points = points.assign(_line=points["click"])
        by_panel = ["board", *captions.varying(points, ["convention", "_seed"])]
    points = points.assign(_panel=captions.names(points, by_panel))
    titles = points["_panel"].unique()
    shown = points[points["_panel"].isin(titles[style.spread(len(titles), style.MOST_PANELS)])]
    shown = shown[shown["_line"].isin(_lines(shown))]
    looks = style.looks(shown["_line"])
    histograms = read_histograms(list(shown["point_id"])).groupby("point_id")

    groups = {str(title): group for title, group in shown.groupby("_panel", sort=False)}
    figure, axes = style.panels(len(groups), 2.8 if len(groups) == 1 else 1.9, share_y=True)
    for panel, title in zip(axes, _by_column(list(groups), shown["_size"].nunique()), strict=True):
        reach = 2
        for point, line in zip(groups[title]["point_id"], groups[title]["_line"], strict=True):
            histogram = histograms.get_group(point)
            opened, counts = histogram["opened"].to_numpy(int), histogram["count"].to_numpy(float)
            at_least = np.cumsum(counts[::-1])[::-1] / counts.sum()
            look = looks[line]
            panel.step([0, *opened], [1, *at_least], where="pre", color=look.color, linestyle=look.linestyle)
            reach = max(reach, opened[at_least >= RAREST].max())
        panel.set(yscale="log", xlim=(0, 1.03 * reach), ylim=(RAREST, 1.4))
        panel.yaxis.set_major_locator(LogLocator(numticks=6))
        panel.yaxis.set_minor_locator(NullLocator())
        panel.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
        panel.grid()
        style.title_panel(panel, str(title))
    style.label_axes(figure, axes, "Cells opened by the first click", "Chance of at least as many")
    style.legend(figure, looks, marker="")

    caption = "The drop after one cell is the chance that the click shows a number. The scale is logarithmic."
    shared = captions.common(points, ["convention", "click", "_seed"])
    caption += f" Throughout: {shared}." if shared else ""
    caption += style.left_out(len(shown), len(points), "points")
    return Plot("opening_sizes", "first_click", "Distribution of the opening", caption, figure)


def _lines(points: pd.DataFrame) -> list[str]:
    lines = list(points["_line"].unique())
    named = [line for line in lines if line in ("corner", "edge", "centre")]
    if len(lines) > MOST_LINES and len(named) > 1:
        return named
    return [lines[place] for place in style.spread(len(lines), MOST_LINES)]


def _by_column(titles: list[str], sizes: int) -> list[str]:
    """Order the panels so that three boards under several rules get a column each."""
    rules = len(titles) // 3
    if sizes != 3 or len(titles) % 3:
        return titles
    return [title for rule in range(rules) for title in titles[rule::rules]]
