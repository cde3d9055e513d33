"""Win rates, the differences between them, and why games are lost."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.patches import Patch

from minesweep.kinds.games.losses import CAUSES, STAGES
from minesweep.present import captions, style
from minesweep.present.dots import draw
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

WIN_RATE = Quantity("games", "win_rate", "win_rate", "Win rate", "95% Wilson intervals", is_rate=True)
NO_GUESS_RATE = replace(WIN_RATE, column="no_guess_rate", stem="no_guess_rate", name="No-guess rate")
# Darker for worse odds, with the 50/50s, which no solver can avoid, set apart.
_CAUSE_COLOURS = ("#c6dbef", "#85bcdb", "#3f8fc5", "#125ea6", "#e69f00", "#08306b", "#9a9a9a", "#cc79a7")


def plot_differences(pairs: pd.DataFrame, games: pd.DataFrame) -> Plot:
    a, b = (pairs[side].map(games.set_index("point_id")["_player"]) for side in ("point_a", "point_b"))
    pairs = pairs.assign(_pair=a + " − " + b)
    by_row = [*captions.varying(pairs, ["convention", "click", "_seed"]), "_pair"]
    pairs = pairs.assign(_row=captions.names(pairs, by_row))
    dots = pd.concat(
        pairs.assign(
            _line=line,
            _value=100 * pairs[column],
            _low=100 * pairs[f"{column}_low"],
            _high=100 * pairs[f"{column}_high"],
        ).dropna(subset="_value")
        for line, column in (("as played", "difference"), ("luck-adjusted", "adjusted_difference"))
        if column in pairs
    )
    figure, axes, shown = draw(dots, "Difference in win rate (percentage points)")
    for panel in axes:
        panel.axvline(0, color=style.INK, linewidth=0.7, zorder=1)
    caption = (
        "Both solvers played the same boards. Bars are paired 95% intervals; each panel has its own scale."
    )
    caption += style.left_out(shown, len(dots), "differences")
    return Plot("comparisons", "comparisons", "Differences between solvers", caption, figure)


def plot_losses(games: pd.DataFrame, read_losses: Callable[[list[str]], pd.DataFrame]) -> Iterator[Plot]:
    """A panel for each point, if any of those that there is room for has losses on record."""
    points = games[games["wins"] < games["trials"]]
    by_panel = captions.varying(games, captions.SETTING) or ["_player"]
    shown = _whole_contests(points)
    losses = read_losses(list(shown["point_id"]))
    shown = shown[shown["point_id"].isin(losses["point_id"])]
    if shown.empty:
        return
    solvers = shown["_player"].nunique()
    figure, axes = style.panels(len(shown), 2.4 if len(shown) == 1 else 1.7, 2 if solvers == 2 else None)
    colours = {
        cause: at for cause, at in zip(CAUSES, _CAUSE_COLOURS, strict=True) if cause in set(losses["cause"])
    }
    for panel, point_id, title in zip(axes, shown["point_id"], captions.names(shown, by_panel), strict=True):
        own = losses[losses["point_id"] == point_id]
        tops = own.groupby("stage")["loss_rate"].cumsum()
        middles, fills = (own["stage"] + 0.5) / STAGES, list(own["cause"].map(colours))
        panel.bar(middles, own["loss_rate"], 0.9 / STAGES, tops - own["loss_rate"], color=fills)
        panel.set_xlim(0, 1)
        style.as_percent(panel.xaxis, 5)
        style.as_percent(panel.yaxis, 4)
        panel.grid(axis="y")
        style.title_panel(panel, title)
    for places in shown.reset_index().groupby("board").indices.values():
        top = max(axes[at].get_ylim()[1] for at in places)
        for at in places:
            axes[at].set_ylim(0, top)
    style.label_axes(figure, axes, "Safe cells open when the game was lost", "Share of all games")
    swatches = [Patch(color=colour, label=cause) for cause, colour in colours.items()]
    figure.legend(handles=swatches, loc="outside upper center", ncols=min(len(swatches), 6), handlelength=1)
    caption = "Colours give the fatal guess's chance of a mine. Panels of one board share their scale."
    shared = captions.common(games, [column for column in captions.SETTING if column not in by_panel])
    caption += f" Throughout: {shared}." if shared else ""
    caption += style.left_out(len(shown), len(points), "points")
    yield Plot("losses", "games", "When and at what odds games are lost", caption, figure)


def _whole_contests(points: pd.DataFrame) -> pd.DataFrame:
    """As many as fit in a figure, spread over the deals, with all the solvers of each."""
    deals = captions.names(points, ["board", "convention", "click", "_seed"])
    names, room = deals.unique(), style.MOST_PANELS // max(points["_player"].nunique(), 1)
    chosen = names[style.spread(len(names), room)] if room > 1 else names[-1:]
    return points[deals.isin(chosen)].head(style.MOST_PANELS)
