"""The odds of the fifty-fifty pattern, and where they are even."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from minesweep.present import style
from minesweep.present.results import Plot
from minesweep_engine.census.fifty_fifty import odds

MOST_CURVES = 4
CURVE_STEPS = 120


def plot(cases: pd.DataFrame) -> Plot:
    figure, (by_cells, by_density) = style.panels(2, 2.6, share_y=True)
    _draw_curves(by_cells, cases)
    _draw_cases(by_density, cases)
    for panel in (by_cells, by_density):
        panel.axhline(0.5, color=style.MUTED, linewidth=0.7, zorder=1)
        panel.set_ylim(-0.03, 1.03)
        panel.grid()
    style.as_percent(by_cells.yaxis)
    by_cells.set_ylabel("Chance that the middle cell is the mine")
    caption = (
        "Two 1s allow a mine in the middle cell, or one at each end. With U other unknown cells and M mines "
        "left, the odds are even only at U = 2M − 3, where half of all those cells are mines. Lines are the "
        "formula, for some of the values of M; dots are this run's cases. All values are exact."
    )
    return Plot("fifty_fifty", "fifty_fifty", "A fifty-fifty is rarely even", caption, figure)


def _draw_curves(panel: Axes, cases: pd.DataFrame) -> None:
    counts = sorted(int(mines) for mines in cases["mines"].unique())
    counts = [mines for mines in counts if mines >= 2] or counts  # one mine is always the middle one
    counts = [counts[place] for place in style.spread(len(counts), MOST_CURVES)]
    reach = max(int(cases[cases["mines"].isin(counts)]["unknown"].max()), 3 * counts[-1])
    for mines, look in zip(counts, style.looks(map(str, counts)).values(), strict=True):
        fewest = max(mines - 2, 0)
        unknown = [fewest + step for step in style.spread(reach - fewest + 1, CURVE_STEPS)]
        chance = [float(odds(cells, mines).middle) for cells in unknown]
        panel.plot(unknown, chance, color=look.color, linestyle=look.linestyle, label=f"M = {mines}")
        own = cases[cases["mines"] == mines]
        own = own.sort_values("unknown").iloc[style.spread(len(own), 25)]
        panel.plot(own["unknown"], own["p_middle"], "o", color=look.color, markersize=3)
    even = [2 * mines - 3 for mines in counts if mines >= 2]
    ring = {"markersize": 6, "markerfacecolor": "white", "markeredgecolor": style.INK}
    panel.plot(even, [0.5] * len(even), "o", label="U = 2M − 3", **ring)  # type: ignore[arg-type]
    panel.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    panel.set(xlabel="Other unknown cells, U", title="By cells left")
    panel.legend(loc="lower right")


def _draw_cases(panel: Axes, cases: pd.DataFrame) -> None:
    counted = cases["exhaustive_fraction"].notna()
    size = 4 if len(cases) <= 100 else 2
    for label, own, face in [
        ("formula and count", cases[counted], style.INK),
        ("formula only", cases[~counted], "white"),
    ]:
        if len(own):
            dot = {"markersize": size, "markerfacecolor": face, "markeredgewidth": size / 6}
            panel.plot(own["density"], own["p_middle"], "o", color=style.INK, label=label, **dot)  # type: ignore[arg-type]
    panel.axvline(0.5, color=style.MUTED, linewidth=0.7, zorder=1)
    panel.text(0.52, 0.97, "U = 2M − 3", va="top", color=style.MUTED)
    style.as_percent(panel.xaxis)
    panel.set(xlim=(-0.03, 1.03), xlabel="Density of mines left, M / (U + 3)", title="Every case, by density")
    panel.legend(loc="lower left", handletextpad=0.1, borderaxespad=0.1)
