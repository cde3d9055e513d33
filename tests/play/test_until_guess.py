"""`Game.probabilities` and `Game.play(until="guess")`."""

import copy
from itertools import takewhile

import numpy as np
import pytest

import minesweep


class Safest:
    """Takes the safest cell, and fails if it is asked to move after a guess."""

    has_guessed = False

    def choose(self, position):
        assert not self.has_guessed
        risks = position.probabilities()
        self.has_guessed = np.nanmin(risks) > 0
        return np.unravel_index(np.nanargmin(risks), risks.shape)


@pytest.mark.parametrize(("solver", "logic"), [("safest", "exact"), ("fast", "exact"), ("naive", "single")])
def test_it_makes_the_moves_of_a_whole_game_up_to_the_first_guess(solver, logic):
    stopped = 0
    for trial in range(20):
        game = minesweep.deal("9x9/14", convention="opening", trial=trial)
        whole = copy.copy(game).play(solver, logic=logic)
        moves = game.play(solver, until="guess", logic=logic)
        assert moves == list(takewhile(lambda move: not move.guess, whole))
        assert (game.won, game.lost) == (moves == whole, False)
        if not game.won and logic == "exact":
            stopped += 1
            assert game.play(solver, until="guess") == []
            assert game.probabilities()[whole[len(moves)].cell] == pytest.approx(whole[len(moves)].risk)
    assert stopped or logic != "exact"


def test_your_own_solver_is_not_asked_beyond_its_first_guess():
    ours, theirs = (minesweep.deal("9x9/14", convention="opening", trial=1) for _ in range(2))
    assert ours.play(Safest, until="guess")
    theirs.play("safest", until="guess")
    assert (ours.won, ours.lost) == (False, False)
    np.testing.assert_array_equal(ours.view, theirs.view)


def test_probabilities_come_from_the_view_alone():
    np.testing.assert_array_equal(minesweep.Game("*...", (0, 1)).probabilities(), [[0.5, np.nan, 0.5, 0]])


def test_any_other_until_is_refused():
    with pytest.raises(minesweep.InputError, match='give "guess"'):
        minesweep.deal("beginner").play(until="end")
