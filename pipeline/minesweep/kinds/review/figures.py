"""Regret by mistake and by stage, and the costliest guesses as boards."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from minesweep.analysis.examples import guess_in_words
from minesweep.present import captions, style
from minesweep.present.dots import draw
from minesweep.present.results import Plot

_MOST_BOARDS = 6
_TITLE_LETTERS = 50  # on a line of a panel that is half the figure wide
_REACH = 7  # cells shown around the two moves, so that the digits stay legible
_MARKS = {"the solver's move": (style.COLOURS[1], "o"), "the reference's move": (style.COLOURS[0], "s")}


def plot_regret(regret: pd.DataFrame, table: str, column: str) -> Plot:
    """Draw the regret of each review, split up by `column`."""
    names, parts = _review_names(regret), regret[column]
    is_crowded = names.nunique() > parts.nunique()  # the more numerous get the rows, and the others colours
    dots = regret.assign(
        _row=names if is_crowded else parts,
        _line=parts if is_crowded else names,
        **{
            f"_{name}": 100 * regret[f"regret{end}"]
            for name, end in (("value", ""), ("low", "_low"), ("high", "_high"))
        },
    ).dropna(subset="_value")
    figure, axes, shown = draw(dots, "Win rate given up (percentage points)")
    for panel in axes:
        panel.axvline(0, color=style.INK, linewidth=0.7, zorder=1)
    caption = f"Beside {' and '.join(_references(regret).unique())}. Bars are 95% intervals."
    caption += style.left_out(shown, len(dots), "values")
    return Plot(table, table, f"Regret by {column}", caption, figure)


def plot_costliest(guesses: pd.DataFrame) -> Plot:
    """Draw the worst guess of each kind of mistake in each review, then the second worst, and so on."""
    guesses = guesses.assign(_name=_review_names(guesses, "board"))
    in_kind = guesses.groupby(["review_id", "mistake"], sort=False, dropna=False).cumcount()
    guesses = guesses.loc[in_kind.sort_values(kind="stable").index]
    in_review = guesses.groupby("review_id", sort=False).cumcount()
    shown = guesses.loc[in_review.sort_values(kind="stable").index[:_MOST_BOARDS]]
    figure, axes = style.panels(len(shown), 2.8, columns=min(len(shown), 2))
    rows = pa.Table.from_pandas(shown).to_pylist()  # with None, not NaN, for what an error lacks
    for panel, guess in zip(axes, rows, strict=True):
        _draw_board(panel, guess["view"].split(), [guess["cell"], guess["reference_cell"]])
        lines = (
            f"{guess['mistake'] or 'a guess'}: {100 * guess['cost']:.1f} points",
            guess_in_words(guess),
            f"{style.shorten(guess['_name'], _TITLE_LETTERS)}, trial {guess['trial']}, move {guess['move']}",
        )
        # Centred, since a title that starts at a narrow board's left edge runs out of its panel.
        panel.set_title("\n".join(textwrap.fill(at, _TITLE_LETTERS) for at in lines), loc="center", size=8)
    ring: dict[str, Any] = {
        "linestyle": "",
        "markerfacecolor": "none",
        "markersize": 8,
        "markeredgewidth": 1.6,
    }
    handles = [Line2D([], [], color=colour, marker=marker, **ring) for colour, marker in _MARKS.values()]
    figure.legend(handles, list(_MARKS), loc="outside upper center", ncols=2)
    caption = (
        "The worst of each kind of mistake comes first. Grey cells are hidden, and percentages are risks. "
        "A cost is the chance of winning given up. A large board is cut to the cells around the two moves."
    )
    caption += style.left_out(len(shown), len(guesses), "guesses")
    return Plot("costliest_guesses", "regret", "The costliest guesses", caption, figure)


def _references(rows: pd.DataFrame) -> "pd.Series[str]":
    return rows["against"] + "@" + rows["against_version"]


def _review_names(rows: pd.DataFrame, *also: str) -> "pd.Series[str]":
    """Label each row with its solver, and with the settings that differ between the reviews."""
    rows = rows.assign(
        _against="against " + _references(rows), _rollouts=rows["rollouts"].astype(str) + " rollouts"
    )
    differing = captions.varying(rows, [*also, "convention", "click", "_seed", "_against", "_rollouts"])
    return captions.names(rows, ["_player", *differing])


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
