"""Which positions of a game are kept, and their labels.

Nearly every move of a game needs one clue only, and most guesses come early, so a uniform sample
would hold little else. Instead a game gives one position for each level of logic that it needed:
from a random one of the stages in which that level came up, and at random within the stage.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from minesweep.boards.identity import layout_id, split_of
from minesweep.boards.text import view_rows
from minesweep.kinds.positions import GUESS, LEVELS, STAGES
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.game import Game
from minesweep_engine.game.rules import HIDDEN, Deal, Logic
from minesweep_engine.inference.assessment import assess, deduce
from minesweep_engine.play.games import trace_game
from minesweep_engine.solvers.registry import Solver

T = TypeVar("T")


class Moment(NamedTuple):
    move: int  # clicks made so far
    view: NDArray[np.int8]
    level: str
    stage: str


def sample_game(deal: Deal, solver: Solver, trial: int) -> Iterator[dict[str, Any]]:
    """The rows of one game, in the order of play. They depend on nothing but the arguments."""
    mines = layout(deal, trial)
    identity = layout_id(mines)
    rng = random.Random(f"positions {identity}")
    by_level: dict[str, dict[str, list[Moment]]] = {level: defaultdict(list) for level in LEVELS}
    for moment in _moments(deal, solver, trial, mines):
        by_level[moment.level][moment.stage].append(moment)
    chosen = [_pick(rng, _pick(rng, list(stages.values()))) for stages in by_level.values() if stages]
    for moment in sorted(chosen, key=lambda moment: moment.move):
        truth = assess(moment.view, deal.board.mines)
        if truth.exact:
            yield {
                "trial": trial,
                "move": moment.move,
                "view": "\n".join(view_rows(moment.view)),
                "probability": truth.probability.ravel(),
                "safe": np.argwhere(truth.safe).tolist(),
                "certain_mines": np.argwhere(truth.certain_mines).tolist(),
                "logic_needed": moment.level,
                "stage": moment.stage,
                "layout_id": identity,
                "split": split_of(identity),
            }


def _pick(rng: random.Random, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]  # only `random()` is promised to outlast Python versions


def _moments(deal: Deal, solver: Solver, trial: int, mines: NDArray[np.bool_]) -> Iterator[Moment]:
    """The position before each click but the first."""
    board, game = deal.board, Game(mines)
    first, *later = trace_game(deal, solver, trial)
    revealed = game.open(first.cell)
    easy = np.zeros_like(mines)  # what single clues have proved; revealing more never undoes a proof
    for made, move in enumerate(later, 1):
        view, level = game.view, str(Logic.SINGLE)
        if not (view[easy] == HIDDEN).any():
            easy = deduce(view, board.mines, Logic.SINGLE).safe
            level = level if easy.any() else _level_beyond_single(view, board.mines)
        yield Moment(made, view, level, STAGES[len(STAGES) * revealed // (board.cells - board.mines)])
        revealed += game.open(move.cell)


def _level_beyond_single(view: NDArray[np.int8], mines: int) -> str:
    enough = (logic for logic in (Logic.SUBSET, Logic.EXACT) if deduce(view, mines, logic).safe.any())
    return str(next(enough, GUESS))
