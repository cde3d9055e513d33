"""Dots with their intervals, for points that form no curve or map."""

import math
import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from minesweep.present import captions, style
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

MOST_ROWS = 24
MOST_BOARDS = 6
LABEL_WIDTH = 36  # letters
ROW_HEIGHT = 0.2  # inches


def plot(points: pd.DataFrame, quantity: Quantity) -> Plot:
    # Colours show the first-click rule, and rows the solver. Without solvers, rows show the first click.
    rules = ["convention", "click"] if "_player" in points else ["convention"]
    by_line = captions.varying(points, rules)
    if by_line and points.groupby(by_line).ngroups > 4:
        by_line = captions.varying(points, ["convention"])
    by_row = [column for column in captions.varying(points, captions.SETTING[1:]) if column not in by_line]
    if not by_row:
        by_row, by_line = by_line or ["_player" if "_player" in points else "click"], []
    dots = points.assign(_row=captions.names(points, by_row), _line=captions.names(points, by_line))
    figure, axes, shown = draw(dots, quantity.name)
    for panel in axes:
        if quantity.is_rate:
            style.as_percent(panel.xaxis, 4)
        elif not quantity.signed:
            panel.set_xlim(left=0)
    caption = quantity.explain("Bars", "shorter than the dot") + " Each panel has its own scale."
    shared = captions.common(points, captions.SETTING[1:])
    caption += f" Throughout: {shared}." if shared else ""
    caption += style.left_out(shown, len(points), "points")
    return Plot(quantity.stem, quantity.table, quantity.name, caption, figure)


def draw(dots: pd.DataFrame, axis_name: str) -> tuple[Figure, list[Axes], int]:
    """Draw a dot plot from the columns `_row`, `_line`, `_value`, `_low` and `_high`, a panel per board.

    Return the figure, its panels, and the number of dots that fitted.
    """
    boards = dots["board"].unique()
    dots = dots[dots["board"].isin(boards[style.spread(len(boards), MOST_BOARDS)])]
    of_solvers = "_player" in dots or "point_a" in dots
    rows = list(dots["_row"].unique()[: style.MOST_SOLVERS if of_solvers else MOST_ROWS])
    dots = dots[dots["_row"].isin(rows)]
    looks = style.looks(dots["_line"])
    groups = dots.groupby("board", sort=False)

    letters = style.letters_across(LABEL_WIDTH)
    wrapped = [textwrap.fill(style.shorten(row, 2 * LABEL_WIDTH), letters) for row in rows]
    lines = max(label.count("\n") + 1 for label in wrapped)
    height = 0.3 + len(rows) * ROW_HEIGHT * max(math.sqrt(len(looks)), 0.8 * lines) + 0.25 * (len(looks) > 1)
    figure, axes = style.panels(len(groups), height, share_y=True)
    for panel, (board, group) in zip(axes, groups, strict=True):
        for place, (line, look) in enumerate(looks.items()):
            own = group[group["_line"] == line]
            y = own["_row"].map(rows.index).astype(float) + 0.6 * ((place + 0.5) / len(looks) - 0.5)
            panel.hlines(y, own["_low"], own["_high"], color=look.color, linewidth=1.1)
            panel.plot(own["_value"], y, look.marker, color=look.color)
        style.title_panel(panel, str(board))
        panel.set_yticks(range(len(rows)), wrapped)
        panel.set_ylim(len(rows) - 0.5, -0.5)
        panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        panel.tick_params(axis="y", length=0)
        panel.margins(x=0.08)
        panel.grid(axis="x")
        for row in range(1, len(rows), 2):
            panel.axhspan(row - 0.5, row + 0.5, color="grey", alpha=0.08, linewidth=0, zorder=0)
    figure.supxlabel(axis_name)
    style.legend(figure, looks, linestyle="-")
    return figure, axes, len(dots)
