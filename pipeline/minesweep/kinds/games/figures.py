"""Win rates, the differences between them, and why games are lost."""

from collections.abc import Callable, Iterator

import pandas as pd
from matplotlib.patches import Patch

from minesweep.kinds.games.losses import CAUSES, STAGES
from minesweep.present import captions, style
from minesweep.present.dots import draw
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

_ADJUSTED = "95% intervals of the luck-adjusted rate (of the plain one where no luck is stored)"
WIN_RATE = Quantity(
    "games", "win_rate", "win_rate", "Win rate", _ADJUSTED, True, preferred="adjusted_win_rate"
)
NO_GUESS_RATE = Quantity(
    "games", "no_guess_rate", "no_guess_rate", "No-guess rate", "95% Wilson intervals", True
)
_MOST_PAIRS = 15  # those of six solvers. More are each drawn beside their leader only
_DEAL = ["board", "convention", "click", "_seed"]

# Darker for worse odds, with the 50/50s, which no solver can avoid, set apart.
_CAUSE_COLOURS = ("#c6dbef", "#85bcdb", "#3f8fc5", "#125ea6", "#e69f00", "#08306b", "#9a9a9a", "#cc79a7")


def plot_differences(pairs: pd.DataFrame, games: pd.DataFrame) -> Plot:
    players = games.set_index("point_id")["_player"]
    is_crowded = pairs.groupby(_DEAL).size().max() > _MOST_PAIRS
    if is_crowded:
        pairs = _beside_leaders(pairs, games)
    a, b = (pairs[side].map(players) for side in ("point_a", "point_b"))
    pairs = pairs.assign(_pair=a if is_crowded else a + " − " + b)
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
    figure, axes, shown = draw(
        dots,
        f"{'Win rate beside the leader' if is_crowded else 'Difference in win rate'} (percentage points)",
    )
    for panel in axes:
        panel.axvline(0, color=style.INK, linewidth=0.7, zorder=1)
    caption = (
        "Both solvers played the same boards. Bars are paired 95% intervals; each panel has its own scale."
    )
    caption += " The leader of each panel is at 0, and the table has the other pairs." * int(is_crowded)
    caption += style.left_out(shown, len(dots), "differences")
    return Plot("comparisons", "comparisons", "Differences between solvers", caption, figure)


def _beside_leaders(pairs: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """Keep only the comparisons with the leading solver of each set of boards, with the leader as side b.

    Add a row of zero difference for each leader, so that it appears in the figure too.
    """
    turned = pairs.assign(point_a=pairs["point_b"], point_b=pairs["point_a"])
    for name in {"difference", "adjusted_difference"} & set(pairs):
        for end, other in (("", ""), ("_low", "_high"), ("_high", "_low")):
            turned[name + end] = -pairs[name + other]
    both = pd.concat([pairs, turned], ignore_index=True)
    # In a large sweep the table has only the pairs of one solver, which then has to be the leader.
    ranked = WIN_RATE.attach(games).assign(_pairs=games["point_id"].map(both["point_b"].value_counts()))
    leaders = ranked.sort_values(["_pairs", "_value"], ascending=False).drop_duplicates(_DEAL)["point_id"]
    led = both[both["point_b"].isin(leaders)]
    level = dict.fromkeys(led.filter(regex="difference(_low|_high)?$").columns, 0.0)
    rows = pd.concat([led, led.drop_duplicates("point_b").assign(point_a=led["point_b"], **level)])
    place = pd.Series(range(len(games)), games["point_id"])
    return rows.sort_values("point_a", key=lambda ids: ids.map(place), ignore_index=True)


def plot_losses(games: pd.DataFrame, read_losses: Callable[[list[str]], pd.DataFrame]) -> Iterator[Plot]:
    """Plot when and at what odds games were lost, with a panel for each row of `games` that fits.

    Yield nothing if no losses are stored.
    """
    points = games[games["wins"] < games["trials"]]
    by_panel = captions.varying(games, captions.SETTING) or ["_player"]
    shown = _whole_contests(points)
    losses = read_losses(list(shown["point_id"]))
    shown = shown[shown["point_id"].isin(losses["point_id"])]
    if shown.empty:
        return
    solvers = shown["_player"].nunique()
    figure, axes = style.panels(
        len(shown),
        2.4 if len(shown) == 1 else 1.7 if solvers <= style.MOST_PANELS else 1.3,
        2 if solvers == 2 else None,
    )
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
    style.legend_above(
        figure, [Patch(color=each) for each in colours.values()], list(colours), handle_length=1
    )
    caption = "Colours give the fatal guess's chance of a mine. Panels of one board share their scale."
    shared = captions.common(games, [column for column in captions.SETTING if column not in by_panel])
    caption += f" Throughout: {shared}." if shared else ""
    caption += style.left_out(len(shown), len(points), "points")
    yield Plot("losses", "games", "When and at what odds games are lost", caption, figure)


def _whole_contests(points: pd.DataFrame) -> pd.DataFrame:
    """Select the rows to plot: as many sets of boards as fit, evenly spread, each with all its solvers."""
    deals = captions.names(points, _DEAL)
    names, room = deals.unique(), style.MOST_PANELS // max(points["_player"].nunique(), 1)
    chosen = names[style.spread(len(names), room)] if room > 1 else names[-1:]
    return points[deals.isin(chosen)].head(style.MOST_SOLVERS)
