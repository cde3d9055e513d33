"""Hand a figure over to a user, whose Matplotlib settings then decide how it is typeset."""

from matplotlib import rcParams
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from minesweep.present import tex


def hand_over(figure: Figure) -> Figure:
    """Resize a figure to the user's `figure.figsize`, and escape its text for LaTeX or mathtext if in use."""
    figure.set_size_inches(*rcParams["figure.figsize"])
    for text in set(figure.findobj(Text)):
        text.set_text(_literal(text.get_text()))
    for axis in figure.findobj(Axis):
        # Tick labels are written at each drawing. Those made by a function are ours, and may hold a name.
        formatter = axis.get_major_formatter()
        if isinstance(formatter, FuncFormatter) and not isinstance(formatter, _Literal):
            axis.set_major_formatter(_Literal(formatter.func))
    return figure


class _Literal(FuncFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return _literal(str(super().__call__(x, pos)))


def _literal(text: str) -> str:
    if rcParams["text.usetex"]:
        return "\n".join(map(tex.escape, text.split("\n")))
    return text.replace("$", r"\$") if rcParams["text.parse_math"] else text
