"""The baseline `naive`, whose play is limited to its logic."""

import numpy as np
import pytest
from scipy.stats import chisquare

from engine import naive as oracle
from engine.reference import BOARDS
from minesweep_engine.game.dealing import dealer_for, layout
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.play.naive_games import guess_seed
from minesweep_engine.play.stepping import workspace
from minesweep_engine.solvers.registry import Solver

CLASSIC = Deal(BOARDS["expert"], Convention.SAFE, (0, 0))
every_logic = pytest.mark.parametrize("logic", list(Logic))
every_guess = pytest.mark.parametrize("guess", ["random", "local"])


@every_logic
@every_guess
def test_it_guesses_as_the_oracle_does(logic, guess):
    deal, solver = Deal(Board(3, 6, 3), Convention.SAFE, (0, 1)), Solver("naive", logic, {"guess": guess})
    played = play_games(deal, solver, 0, 30)
    for trial in range(30):
        seed = guess_seed(dealer_for(deal, 0, 0), trial) if guess == "random" else None
        mines = oracle.cells_of(layout(deal, trial))
        guesses, won = oracle.play_limited((3, 6), mines, deal.click, logic, seed)
        made = [(move.cell, move.risk) for move in trace_game(deal, solver, trial) if move.guess]
        assert made == [(cell, pytest.approx(float(risk))) for cell, risk in guesses]
        assert (played.won[trial], played.guesses[trial]) == (won, len(guesses))


@every_guess
def test_bitboards_give_the_same_games(guess):
    solver = Solver("naive", params={"guess": guess})
    quick, slow = (play_games(CLASSIC, solver, 0, 500, clue_by_clue) for clue_by_clue in (False, True))
    for ours, theirs in zip(quick, slow, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


@every_guess
def test_a_stronger_logic_wins_more(guess):
    wins = [play_games(CLASSIC, Solver("naive", at, {"guess": guess}), 0, 2000).won.sum() for at in Logic]
    assert wins[0] + 100 < wins[1] < wins[2] - 30


def test_a_common_view_is_answered_with_any_cell_alike():
    deal = Deal(Board(3, 3, 4), Convention.SAFE, (1, 1))  # the first click always shows 4
    cells = [trace_game(deal, Solver("naive"), trial)[1].cell for trial in range(400)]
    counts = np.unique(cells, axis=0, return_counts=True)[1]
    assert len(counts) == 8
    assert chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("seed", [0, None])
def test_one_game_at_a_time_is_the_sweeps_game(seed):
    deal, solver = Deal(Board(4, 5, 5), Convention.SAFE, (0, 0), seed), Solver("naive", Logic.SINGLE)
    space, swept = workspace(deal.board), play_games(deal, solver, 3000, 3100)
    alone = [space.play(space.deal(deal, trial), solver).state.opened for trial in range(3000, 3100)]
    assert alone == swept.opened.tolist()


def test_an_unknown_way_of_guessing_is_refused():
    with pytest.raises(ValueError, match="guess must be random or local, not 'best'"):
        Solver("naive", params={"guess": "best"})
