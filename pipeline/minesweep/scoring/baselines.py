"""Two predictors that any model should beat."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from minesweep.scoring.grading import mark, pieces, summarize
from minesweep.scoring.inputs import arrays
from minesweep.scoring.predictions import Predictions
from minesweep_engine.game.rules import HIDDEN, Logic


def density(view: NDArray[np.int8], mines: int) -> NDArray[np.float64]:
    """Predict that the mines are spread evenly over the hidden cells."""
    return np.full(view.shape, mines / np.count_nonzero(view == HIDDEN))


def single_clue(view: NDArray[np.int8], mines: int) -> NDArray[np.float64]:
    """Predict 0 or 1 where single clues prove it, and spread the other mines evenly over the other cells."""
    from minesweep_engine.inference.assessment import deduce

    safe, mined = deduce(view, mines, Logic.SINGLE)
    unknown = (view == HIDDEN) & ~safe & ~mined
    return np.where(unknown, (mines - mined.sum()) / max(1, unknown.sum()), mined)


BASELINES = {"density": density, "single clue": single_clue}


def score_baselines(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Score every baseline on the positions in all `parts`. The column `baseline` names the predictor."""
    marks = defaultdict(list)
    for positions in (part.iloc[places] for part in parts for places in pieces(part)):
        views, _, mines = arrays(positions)
        for name, predict in BASELINES.items():
            grids = np.fromiter(map(predict, views, mines.tolist()), object)
            marks[name].append(mark(positions, Predictions("probability", grids, np.arange(len(grids)))))
    return pd.concat(summarize(pd.concat(found)).assign(baseline=name) for name, found in marks.items())
