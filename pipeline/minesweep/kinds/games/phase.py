"""The phase-transition figure: win rate and no-guess rate against density, with a line per board size."""

from collections.abc import Iterator

import pandas as pd

from minesweep.kinds.games.figures import NO_GUESS_RATE, WIN_RATE
from minesweep.present import captions, curves, style
from minesweep.present.results import Plot

MOST_SETTINGS = 3
_SETTING = captions.SETTING[1:]


def plot_phases(games: pd.DataFrame) -> Iterator[Plot]:
    """Draw a row of panels for each setting that was played at several densities on several sizes."""
    steps = games.groupby(["_size", *_SETTING])["density"].transform("nunique")
    swept = games[steps >= curves.FEWEST_STEPS]
    points = swept[swept.groupby(_SETTING)["_size"].transform("nunique") > 1]
    if points.empty:
        return
    sizes = points["_size"].unique()
    looks = style.looks(sizes[style.spread(len(sizes), style.MOST_SERIES)])
    shown = points[points["_size"].isin(looks)]
    settings = list(shown.groupby(captions.names(shown, captions.varying(shown, _SETTING)), sort=False))
    settings = [settings[place] for place in style.spread(len(settings), MOST_SETTINGS)]
    figure, axes = style.panels(2 * len(settings), 2.7, columns=2, share_x=True, share_y=True)
    panels = ((setting, quantity) for setting in settings for quantity in (WIN_RATE, NO_GUESS_RATE))
    for panel, ((title, group), quantity) in zip(axes, panels, strict=True):
        for size, curve in quantity.attach(group).groupby("_size", sort=False):
            curves.draw(panel, curve.sort_values("density"), "density", looks[str(size)])
        curves.scale(panel, group, "density", quantity)
        style.title_panel(panel, ", ".join(filter(None, (quantity.name, str(title)))))
    style.label_axes(figure, axes, "Mine density", "Share of games")
    style.legend(figure, looks)
    caption = "Where two lines cross, the easier size changes. "
    caption += WIN_RATE.explain("Bands", "thinner than the line")
    caption += curves.explain_marks(WIN_RATE.attach(shown)) or curves.explain_marks(
        NO_GUESS_RATE.attach(shown)
    )
    caption += f" Throughout: {shared}." if (shared := captions.common(points, _SETTING)) else ""
    caption += style.left_out(sum(len(group) for _, group in settings), len(points), "points")
    yield Plot("phase", "games", "Size against density", caption, figure)
