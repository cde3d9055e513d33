"""`minesweep.score`: each position is marked, and the marks are averaged by board and level of logic."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import rel_entr

from minesweep.boards.questions import PROMPT_VERSION
from minesweep.kinds.positions import LEVELS
from minesweep.scoring.inputs import TIE, arrays, frame_of
from minesweep.scoring.intervals import clustered_mean, clustered_rate
from minesweep.scoring.predictions import Predictions, match
from minesweep_engine.game.rules import HIDDEN

ALL = "all"
COLUMNS = ["board", "rows", "cols", "mines", "view", "probability", "logic_needed", "layout_id"]
MEANS = ("excess_risk", "mae", "excess_log_loss")
_LEAST_CHANCE = 1e-15  # a smaller prediction counts as this, so that one cell cannot make the loss infinite
_CELLS_AT_ONCE = 1 << 18  # keeps the work in the processor's cache

Floats = NDArray[np.float64]


def score(positions: pd.DataFrame, predictions: pd.DataFrame, column: str | None = None) -> pd.DataFrame:
    """Score predictions, in a row for each `board` and `logic_needed`, with `all` for either.

    `predictions` has `position_id`, and one of `probability` (row-major), `cell` (`[row, col]`) or `answer`
    (a language model's reply). `column` names another, and is needed where they also carry the labels.
    Every one of `positions` counts, whether it has a prediction or not.

    Raises `InputError` for an unknown or repeated id, and for a grid of the wrong size.
    """
    positions = frame_of(positions, COLUMNS)
    return score_matched(positions, match(predictions, positions, column))


def score_matched(positions: pd.DataFrame, predictions: Predictions) -> pd.DataFrame:
    scores = summarize(mark(positions, predictions))
    return scores.assign(prompt_version=PROMPT_VERSION if predictions.form == "answer" else None)


def mark(positions: pd.DataFrame, predictions: Predictions) -> pd.DataFrame:
    """Return a row for each position, with its board and its score on each metric in `MEANS`.

    `excess_risk` is NaN without a legal answer. The other metrics are NaN unless probabilities were
    predicted.
    """
    marks = np.full((len(MEANS), len(positions)), np.nan)
    for places in pieces(positions):
        view, probability, _ = arrays(positions.iloc[places])
        given = [predictions.numbers(place, view.shape[1:]) for place in places.tolist()]
        truth, hidden = probability.reshape(len(view), -1), (view == HIDDEN).reshape(len(view), -1)
        if predictions.form == "probability":
            predicted = _stack(given, truth.shape[1])
            legal = (((predicted >= 0) & (predicted <= 1)) | ~hidden).all(axis=1)
            chosen = np.where(hidden, predicted, np.inf).argmin(axis=1)
            predicted[~legal] = truth[~legal] < 0.5  # the worst there is, so that silence never pays
            marks[1:, places] = _errors(truth, predicted, hidden)
        else:
            row, col = _stack(given, 2).T
            legal = (row >= 0) & (row < view.shape[1]) & (col >= 0) & (col < view.shape[2])
            chosen = np.where(legal, row * view.shape[2] + col, 0).astype(np.intp)
        risk = truth[np.arange(len(view)), chosen]  # NaN for a revealed cell
        marks[0, places] = np.where(legal, risk - np.nanmin(truth, axis=1), np.nan)
    labels = positions[["board", "rows", "cols", "mines", "logic_needed", "layout_id"]]
    return labels.assign(**dict(zip(MEANS, marks, strict=True)))


def pieces(positions: pd.DataFrame) -> Iterator[NDArray[np.intp]]:
    """Yield the positions' row numbers in small groups, each of one board size."""
    for places in positions.groupby(["rows", "cols"]).indices.values():
        first = positions.iloc[places[0]]
        step = max(1, _CELLS_AT_ONCE // (int(first["rows"]) * int(first["cols"])))
        yield from np.split(np.asarray(places), range(step, len(places), step))


def summarize(marks: pd.DataFrame) -> pd.DataFrame:
    marks = marks.assign(game=pd.factorize(marks["layout_id"])[0], cells=marks["rows"] * marks["cols"])
    boards = marks.sort_values(["cells", "mines"], kind="stable").groupby("board", sort=False)
    rows = []
    for board, on_board in [(ALL, marks), *boards]:
        for level in (ALL, *LEVELS):
            group = on_board if level == ALL else on_board[on_board["logic_needed"] == level]
            if len(group):
                rows.append({"board": board, "logic_needed": level, **_summary(group)})
    return pd.DataFrame(rows)


def _summary(marks: pd.DataFrame) -> dict[str, Any]:
    games, excess = marks["game"].to_numpy(), marks["excess_risk"].to_numpy()
    estimates = {"safest_rate": clustered_rate(excess <= TIE, games)}
    for name in MEANS:
        known = marks[name].notna().to_numpy()
        estimates[name] = clustered_mean(marks[name].to_numpy()[known], games[known])
    row: dict[str, Any] = {"positions": len(marks), "answered": np.count_nonzero(~np.isnan(excess))}
    for name, (value, low, high) in estimates.items():
        row |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return row


def _stack(given: list[Floats | None], width: int) -> Floats:
    nothing = np.full(width, np.nan)
    return np.array([nothing if numbers is None else numbers for numbers in given])


def _errors(truth: Floats, predicted: Floats, hidden: NDArray[np.bool_]) -> list[Floats]:
    """Average the absolute error and the Kullback-Leibler divergence over each position's hidden cells."""
    true, said, counts = truth[hidden], predicted[hidden], hidden.sum(axis=1)
    divergence = rel_entr(true, np.maximum(said, _LEAST_CHANCE))
    divergence += rel_entr(1 - true, np.maximum(1 - said, _LEAST_CHANCE))
    starts = np.cumsum(counts) - counts
    return [np.add.reduceat(error, starts) / counts for error in (abs(true - said), divergence.clip(0))]
