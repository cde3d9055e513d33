"""The compiled rollouts, and the solver that chooses by them."""

from collections import Counter
from statistics import NormalDist

import numpy as np
import pytest

from engine import naive
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import NODE_BUDGET, Board, Convention, Deal, Logic
from minesweep_engine.inference.assessment import assess, survey_of
from minesweep_engine.play import chances, deep
from minesweep_engine.play.chances import measure_clicks
from minesweep_engine.play.choice import choose
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.play.paired_games import PairedGames, take_position
from minesweep_engine.play.rollouts import Situation, compare_moves
from minesweep_engine.solvers.registry import Solver

SMALL = Deal(Board(8, 9, 17), Convention.SAFE, (0, 0))
DEEP, FAST, BEST = Solver("deep", params={"rollouts": 300}), Solver("fast"), Solver("best", version="2")


def guesses(solver, trials, deal=SMALL):
    for trial in range(trials):
        game = Playfield(layout(deal, trial))
        for move in trace_game(deal, solver, trial):
            if move.guess:
                yield game.view.copy(), move.cell
            game.open(move.cell)


def assert_standard_normal(scores):
    assert np.abs(scores).max() < 4.5
    assert abs(np.mean(scores)) < 4 / len(scores) ** 0.5
    assert 0.6 < np.std(scores) < 1.4


def test_rollouts_find_the_true_chance_of_a_small_position_whatever_the_estimates():
    rng, scores = np.random.default_rng(0), []
    while len(scores) < 100:
        view, mines = naive.random_position(rng, most_hidden=10)
        if not 4 < len(naive.layouts(view, mines)) <= 40:
            continue
        wins, layouts = naive.wins_by_click(view, mines)
        measured = measure_clicks(view, mines, {cell: rng.random() for cell in wins if wins[cell]}, 400)
        cell = list(measured)[-1]
        chance, error, _ = measured[cell]
        assert chance == pytest.approx(wins[cell] / layouts, abs=4.5 * error)
        scores += [(chance - wins[cell] / layouts) / error] * (error > 1 / 400)
    assert_standard_normal(scores)


def test_chances_and_gaps_agree_with_the_plain_rollouts_of_review():
    of_chances, of_gaps = [], []
    for seed, (view, cell) in enumerate(guesses(FAST, 16)):
        risks = assess(view, 17).probability
        other = [at for at in np.ndindex(view.shape) if risks[at] < 1 and at != cell][-1]
        first, second = measure_clicks(view, 17, {cell: 0.3, other: 0.2}, 300).values()
        cost, chance, _ = compare_moves(Situation(view, 17), [other], cell, FAST, 150, seed, to_the_end=True)
        of_chances.append((first.win_chance - chance.value) / np.hypot(first.error, chance.error))
        gap = first.win_chance - second.win_chance
        of_gaps.append((gap - cost.value) / np.hypot(second.gap_error, cost.error))
    assert len(of_gaps) > 30
    assert_standard_normal(of_chances)
    assert_standard_normal(of_gaps)


def test_a_rollout_is_the_same_with_bitboards_without_them_and_when_they_give_out():
    view, _ = list(guesses(FAST, 3))[1]
    count = survey_of(view, 17, Logic.EXACT, NODE_BUDGET).count
    places = count.position.grid(np.arange(count.position.size))
    moves = dict.fromkeys(places[assess(view, 17).probability < 0.4][[0, 5, -1]].tolist(), 0.3)

    def scores(uses_bits=True, budget=NODE_BUDGET, to_the_end=True):
        games = PairedGames(count)
        for game in (games.first, games.rival):
            game.referee.may_use_bits, game.referee.count.sweep.budget = uses_bits, budget
        take_position(games, 0)
        return games.play(moves, 200, to_the_end)

    usual = scores()
    assert usual.std(axis=0).min() > 0.05
    assert scores(uses_bits=False) == pytest.approx(usual)
    assert scores(budget=1000) == pytest.approx(usual)  # bitboards trust only counts of a 32nd of the budget
    assert scores(to_the_end=False)[:, 1:].mean(axis=0) == pytest.approx(usual[:, 1:].mean(axis=0), abs=0.02)


def test_limited_work_ends_early_with_a_larger_error(monkeypatch):
    view, cell = next(guesses(FAST, 3))
    monkeypatch.setattr(chances, "_WORK_PER_MOVE", 10**4)
    whole, limited = (measure_clicks(view, 17, {cell: 0.3}, 1000, limit)[cell] for limit in (False, True))
    assert limited.error > 2 * whole.error


def test_deep_goes_by_the_view_alone():
    changes = 0
    for view, cell in guesses(DEEP, 12):
        assert choose(view, 17, DEEP).cell == cell
        changes += choose(view, 17, BEST).cell != cell
    assert changes


class ScriptedGames:
    """Stands in for the rollouts, with moves whose true chances are known."""

    def __init__(self, truths):
        self.truths, self.work, self.layouts, self.rng = truths, 0, Counter(), np.random.default_rng(0)

    def play(self, estimates, layouts, to_the_end):
        self.work += 1000 * layouts * len(estimates)
        self.layouts.update(dict.fromkeys(estimates, layouts))
        return self.rng.normal([self.truths[cell] for cell in estimates], 0.1, (layouts, len(estimates)))


def test_a_race_finds_an_underrated_move_and_spends_little_on_a_poor_one(monkeypatch):
    monkeypatch.setattr(deep, "take_position", lambda games, stream: None)
    racer, winners = deep._Deep(None, 2000), []
    games = racer._games = ScriptedGames({0: 0.5, 1: 0.35, 2: 0.515})
    for _ in range(40):
        moves = [deep._Move(cell, estimate, []) for cell, estimate in enumerate([0.5, 0.499, 0.49])]
        winners.append(racer._race(moves, 0.015))
    assert winners.count(2) >= 36
    assert 5 * games.layouts[1] < games.layouts[2] < 40 * 2000


def test_a_game_of_deep_does_not_depend_on_its_shard_or_on_bitboards():
    whole = play_games(SMALL, DEEP, 0, 12)
    parts = [play_games(SMALL, DEEP, 0, 7, clue_by_clue=True), play_games(SMALL, DEEP, 7, 12)]
    for column, pieces in zip(whole, zip(*parts, strict=True), strict=True):
        np.testing.assert_equal(column, np.concatenate(pieces))


def test_without_rollouts_deep_is_best_2():
    played = play_games(SMALL, Solver("deep", params={"rollouts": 0}), 0, 100)
    np.testing.assert_equal(tuple(played), tuple(play_games(SMALL, BEST, 0, 100)))


@pytest.mark.parametrize("board", [Board(1, 1, 0), Board(1, 255, 50), Board(7, 70, 80), Board(9, 9, 80)])
def test_deep_plays_any_board_even_past_its_budget(board):
    deal = Deal(board, Convention.SAFE, (0, 0))
    for node_budget in (30, NODE_BUDGET):
        played = play_games(deal, Solver("deep", params={"rollouts": 50, "node_budget": node_budget}), 0, 5)
        assert played.won[played.guesses == 0].all()
    assert np.array_equal(played.guesses == 0, play_games(deal, Solver(), 0, 5).guesses == 0)


def test_the_expected_excess_is_nearly_the_normal_distributions():
    normal = NormalDist()
    for threshold in np.linspace(0, 5, 51):
        exact = normal.pdf(threshold) - threshold * (1 - normal.cdf(threshold))
        assert deep._expected_excess(threshold) == pytest.approx(exact, abs=0.004)
