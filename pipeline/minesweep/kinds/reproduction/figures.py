"""How far each published figure lies from ours."""

import numpy as np
import pandas as pd

from minesweep.present import style
from minesweep.present.results import Plot

AGREEMENT = 3  # standard errors
REACH = 8  # further out, a dot becomes an arrow at the edge


def plot(checks: pd.DataFrame) -> Plot:
    checks = checks[checks["z"].notna()]
    what = checks["claim"].str.partition(": ")[0]
    groups = list(checks.groupby([checks["source"], what], sort=False))
    figure, (panel,) = style.panels(1, 0.27 * len(groups) + 0.3)
    looks = style.looks(checks["source"])
    panel.axvspan(-AGREEMENT, AGREEMENT, color="#efefef", linewidth=0)
    panel.axvline(0, color=style.MUTED, linewidth=0.7)
    for row, (_, group) in enumerate(groups):
        z, look = group["z"].to_numpy(), looks[group["source"].iloc[0]]
        y = row + np.linspace(-0.36, 0.36, len(z) + 2)[1:-1]
        for chosen, marker in [(abs(z) <= REACH, look.marker), (z < -REACH, "<"), (z > REACH, ">")]:
            panel.plot(z[chosen].clip(-REACH, REACH), y[chosen], marker, color=look.color, markersize=3.5)
    panel.set_yticks(range(len(groups)), [style.shorten(str(claim), 50) for (_, claim), _ in groups])
    panel.tick_params(axis="y", length=0)
    panel.set(xlim=(-REACH - 0.4, REACH + 0.4), ylim=(len(groups) - 0.5, -0.5))
    panel.set_xlabel("Ours minus published, in standard errors (z)")
    style.legend(figure, looks, linestyle="")
    caption = (
        f"One dot for each figure that has a sampling error, in each setting. The band is ±{AGREEMENT} "
        f"standard errors; an arrow stands for a dot beyond ±{REACH}."
    )
    return Plot("reproduction", "reproduction", "Published figures against ours", caption, figure)
