"""A hash of what each part of the engine does on a small fixed workload.

A node must reproduce it before its results count. A test pins it, so that behaviour cannot change
unnoticed: a solver whose signature changes needs a new version in `solvers`.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from minesweep_engine.census import fifty_fifty
from minesweep_engine.census.first_click import count_openings
from minesweep_engine.census.placements import visit_placements
from minesweep_engine.game.dealer import tally_openings
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.inference.assessment import assess, deduce
from minesweep_engine.inference.survey import survey_view
from minesweep_engine.play.games import Game, play_games, trace_game
from minesweep_engine.play.referee import play_safest
from minesweep_engine.runtime.jit import is_cached
from minesweep_engine.solvers.planner import play_planned
from minesweep_engine.solvers.registry import Solver

EXPECTED: Mapping[str, str] = {
    "first_click": "6a8efa9f641b81e4",
    "fifty_fifty": "26ed1fcb8c1913dc",
    "positions": "fbbfc7f6441db1b9",
    "safest": "42af784bdb7ff30d",
    "fast": "38dce26e0752f337",
    "best": "fed2d33895fc3260",
}

_OUTERMOST: Mapping[str, Callable[..., object]] = {
    "first_click": tally_openings,
    "fifty_fifty": visit_placements,
    "positions": survey_view,
    "safest": play_safest,
}
_EXPERT = Deal(Board(16, 30, 99), Convention.OPENING, (3, 3))
_DEALS = [
    _EXPERT,
    Deal(Board(9, 9, 10), Convention.RELOCATE, (4, 4)),
    Deal(Board(5, 70, 60), Convention.SAFE, (0, 0), seed=1),
    Deal(Board(4, 4, 3), Convention.UNPROTECTED, (0, 1), seed=None),
]


def signature(part: str) -> str:
    """Run a part's workload, compiling it if need be."""
    digest = hashlib.sha256()
    for result in _workload(part):
        digest.update(np.asarray(result, "<i8").tobytes())
    return digest.hexdigest()[:16]


def is_compiled(part: str) -> bool:
    return is_cached(_OUTERMOST.get(part, play_planned))


def _workload(part: str) -> Iterator[ArrayLike]:
    if part == "first_click":
        for deal in _DEALS:
            yield from count_openings(deal, 0, 500)
    elif part == "fifty_fifty":
        yield fifty_fifty.count_placements(12, 5, 100, 2500)
    elif part == "positions":
        for trial in range(10):
            game = Game(layout(_EXPERT, trial))
            game.open(_EXPERT.click)
            yield np.nan_to_num(assess(game.view, _EXPERT.board.mines).probability * 1e9).round()
            for logic in Logic:
                yield from deduce(game.view, _EXPERT.board.mines, logic)
    else:
        for logic in Logic if part == "safest" else [Logic.EXACT]:
            for deal in _DEALS:
                yield from play_games(deal, Solver(part, logic), 0, 25)
                yield [move.cell for move in trace_game(deal, Solver(part, logic), 0)]
