from math import comb

import numpy as np
import pytest

from engine import naive
from engine.reference import BOARDS, label, reference_rows
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.choice import Reason, choose
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.solvers.registry import Solver

BEST = Solver("best")


@pytest.mark.parametrize("case", reference_rows("endgames.jsonl"), ids=label)
def test_best_plays_the_reference_endgames_optimally(case):
    choice = choose(naive.parse_view(case["view"]), case["mines"], BEST)
    assert list(choice.cell) in case["best"]
    assert choice.win_probability == pytest.approx(case["wins"] / case["layouts"])


def test_every_exact_step_makes_an_optimal_move():
    rng, reasons = np.random.default_rng(0), []
    while len(reasons) < 1000:
        view, mines = naive.random_position(rng, most_hidden=11)
        if len(naive.layouts(view, mines)) > 40:
            continue
        choice = choose(view, mines, BEST)
        wins, layouts = naive.wins_by_click(view, mines)
        assert wins[choice.cell] == max(wins.values()), (view, mines, choice)
        assert choice.win_probability == pytest.approx(max(wins.values()) / layouts)
        reasons.append(choice.reason)
    assert set(reasons) == {Reason.SAFE, Reason.FIFTY_FIFTY, Reason.SEALED_REGION, Reason.ENDGAME}


@pytest.mark.parametrize(("rows", "cols", "mines"), [(4, 5, 2), (3, 4, 3), (2, 7, 4), (3, 3, 5)])
def test_whole_games_win_exactly_as_often_as_the_search_says(rows, cols, mines):
    choice = choose(np.full((rows, cols), -1, np.int8), mines, BEST)
    deal = Deal(Board(rows, cols, mines), Convention.UNPROTECTED, choice.cell, seed=None)
    wins = play_games(deal, BEST, 0, deal.layouts).won.sum()
    assert wins == round(choice.win_probability * comb(rows * cols, mines))


def test_past_its_budget_the_search_claims_nothing():
    choice = choose(np.full((5, 6), -1, np.int8), 2, Solver("best", params={"endgame_budget": 500}))
    assert (choice.reason, choice.win_probability) == (Reason.LOOKAHEAD, None)


def test_the_book_gives_the_guess_of_a_deep_search():
    searching = Solver("best", params={"book": 0, "candidates": 16, "effort": 2000}, version="2")
    by_book, by_haste = (Solver("fast", params={"candidates": 1, "book": book}) for book in (1, 0))
    deal, views = Deal(BOARDS["expert"], Convention.SAFE, (0, 0)), {}
    for trial in range(150):
        game = Playfield(layout(deal, trial))
        for move in trace_game(deal, by_book, trial)[:6]:
            if move.guess and choose(game.view, 99, by_haste).cell != move.cell:
                views[game.view.tobytes()] = game.view, move.cell
            game.open(move.cell)
    agree = [choose(view, 99, searching).cell == cell for view, cell in views.values()]
    assert len(agree) >= 10
    assert np.mean(agree) > 0.75  # the very commonest were settled by playing them out


@pytest.mark.as_built
def test_planning_beats_the_safest_guess():
    deal = Deal(BOARDS["expert"], Convention.SAFE, (0, 0))
    gain = play_games(deal, BEST, 0, 12_000).won.astype(int) - play_games(deal, Solver(), 0, 12_000).won
    assert gain.mean() > 2 * gain.std() / len(gain) ** 0.5


def test_the_network_finds_optimal_moves_that_safety_alone_misses(scale_weights):
    cases = reference_rows("endgames.jsonl")
    unaided = Solver("fast", params={"endgame_layouts": 0, "sealed_layouts": 0, "fifty_fifty": 0})

    def optimal_moves():
        moves = [choose(naive.parse_view(case["view"]), case["mines"], unaided).cell for case in cases]
        return sum(list(move) in case["best"] for move, case in zip(moves, cases, strict=True))

    fitted = optimal_moves()
    scale_weights(0)
    assert fitted >= optimal_moves() + 5


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("bets", {}, "no built-in solver"),
        ("best", {"depth": 1}, "no parameter 'depth'"),
        ("best", {"candidates": 2.5}, "whole number from 1"),
        ("best", {"candidates": "many"}, "whole number from 1"),
    ],
)
def test_bad_settings_are_refused(name, params, message):
    with pytest.raises(ValueError, match=message):
        Solver(name, params=params)
