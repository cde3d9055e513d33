"""Stored clicks give every column again, with none of the user's code."""

import numpy as np
import pyarrow as pa
import pytest

from minesweep.kinds import KINDS
from minesweep.kinds.games.clicks import make_clicks
from minesweep.model.point import Point
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.inference.assessment import assess

DEAL = Deal(Board(6, 8, 8), Convention.UNPROTECTED, (0, 0))

# It names several cells at once, guesses with safe cells on offer, and now and then makes an illegal move.
RASH = """
    import numpy as np
    class Rash:
        def __init__(self, guesses_only):
            self.guesses_only = guesses_only
        def choose(self, position):
            if position.rng.random() < 0.05:
                return 0, 0
            risk = position.probabilities() + position.rng.random(position.view.shape) / 8
            best = np.argsort(risk, axis=None)[: min(3, (position.view < 0).sum())]
            return np.column_stack(np.unravel_index(best, risk.shape))
"""


@pytest.fixture(params=[False, True], ids=["every move", "guesses only"])
def played(request, write, player):
    write("rash.py", RASH)
    point = Point.dealt("games", DEAL, player("rash:Rash", guesses_only=request.param))
    return Point("games", point.columns), KINDS["games"].compute(point, 3, 123).rows


def test_clicks_give_every_column_and_each_guess_again(played):
    point, rows = played
    assert 0 < rows["error"].null_count < 120
    assert 0 < rows["won"].to_numpy().sum() < 120
    rows = rows.take([0, 1, 5, *range(9, 120)])
    remade = make_clicks(point, rows, moves=True)
    assert (remade.rows.equals(rows), remade.impossible) == (True, {})
    for row, judge in zip(rows.to_pylist(), remade.games, strict=True):
        game, guessed = Playfield(judge.layout), iter(judge.guessed)
        for move in judge.moves:
            if move.guess:
                guess = next(guessed)
                np.testing.assert_array_equal(guess.view, game.view)
                assert guess.risk == assess(game.view, 8).probability[move.cell] > 0
                assert (judge.moves[guess.move], guess.hit) == (move, judge.layout[move.cell])
            game.open(move.cell)
        assert (game.won, next(guessed, None)) == (row["won"], None)


def test_clicks_that_no_game_can_have_are_named(played):
    point, rows = played
    won = next(row for row in rows.to_pylist() if row["won"] and len(row["clicks"]) > 1)
    clicks = won["clicks"]
    for changed, why in [
        ({"clicks": [48]}, "off the board"),
        ({"clicks": [-1]}, "off the board"),
        ({"clicks": [None]}, "null"),
        ({"clicks": [clicks[0], *clicks]}, "already revealed"),
        ({"clicks": [*clicks, 5]}, "after the end"),
        ({"clicks": clicks[:-1]}, "before the end"),
        ({"error": "crash"}, "has an error"),
    ]:
        forged = pa.Table.from_pylist([won | changed], rows.schema)
        assert why in make_clicks(point, forged).impossible[won["trial"]]
