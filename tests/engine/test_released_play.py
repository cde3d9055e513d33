"""Released solver versions play move for move as they did, so that published games can be replayed.

The hashes were taken from the releases themselves. Never change one: a solver that plays otherwise is a new
version.
"""

import hashlib

import numpy as np
import pytest

from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.solvers.registry import Solver

pytestmark = pytest.mark.as_built

EXPERT = Board(16, 30, 99)
GAMES = {Deal(EXPERT, Convention.SAFE, (0, 0)): 3000, Deal(EXPERT, Convention.OPENING, (3, 3)): 1000}
TRACED = 100
RELEASED = {
    ("naive", "1"): "4efeda309cecfd7a",
    ("safest", "1"): "15abc29252ebab38",
    ("fast", "1"): "94c5ba1f9972e992",
    ("best", "1"): "5f178ba5ec183f03",
    ("fast", "2"): "25d0bbda886b314f",
    ("best", "2"): "383f972f4c28c0bb",
    ("best", "3"): "f631fca8bdefc3aa",
}


def hash_of_play(solver):
    digest = hashlib.sha256()
    for deal, count in GAMES.items():
        games = play_games(deal, solver, 0, count)
        for column in (games.won, games.guesses, games.first_opened, games.three_bv, games.inexact):
            digest.update(np.asarray(column, "<i8").tobytes())
        for trial in range(TRACED):
            digest.update(np.array([move.cell for move in trace_game(deal, solver, trial)], "<i8").tobytes())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize(("name", "version"), RELEASED)
def test_a_version_plays_as_it_was_released(name, version):
    assert hash_of_play(Solver(name, version=version)) == RELEASED[name, version]


def test_slightly_changed_weights_are_noticed(scale_weights):
    scale_weights(1.003)
    assert hash_of_play(Solver("fast", version="1")) != RELEASED["fast", "1"]
