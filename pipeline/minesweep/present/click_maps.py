"""Heat maps of a quantity, such as the win rate, by the cell of the first click."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from minesweep.present import captions, style
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

FEWEST_CLICKS = 9  # for a map, unless fewer clicks cover the whole board
MOST_MAPS = 6
MOST_NUMBERED_SIDE = 10

_ONE_MAP = [column for column in captions.SETTING if column != "click"]


def mapped(points: pd.DataFrame) -> pd.DataFrame:
    """Select the points whose board has enough different first clicks to make a map."""
    clicks = points.groupby([column for column in _ONE_MAP if column in points])["click"].transform("size")
    return points[(clicks >= FEWEST_CLICKS) | ((clicks == points["_cells"]) & (clicks > 1))]


def plot(points: pd.DataFrame, quantity: Quantity) -> Plot:
    by_panel = ["board", *captions.varying(points, _ONE_MAP[1:])]
    maps = list(points.groupby(captions.names(points, by_panel), sort=False))
    most = (
        max(MOST_MAPS, min(points["_player"].nunique(), style.MOST_SOLVERS))
        if "_player" in points
        else MOST_MAPS
    )
    shown = [maps[place] for place in style.spread(len(maps), most)]
    columns = min(len(shown), 2)
    tallest = max(group["rows"].iloc[0] / group["cols"].iloc[0] for _, group in shown)
    height = float(np.clip(tallest * (style.WIDTH / columns - 1.1), 1.0, 3.8)) + 0.3 * columns
    figure, axes = style.panels(len(shown), height, columns)
    for panel, (title, group) in zip(axes, shown, strict=True):
        _draw(panel, group, quantity)
        style.title_panel(panel, str(title))

    widest = float((points["_high"] - points["_low"]).max()) / 2
    margin = f"{100 * widest:.2g} percentage points" if quantity.is_rate else f"{widest:.2g}"
    caption = "Each map has its own scale."
    if points[f"{quantity.column}_fraction"].notna().all():
        caption += " Values are exact."
    elif widest:
        caption += f" The widest 95% interval is ±{margin}: smaller differences may be noise."
    shared = captions.common(points, _ONE_MAP[1:])
    caption += f" Throughout: {shared}." if shared else ""
    caption += style.left_out(len(shown), len(maps), "maps")
    return Plot(
        f"{quantity.stem}_by_click", quantity.table, f"{quantity.name} by first click", caption, figure
    )


def _draw(panel: Axes, points: pd.DataFrame, quantity: Quantity) -> None:
    grid = np.full((points["rows"].iloc[0], points["cols"].iloc[0]), np.nan)
    grid[points["click_row"].to_numpy(int), points["click_col"].to_numpy(int)] = points["_value"]
    image = panel.imshow(grid, cmap="viridis", interpolation="nearest")
    panel.set(xlabel="Column", ylabel="Row", facecolor=style.FAINT)
    panel.spines[:].set_visible(False)
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    bar = panel.figure.colorbar(image, cax=panel.inset_axes((1.03, 0, 0.04, 1)), label=quantity.name)
    bar.outline.set_visible(False)
    if quantity.is_rate:
        style.as_percent(bar.ax.yaxis)
    if max(grid.shape) <= MOST_NUMBERED_SIDE:
        for row, col in np.argwhere(~np.isnan(grid)):
            value = grid[row, col]
            text = f"{100 * value if quantity.is_rate else value:.1f}"
            colour = "black" if value > np.interp(0.55, (0, 1), image.get_clim()) else "white"
            panel.text(col, row, text, ha="center", va="center", size=6, color=colour, in_layout=False)
