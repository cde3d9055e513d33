"""The look that all figures share, and the parts they are built from."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

WIDTH = 7.2  # inches: the text width of a two-column paper
_FONT_SIZE = 8.5
INK, MUTED, FAINT = "#1a1a1a", "#6b6b6b", "#e4e4e4"
MOST_PANELS = 9
MOST_SOLVERS = 60  # a figure grows to hold this many, each in a row or a panel of its own

# Okabe and Ito's palette for colour-blind readers, less its yellow, which is lost on white.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
MOST_SERIES = len(COLOURS)

_SETTINGS = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # saves measuring every tick label to place a title
    "figure.constrained_layout.wspace": 0.05,
    "figure.figsize": (WIDTH, WIDTH),  # each figure sets its own height
    "figure.labelsize": 8.5,
    "font.size": _FONT_SIZE,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "savefig.dpi": 200,
    "svg.hashsalt": "minesweep",  # the same data gives the same bytes
    "text.color": INK,
    "text.parse_math": False,  # a dollar sign in a solver's name is a dollar sign
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
    "ytick.labelsize": 8,
    "ytick.major.width": 0.6,
}


class Look(NamedTuple):
    """The colour, marker and dashes of one series. All three vary, so that a figure also reads in grey."""

    color: str
    marker: str
    linestyle: Any


@contextmanager
def house_style() -> Iterator[None]:
    """Apply our Matplotlib settings in place of the user's. Draw and save figures inside this block."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Return the figure as PNG, so that a notebook shows it even if pyplot was never used."""
        self.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()


def letters_across(in_house_style: int) -> int:
    """Convert a number of letters that fits in our default style to the number that fits now.

    The current figure width and font size may be the user's.
    """
    return max(
        1, round(in_house_style * rcParams["figure.figsize"][0] / WIDTH * _FONT_SIZE / rcParams["font.size"])
    )


def looks(series: Iterable[str]) -> dict[str, Look]:
    colours = rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
    return {
        name: Look(colours[n % len(colours)], MARKERS[n % len(MARKERS)], DASHES[n % len(DASHES)])
        for n, name in enumerate(dict.fromkeys(series))
    }


def panels(
    count: int, height: float, columns: int | None = None, share_x: bool = False, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """Make a figure of `count` panels, each `height` inches tall, in rows of up to three."""
    columns = columns or (2 if count == 4 else min(count, 3))
    rows = math.ceil(count / columns)
    figure = _Figure(figsize=(WIDTH, rows * height + 0.7), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, sharex=share_x, sharey=share_y).flat)
    for spare in range(count, len(grid)):
        grid[spare].remove()
        grid[spare - columns].tick_params(labelbottom=True)
    return figure, grid[:count]


def label_axes(figure: Figure, axes: Sequence[Axes], x: str, y: str) -> None:
    if len(axes) == 1:
        axes[0].set(xlabel=x, ylabel=y)
    else:
        figure.supxlabel(x)
        figure.supylabel(y)


def legend(figure: Figure, series: Mapping[str, Look], **overrides: Any) -> None:
    if len(series) > 1:
        labels = [shorten(name, 60) for name in series]
        handles = [Line2D([], [], **(look._asdict() | overrides)) for look in series.values()]
        legend_above(figure, handles, labels, handle_length=2.6)


def legend_above(
    figure: Figure, handles: Sequence[Artist], labels: Sequence[str], handle_length: float
) -> None:
    """Put a legend above the panels, in as few even rows as fit the figure's width."""
    per_row = max(1, letters_across(105) // (max(map(len, labels)) + round(3 * handle_length)))
    columns = math.ceil(len(labels) / math.ceil(len(labels) / per_row))
    figure.set_figheight(figure.get_figheight() + 0.17 * (math.ceil(len(labels) / columns) - 1))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, handlelength=handle_length)


def title_panel(axes: Axes, text: str) -> None:
    spec = axes.get_subplotspec()
    letters = 96 // (spec.get_gridspec().ncols if spec else 1)
    axes.set_title(textwrap.fill(shorten(text, 2 * letters), letters_across(letters)))


def shorten(text: str, most: int) -> str:
    """Shorten text to one printable line of at most `most` letters, by cutting out the middle."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def as_percent(axis: Axis, ticks: int = 6) -> None:
    if isinstance(axis, XAxis):  # in a narrow figure, labels side by side would touch
        ticks = max(2, min(ticks, letters_across(ticks)))
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(100 * value, 8):g}%"))


def as_plain_log(axis: Axis) -> None:
    """Label a logarithmic axis with plain numbers. Matplotlib's labels need its maths typesetter."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.12f}".rstrip("0").rstrip(".")))
    axis.set_minor_locator(NullLocator())
    low, high = axis.get_view_interval()
    if high < 500 * low:
        axis.set_major_locator(LogLocator(subs=(1, 3)))


def left_out(shown: int, total: int, what: str) -> str:
    """Write a caption's last sentence if the figure could not hold everything, and otherwise nothing."""
    return f" Shown: {shown:,} of {total:,} {what}; the table has them all." if shown < total else ""


def spread(count: int, most: int) -> list[int]:
    """Choose at most `most` evenly spaced indices below `count`, both ends included."""
    return list(range(count)) if count <= most else [round(n * (count - 1) / (most - 1)) for n in range(most)]
