"""Regret by stage, and the costliest guesses as boards."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from minesweep.boards.names import cell_name
from minesweep.present import captions, style
from minesweep.present.dots import draw
from minesweep.present.results import Plot

_MOST_BOARDS = 6
_REACH = 7  # cells shown around the two moves, so that the digits stay legible
_MARKS = {"the solver's move": (style.COLOURS[1], "o"), "the reference's move": (style.COLOURS[0], "s")}


def plot_regret(regret: pd.DataFrame) -> Plot:
    lines = [*captions.varying(regret, ["convention", "click", "_seed", "against", "rollouts"]), "_player"]
    names, stages = captions.names(regret, lines), regret["stage"]
    is_crowded = names.nunique() > stages.nunique()  # the more numerous get the rows, and the others colours
    dots = regret.assign(
        _row=names if is_crowded else stages,
        _line=stages if is_crowded else names,
        **{
            f"_{name}": 100 * regret[f"regret{end}"]
            for name, end in (("value", ""), ("low", "_low"), ("high", "_high"))
        },
    ).dropna(subset="_value")
    figure, axes, shown = draw(dots, "Win rate given up (percentage points)")
    for panel in axes:
        panel.axvline(0, color=style.INK, linewidth=0.7, zorder=1)
    caption = f"Beside {' and '.join(regret['against'].unique())}. Bars are 95% intervals."
    return Plot(
        "regret", "regret", "Regret by stage", caption + style.left_out(shown, len(dots), "values"), figure
    )


def plot_costliest(guesses: pd.DataFrame) -> Plot:
    """Draw the worst guess of each point, then the second worst of each, and so on."""
    place = guesses.groupby("point_id", sort=False).cumcount()
    shown = guesses.loc[place.sort_values(kind="stable").index[:_MOST_BOARDS]]
    figure, axes = style.panels(len(shown), 2.6, columns=min(len(shown), 2))
    for panel, guess in zip(axes, shown.to_dict("records"), strict=True):
        _draw_board(panel, guess["view"].split(), [guess["cell"], guess["reference_cell"]])
        move = "an error" if guess["cell"] is None else f"{cell_name(guess['cell'])} at {guess['risk']:.0%}"
        if guess["reference_cell"] is not None:
            move += f", not {cell_name(guess['reference_cell'])} at {guess['reference_risk']:.0%}"
        name = style.shorten(guess["_player"], 28)
        panel.set_title(
            f"{name}, trial {guess['trial']}, move {guess['move']}\n{move}: {100 * guess['cost']:.1f} points"
        )
    ring: dict[str, Any] = {
        "linestyle": "",
        "markerfacecolor": "none",
        "markersize": 8,
        "markeredgewidth": 1.6,
    }
    handles = [Line2D([], [], color=colour, marker=marker, **ring) for colour, marker in _MARKS.values()]
    figure.legend(handles, list(_MARKS), loc="outside upper center", ncols=2)
    caption = (
        "Grey cells are hidden, and percentages are risks. Each cost is the chance of winning given up, "
        "measured again on fresh layouts. A large board is cut to the cells around the two moves."
    )
    caption += style.left_out(len(shown), len(guesses), "guesses")
    return Plot("costliest_guesses", "regret", "The costliest guesses", caption, figure)


def _draw_board(panel: Axes, view: list[str], moves: list[Any]) -> None:
    marked = np.array([move for move in moves if move is not None] or [(0, 0)])
    (top, left), (bottom, right) = np.maximum(marked.min(0) - _REACH, 0), marked.max(0) + _REACH + 1
    cells = np.array([list(row) for row in view])[top:bottom, left:right]
    rows, cols = cells.shape
    edges = np.arange(left, left + cols + 1) - 0.5, np.arange(top, top + rows + 1) - 0.5
    panel.pcolormesh(*edges, cells == "H", cmap="Greys", vmin=0, vmax=3, edgecolors="white", linewidth=0.3)
    points = min(210 / cols, 135 / rows)  # a cell's side
    for row, col in np.argwhere((cells != "H") & (cells != "0")) if points > 3 else ():
        panel.text(
            left + col,
            top + row,
            cells[row, col],
            ha="center",
            va="center_baseline",
            size=min(9, 0.75 * points),
        )
    for move, (colour, marker) in zip(moves, _MARKS.values(), strict=True):
        if move is not None:
            size = max(0.8 * points, 5)
            panel.plot(
                move[1],
                move[0],
                marker,
                color=colour,
                markerfacecolor="none",
                markersize=size,
                markeredgewidth=1.6,
            )
    panel.set(aspect="equal", ylim=(top + rows - 0.5, top - 0.5))
    panel.set_xticks(range(left, left + cols, 1 + cols // 10))
    panel.set_yticks(range(top, top + rows, 1 + rows // 8))
    panel.tick_params(length=0, labelsize=7)
    panel.spines[:].set_visible(False)
