"""A bar chart of the sampled positions, by the logic that they need and the stage of the game."""

import numpy as np
import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from minesweep.kinds.positions import LEVELS, STAGES
from minesweep.present import style
from minesweep.present.results import Plot

MOST_BOARDS = 6
_SHADES = ("#a6cee9", "#3d8fc4", "#0b3c61")  # stages have an order, so one hue darkens


def plot(counts: pd.DataFrame) -> Plot:
    boards = list(counts.groupby("board", sort=False))
    shown = [boards[place] for place in style.spread(len(boards), MOST_BOARDS)]
    figure, axes = style.panels(len(shown), 1.9, share_y=True)
    places = np.arange(len(LEVELS))
    for panel, (board, group) in zip(axes, shown, strict=True):
        totals = group.groupby("logic_needed")[list(STAGES)].sum().loc[list(LEVELS)]
        for offset, stage, shade in zip((-0.27, 0, 0.27), STAGES, _SHADES, strict=True):
            panel.bar(places + offset, totals[stage], 0.25, color=shade)
        panel.set_xticks(places, LEVELS)
        panel.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panel.grid(axis="y")
        style.title_panel(panel, str(board))
    style.label_axes(figure, axes, "Logic needed", "Positions")
    swatches = [Patch(color=shade) for shade in _SHADES]
    style.legend_above(figure, swatches, [f"{stage} game" for stage in STAGES], handle_length=2)
    caption = "Counted before repeated views are dropped." + style.left_out(len(shown), len(boards), "boards")
    return Plot("positions", "position_counts", "Positions by logic and stage", caption, figure)
