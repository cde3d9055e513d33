"""Win rates, and the differences between them."""

import pandas as pd

from minesweep.present import captions, style
from minesweep.present.dots import draw
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

WIN_RATE = Quantity("games", "win_rate", "win_rate", "Win rate", "95% Wilson intervals", is_rate=True)


def plot_differences(pairs: pd.DataFrame, games: pd.DataFrame) -> Plot:
    a, b = (pairs[side].map(games.set_index("point_id")["_player"]) for side in ("point_a", "point_b"))
    pairs = pairs.assign(_pair=a + " − " + b)
    by_line = captions.varying(pairs, ["convention", "click", "_seed"])
    by_row = ["_pair"]
    if by_line and pairs.groupby(by_line).ngroups > 4:
        by_row, by_line = [*by_line, "_pair"], []
    dots = pairs.assign(
        _row=captions.names(pairs, by_row),
        _line=captions.names(pairs, by_line),
        _value=100 * pairs["difference"],
        _low=100 * pairs["difference_low"],
        _high=100 * pairs["difference_high"],
    )
    figure, axes, shown = draw(dots, "Difference in win rate (percentage points)")
    for panel in axes:
        panel.axvline(0, color=style.INK, linewidth=0.7, zorder=1)
    caption = (
        "Both solvers played the same boards. Bars are paired 95% intervals; each panel has its own scale."
    )
    caption += style.left_out(shown, len(pairs), "pairs")
    return Plot("comparisons", "comparisons", "Differences between solvers", caption, figure)
