"""The chance of winning after given clicks, measured by playing each out on the same layouts."""

from collections.abc import Mapping
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np

from minesweep_engine.game.rules import NODE_BUDGET, Cell, Logic
from minesweep_engine.inference.assessment import View, survey_of
from minesweep_engine.play.paired_games import PairedGames, take_position

# the random stream of layouts. `deep` chooses on another, since the rollouts that picked a move overrate it
_MEASURING = 1
_FIRST_ROUND, _LARGEST_ROUND = 4, 250  # layouts
_WORK_PER_MOVE = 10**7  # about twice what 2,000 rollouts take at the start of an expert game


class Measured(NamedTuple):
    win_chance: float
    error: float  # its standard error
    gap_error: float  # that of its difference from the first click's chance


def measure_clicks(
    view: View, mines: int, estimates: Mapping[Cell, float], rollouts: int, limit_work: bool = False
) -> dict[Cell, Measured]:
    """Measure each click's chance of winning by playing it out on `rollouts` random layouts.

    `estimates` maps the clicks to rough chances. The position must be small enough to count exactly. With
    `limit_work`, a large or tangled position gets fewer layouts.
    """
    count = survey_of(view, mines, Logic.EXACT, NODE_BUDGET).count
    places = count.position.grid(np.arange(count.position.size))
    moves = {int(places[cell]): estimate for cell, estimate in estimates.items()}
    games, rounds, played = PairedGames(count), [], 0
    take_position(games, _MEASURING)
    while played < rollouts and not (limit_work and games.work > _WORK_PER_MOVE * len(moves)):
        layouts = min(max(played, _FIRST_ROUND), _LARGEST_ROUND, rollouts - played)
        rounds.append(games.play(moves, layouts, to_the_end=True))
        played += layouts
    first, *gaps = np.concatenate(rounds).T
    measured = [Measured(*_mean_and_error(first.tolist()), 0.0)]
    for gap in gaps:
        measured.append(Measured(*_mean_and_error((first + gap).tolist()), _mean_and_error(gap.tolist())[1]))
    return dict(zip(estimates, measured, strict=True))


def _mean_and_error(scores: list[float]) -> tuple[float, float]:
    """Return the mean of the scores and its standard error.

    The error is at least 1 / len(scores), to allow for a rare outcome that was not drawn.
    """
    size, mean = len(scores), fsum(scores) / len(scores)
    variance = fsum([(score - mean) * (score - mean) for score in scores]) / (size - 1)
    return mean, max(sqrt(variance / size), 1 / size)
