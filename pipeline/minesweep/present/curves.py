"""A quantity against a number that was swept: density, board size or a solver's parameter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

import pandas as pd
from matplotlib.axes import Axes

from minesweep.present import captions, style
from minesweep.present.quantity import Quantity
from minesweep.present.results import Plot

FEWEST_STEPS = 4  # fewer read better as dots; the three standard boards are not a sweep
FEWEST_PARAMETER_STEPS = 3
MOST_MARKERS = 16


@dataclass(frozen=True)
class CurveSet:
    stem: str
    column: str
    name: str
    panels: list[str]  # the columns whose values choose a curve's panel
    series: list[str]  # the columns whose values choose its line within the panel
    points: pd.DataFrame


def sweeps(points: pd.DataFrame) -> Iterator[CurveSet]:
    """Yield each set of curves that the points form: by density, by size, and by each parameter."""
    player = ["_player"] if "_player" in points else []
    rules = ["convention", "click", *player, "_seed"]

    def along(
        stem: str, column: str, name: str, panels: list[str], among: pd.DataFrame
    ) -> Iterator[CurveSet]:
        series = [column for column in rules if column not in panels]
        steps = among.groupby([*panels, *series])[column].transform("nunique")
        fewest = FEWEST_PARAMETER_STEPS if column.startswith(captions.PARAMETER) else FEWEST_STEPS
        if (steps >= fewest).any():
            yield CurveSet(stem, column, name, panels, series, among[steps >= fewest])

    yield from along("density", "density", "Mine density", ["_size"], points)
    # Mines are whole, so one density comes out a little different on each size.
    densities = points.reindex(columns=["asked_density", "density"]).astype(float).to_numpy()
    named = [f"about {dealt:.0%}" if isnan(asked) else f"{100 * asked:g}%" for asked, dealt in densities]
    similar = points.assign(_density=[f"{name} mines" for name in named])
    # leave out the densities that a crossing search chose: they match only by chance
    if "_crossings" in points:
        similar = similar[~points["_crossings"].map(bool) | points["asked_density"].notna()]
    yield from along("size", "_cells", "Cells on the board", ["_density"], similar)
    for column in captions.parameters(points):
        key = column.removeprefix(captions.PARAMETER)
        others = points.assign(_player=captions.players(points, without=column))[points[column].notna()]
        stem = "parameter_" + re.sub(r"\W", "_", key, flags=re.ASCII)[:40]
        yield from along(stem, column, key, ["board", "convention", "click"], others)


def plot(sweep: CurveSet, quantity: Quantity) -> Plot:
    by_panel, by_line = _arrange(sweep)
    points = sweep.points.assign(
        _panel=captions.names(sweep.points, by_panel), _line=captions.names(sweep.points, by_line)
    )
    lines = points["_line"].unique()
    named = points.loc[points["click"].isin(["corner", "edge", "centre"]), "_line"].unique()
    lines = named if "click" in by_line and len(lines) > style.MOST_SERIES and len(named) > 1 else lines
    looks = style.looks(lines[style.spread(len(lines), style.MOST_SERIES)])
    shown = points[points["_line"].isin(looks)]
    titles = shown["_panel"].unique()
    most_panels = style.MOST_SOLVERS if "_player" in by_panel else style.MOST_PANELS
    shown = shown[shown["_panel"].isin(titles[style.spread(len(titles), most_panels)])]

    groups = shown.groupby("_panel", sort=False)
    is_density = sweep.column == "density"
    height = 3.0 if len(groups) == 1 else 2.2 if len(groups) <= style.MOST_PANELS else 1.4
    figure, axes = style.panels(len(groups), height, share_y=is_density or "_player" in by_panel)
    for panel, (title, group) in zip(axes, groups, strict=True):
        for line, curve in group.groupby("_line", sort=False):
            draw(panel, curve.sort_values(sweep.column), sweep.column, looks[str(line)])
        style.title_panel(panel, str(title))
        scale(panel, shown, sweep.column, quantity)
    style.label_axes(figure, axes, style.shorten(sweep.name, 60), quantity.name)
    style.legend(figure, looks)

    shared = captions.common(points, [column for column in sweep.series if column not in by_panel])
    caption = quantity.explain("Bands", "thinner than the line") + explain_marks(shown) * is_density
    caption += f" Throughout: {shared}." if shared else ""
    caption += style.left_out(len(shown), len(points), "points")
    against = sweep.name if sweep.column.startswith(captions.PARAMETER) else sweep.name.lower()
    return Plot(
        f"{quantity.stem}_by_{sweep.stem}",
        quantity.table,
        f"{quantity.name} against {against}",
        caption,
        figure,
    )


def _arrange(sweep: CurveSet) -> tuple[list[str], list[str]]:
    """Return the columns that split the curves into panels, and those that split a panel into lines.

    Columns move from lines to panels until there are few enough lines to tell apart.
    """
    by_panel, by_line = list(sweep.panels), captions.varying(sweep.points, sweep.series)
    while len(by_line) > 1 and sweep.points.groupby(by_line).ngroups > style.MOST_SERIES:
        by_panel.append(by_line.pop(0))
    if by_line == ["_player"] and sweep.points["_player"].nunique() > style.MOST_SERIES:
        return [*by_panel, "_player"], []  # so that every solver is drawn, and can be found
    return by_panel, by_line


def draw(panel: Axes, curve: pd.DataFrame, column: str, look: style.Look) -> None:
    x = curve[column].astype(float)
    panel.fill_between(x, curve["_low"], curve["_high"], color=look.color, alpha=0.2, linewidth=0)
    every = -(-len(curve) // MOST_MARKERS)
    panel.plot(x, curve["_value"], markersize=3, markevery=every, **look._asdict())
    for found in curve["_marks"].iloc[0] if column == "density" and "_marks" in curve else ():
        panel.axhline(found["level"], color=style.MUTED, linewidth=0.6, zorder=1)
        if found["density"] is not None:
            panel.plot(
                found["density"], found["level"], "o", color=look.color, markerfacecolor="white", zorder=3
            )


def explain_marks(points: pd.DataFrame) -> str:
    """Write a caption's sentence on the crossings that `draw` marks, if there are any."""
    is_marked = "_marks" in points and any(points["_marks"])
    return " A grey line is a level that was searched for, and a ring is its crossing." if is_marked else ""


def scale(panel: Axes, points: pd.DataFrame, column: str, quantity: Quantity) -> None:
    panel.grid()
    if column == "density":
        style.as_percent(panel.xaxis, 7)
    elif _spans_decades(points[column]):
        panel.set_xscale("log")
        style.as_plain_log(panel.xaxis)
    if quantity.is_rate:
        style.as_percent(panel.yaxis)
    elif _spans_decades(points["_value"]):
        panel.set_yscale("log")
        panel.set_ylim(0.8 * points["_value"].min(), 1.25 * points["_high"].max())
        style.as_plain_log(panel.yaxis)


def _spans_decades(values: "pd.Series[float]") -> bool:
    return bool(values.min() > 0 and values.max() >= 50 * values.min())
