"""The figure of a pattern: its cells, and their chances of a mine against mine density."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from minesweep.kinds.pattern.odds import Pattern, PatternOdds
from minesweep.kinds.pattern.reading import pattern_of
from minesweep.present import style
from minesweep.present.results import Plot
from minesweep_engine.game.rules import Cell

MOST_PATTERNS = 4
MOST_CURVE_PANELS = 3
CURVE_STEPS = 150
MOST_LABELLED_CHANGES = 4
_REST = "rest"
_UNLETTERED = "#bdbdbd"


class _Sample(NamedTuple):
    density: float
    odds: PatternOdds
    was_asked: bool


def plots(points: pd.DataFrame) -> Iterator[Plot]:
    fitting = points[points["p_mine"].notna()]
    patterns = list(fitting.groupby("pattern", sort=False))
    for number, place in enumerate(style.spread(len(patterns), MOST_PATTERNS), 1):
        spelled, cases = patterns[place]
        figure_name = "pattern" if number == 1 else f"pattern_{number}"
        yield _plot(
            figure_name, str(spelled), cases, style.left_out(MOST_PATTERNS, len(patterns), "patterns")
        )


def _plot(name: str, spelled: str, cases: pd.DataFrame, left_out: str) -> Plot:
    pattern = pattern_of(spelled)
    curves = dict(_curves(pattern, cases))
    letters = _letters(pattern, [step.odds for steps in curves.values() for step in steps])
    figure, (drawing, *axes) = style.panels(1 + len(curves), 2.3)
    looks = style.looks(sorted(set(letters.values())))
    _draw_pattern(drawing, spelled, letters, looks)
    looks[_REST] = style.Look(style.MUTED, ".", (0, (1, 2.5)))
    for panel, (title, steps) in zip(axes, curves.items(), strict=True):
        _draw_odds(panel, steps, letters, looks)
        panel.set(title=title, xlabel="Mine density", ylabel="Chance of a mine" if panel is axes[0] else "")
    style.legend(figure, looks)
    caption = (
        "Cells with one letter have the same odds; the rest are hidden cells that touch no clue. Lines are "
        "the formula and markers this run's cases; all are exact. An upright line stands where the safest "
        "cell changes."
    )
    if set(pattern.clued) - set(letters):
        caption += " Only the safest cells have letters; the table has them all."
    title = f"The odds of {style.shorten(spelled, 40)}"
    return Plot(name, "pattern", title, caption + left_out, figure)


def _curves(pattern: Pattern, cases: pd.DataFrame) -> Iterator[tuple[str, list[_Sample]]]:
    """Yield a title and a curve of odds for each panel.

    The curves run along U (further hidden cells) or M (mines), whichever has more values in `cases`. Each
    curve holds the other fixed.
    """
    along_unknown = cases["unknown"].nunique() > cases["mines"].nunique()
    swept, held = ("unknown", "mines") if along_unknown else ("mines", "unknown")
    groups = list(cases.groupby(held))
    for place in style.spread(len(groups), MOST_CURVE_PANELS):
        group = groups[place][1]
        value, asked = int(group[held].iloc[0]), sorted(map(int, group[swept]))
        low, high = (asked[0], asked[-1]) if along_unknown else (0, len(pattern.hidden) + value)
        marked = {asked[at] for at in style.spread(len(asked), 20)}
        steps = []
        for at in sorted(marked | {low + step for step in style.spread(high - low + 1, CURVE_STEPS)}):
            unknown, mines = (at, value) if along_unknown else (value, at)
            if odds := pattern.odds(unknown, mines):
                steps.append(_Sample(mines / (len(pattern.hidden) + unknown), odds, at in marked))
        yield f"{'M' if along_unknown else 'U'} = {value}", sorted(steps, key=lambda step: step.density)


def _letters(pattern: Pattern, all_odds: list[PatternOdds]) -> dict[Cell, str]:
    """Label the cells beside the clues with letters, one letter for cells whose odds are always equal.

    If there are more such sets of cells than a figure has colours, only the safest sets are labelled.
    """
    alike: defaultdict[tuple[Fraction, ...], list[Cell]] = defaultdict(list)
    for cell in pattern.clued:
        alike[tuple(odds.cells[cell] for odds in all_odds)].append(cell)
    lowest = [min(chances) for chances in zip(*alike, strict=True)]
    excess = {chances: min(own - low for own, low in zip(chances, lowest, strict=True)) for chances in alike}
    chosen = sorted(alike[chances] for chances in sorted(alike, key=excess.__getitem__)[: style.MOST_SERIES])
    return {cell: letter for letter, cells in zip(ascii_uppercase, chosen, strict=False) for cell in cells}


def _draw_pattern(panel: Axes, spelled: str, letters: dict[Cell, str], looks: dict[str, style.Look]) -> None:
    symbols = np.array([list(row) for row in spelled.split("/")])
    colours = np.where((symbols == "H")[..., None], to_rgb(_UNLETTERED), 1.0)
    for cell, letter in letters.items():
        colours[cell] = to_rgb(looks[letter].color)
    panel.pcolormesh(colours, edgecolors=style.FAINT, linewidth=0.5)
    size = min(11, 110 / max(symbols.shape))
    for row, col in np.ndindex(symbols.shape) if size >= 3 else ():
        text = letters.get((row, col)) or str(symbols[row, col]).strip("H")
        colour = "white" if (row, col) in letters else style.INK
        panel.text(col + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=colour)
    panel.set(aspect="equal", ylim=(len(symbols), 0))
    panel.set_axis_off()


def _draw_odds(
    panel: Axes, steps: list[_Sample], letters: dict[Cell, str], looks: dict[str, style.Look]
) -> None:
    densities, marked = [step.density for step in steps], [step.was_asked for step in steps]
    lines = [
        {letter: step.odds.cells[cell] for cell, letter in letters.items()}
        | ({} if step.odds.rest is None else {_REST: step.odds.rest})
        for step in steps
    ]
    for name, look in looks.items():
        chances = [float(line.get(name, np.nan)) for line in lines]
        panel.plot(densities, chances, markersize=3, markevery=marked, **look._asdict())
    changes = _changes(densities, lines)
    for number, (density, label) in enumerate(changes):
        panel.axvline(density, color=style.INK, linewidth=0.6, zorder=1)
        if len(changes) <= MOST_LABELLED_CHANGES:
            white = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            panel.text(density, 1.1 - 0.09 * number, label, ha="center", va="center", size=7, bbox=white)
    panel.set_ylim(-0.04, 1.16)
    panel.grid()
    style.as_percent(panel.xaxis, 5)
    style.as_percent(panel.yaxis)


def _changes(densities: list[float], lines: list[dict[str, Fraction]]) -> list[tuple[float, str]]:
    """Find the densities at which the safest cell changes: at the tie if there is one, else halfway."""
    safest = [{name for name, chance in line.items() if chance == min(line.values())} for line in lines]
    changes, leaders = [], safest[0]
    for (low, before), (high, after) in pairwise(zip(densities, safest, strict=True)):
        if not leaders & after:
            label = " → ".join(", ".join(sorted(names)) for names in (leaders, after))
            changes.append((low if before & after else (low + high) / 2, label))
        leaders = leaders & after or after
    return changes
