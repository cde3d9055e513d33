"""The games of a built-in solver, each as a `History`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import Deal, check_range
from minesweep_engine.play.history import History
from minesweep_engine.play.stepping import workspace
from minesweep_engine.solvers.registry import Solver


def histories(
    deal: Deal, solver: Solver, start: int, stop: int
) -> Iterator[tuple[NDArray[np.bool_], History]]:
    """Yield each trial's layout and game. The one `History` is overwritten for the next trial."""
    check_range(start, stop, deal.layouts if deal.seed is None else stop)
    space, history = workspace(deal.board), History(deal.board)
    first_click = [deal.click[0] * deal.board.cols + deal.click[1]]
    for trial in range(start, stop):
        state = space.deal(deal, trial)
        is_over = state.lost or state.opened == history.batch.safe_cells
        layout = space.layout(state)
        history.retrace(
            layout, first_click if is_over else np.append(first_click, space.play(state, solver).clicks)
        )
        yield layout, history
