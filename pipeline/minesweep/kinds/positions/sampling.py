"""Which positions of a game are kept, and their labels.

Nearly every move of a game needs one clue only, and most guesses come early, so a uniform sample
would hold little else. Instead a game gives one position for each level of logic that it needed:
from a random one of the stages in which that level came up, and at random within the stage.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from minesweep.boards.identity import layout_id, split_of
from minesweep.boards.text import view_rows
from minesweep.kinds.positions import LEVELS, STAGES
from minesweep.kinds.positions.identity import position_ids
from minesweep_engine.game.rules import Deal
from minesweep_engine.inference.assessment import assess
from minesweep_engine.play.histories import histories
from minesweep_engine.play.history import History
from minesweep_engine.solvers.registry import Solver

T = TypeVar("T")


def sample_games(deal: Deal, solver: Solver, start: int, stop: int) -> Iterator[dict[str, Any]]:
    """Play trials `start` to `stop`, and yield a labelled row for each sampled position, in order of play.

    Which positions a game gives depends only on the deal, the solver and the trial number.
    """
    for trial, (layout, history) in enumerate(histories(deal, solver, start, stop), start):
        identity = layout_id(layout)
        for move, level, stage in sorted(_draw(history, random.Random(f"positions {identity}"))):
            view = history.view_before(move)
            truth = assess(view, deal.board.mines)
            if truth.exact:
                text = "\n".join(view_rows(view))
                yield {
                    "trial": trial,
                    "move": move,
                    "view": text,
                    "probability": truth.probability.ravel(),
                    "safe": np.argwhere(truth.safe).tolist(),
                    "certain_mines": np.argwhere(truth.certain_mines).tolist(),
                    "logic_needed": LEVELS[level],
                    "stage": STAGES[stage],
                    "layout_id": identity,
                    "split": split_of(identity),
                    "position_id": position_ids([deal.board.mines], [text])[0],
                }


def _draw(history: History, rng: random.Random) -> Iterator[tuple[int, int, int]]:
    """Draw one move, with its level and stage, for each level of logic that came up after the first click."""
    levels = history.levels[1 : history.moves].tolist()
    stages = (len(STAGES) * history.revealed[1 : history.moves] // history.batch.safe_cells).tolist()
    moves: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for move, (level, stage) in enumerate(zip(levels, stages, strict=True), 1):
        moves[level][stage].append(move)
    for level in sorted(moves):
        stage = _pick(rng, list(moves[level]))
        yield _pick(rng, moves[level][stage]), level, stage


def _pick(rng: random.Random, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]  # only `random()` is promised to outlast Python versions
