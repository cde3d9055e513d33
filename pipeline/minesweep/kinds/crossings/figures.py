"""The density of each crossing against the size of the board."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.ticker import NullLocator

from minesweep.model.table import Row
from minesweep.present import captions, style
from minesweep.present.fields import layouts_dealt
from minesweep.present.results import Plot

_SETTING = ["_crossing", "convention", "click", "_player", "_seed"]
_MOST_TICKS = 9


def plot_crossings(rows: Sequence[Row], names: Sequence[str]) -> Iterator[Plot]:
    """Plot crossing density against board size, with a line for each rate, level and solver.

    `names` has each row's solver or measure. Yield nothing if there are fewer than two board sizes.
    """
    found = pd.DataFrame(rows).assign(
        _player=names,
        _crossing=[f"{row['rate']} = {row['level']:g}" for row in rows],
        _seed=[layouts_dealt(row["seed"]) for row in rows],
        _cells=[row["rows"] * row["cols"] for row in rows],
    )
    found = found.dropna(subset="density").sort_values("_cells", kind="stable")
    if found["_cells"].nunique() < 2:
        return
    found["_line"] = captions.names(found, captions.varying(found, _SETTING))
    lines = found["_line"].unique()
    looks = style.looks(lines[style.spread(len(lines), style.MOST_SERIES)])
    shown = found[found["_line"].isin(looks)]
    figure, [panel] = style.panels(1, 3.0)
    for line, curve in shown.groupby("_line", sort=False):
        reach = [curve["density"] - curve["density_low"], curve["density_high"] - curve["density"]]
        panel.errorbar(curve["_cells"], curve["density"], reach, **looks[str(line)]._asdict())
    sizes = shown.drop_duplicates("_cells")
    sizes = sizes.iloc[style.spread(len(sizes), _MOST_TICKS)]
    panel.set_xscale("log")
    panel.set_xticks(sizes["_cells"], sizes["board"].str.replace("x", "×"))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.grid()
    style.as_percent(panel.yaxis)
    style.label_axes(
        figure, [panel], "Board, by its cells on a logarithmic scale", "Mine density at the crossing"
    )
    style.legend(figure, looks)
    caption = "Bars are 95% intervals, and may be shorter than the marks."
    caption += f" Throughout: {shared}." if (shared := captions.common(found, _SETTING)) else ""
    caption += style.left_out(len(shown), len(rows), "crossings")
    yield Plot("crossings", "crossings", "Crossings against board size", caption, figure)
