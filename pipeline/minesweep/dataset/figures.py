"""`minesweep.figure`: one of the report's figures, as a Matplotlib figure to edit."""

import os
from collections.abc import Sequence

from matplotlib.figure import Figure

from minesweep.base.errors import InputError, unknown
from minesweep.dataset.sources import open_store
from minesweep.present.own_style import hand_over
from minesweep.present.results import Results
from minesweep.runs.public import public_view
from minesweep.runs.report import plots


def figure(
    source: str | os.PathLike[str], name: str, revision: str | None = None, *, share: Sequence[str] = ()
) -> Figure:
    """Draw one of the report's figures in your own Matplotlib style, at your `figure.figsize`.

    `source` and `revision` are as for `load`. `name` is that of the figure's file in `figures/`, such as
    `win_rate_by_density`. The result can be edited, resized and saved as any other figure. As in the report,
    your code's text parameters are withheld unless `share` names them.

    Raises `InputError` for an unknown source or name. Its message lists the figures that there are.
    """
    store = open_store(source, revision)
    if store.committed_summary is None:
        store.refuse_damage()
    store, known = public_view(store, [share] if isinstance(share, str) else share), []
    for plot in plots(Results(store.summary_files)):
        if plot.name == name:
            return hand_over(plot.figure)
        known.append(plot.name)
    raise unknown("figure", name, known) if known else InputError(f"{store.name} has no figures to draw.")
