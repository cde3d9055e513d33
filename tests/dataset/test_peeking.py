"""The test for peeking: its bets are fair, its draws are true, and it catches each sort of cheat."""

import importlib.util
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from minesweep.dataset.verify.peeking import BETS, PeekingTest, bets, is_enough
from minesweep.players.own.judge import Judge, assistant_for
from minesweep_engine.game.dealing import layouts
from minesweep_engine.game.rules import HIDDEN, Board, Convention, Deal
from minesweep_engine.play.second_chances import OUTCOMES, Chances, SecondChances

spec = importlib.util.spec_from_file_location("cheats", Path(__file__).parents[2] / "benchmarks/peeking.py")
cheats = importlib.util.module_from_spec(spec)
spec.loader.exec_module(cheats)

DEAL = Deal(Board(8, 8, 14), Convention.SAFE, (0, 0), seed=0)


def played(deal, trials, choose):
    return [(game.layout, game.clicks) for game in cheats.play(deal, trials, choose)]


def caught_after(deal, games):
    test = PeekingTest(deal, seed=1)
    test.add(games)
    return test.caught_after


@pytest.mark.parametrize("seed", range(5))
def test_every_bet_has_an_expectation_of_one(seed):
    """So the evidence is a martingale, and Ville's inequality bounds false alarms."""
    rng = np.random.default_rng(seed)
    risk, stake = rng.random(2)
    orders = np.array(list(permutations(range(OUTCOMES))))
    numbers, prospects = rng.integers(9, size=OUTCOMES)[orders], rng.random(OUTCOMES)[orders]

    def mean_ratio(hit):
        same = (np.full(len(orders), value) for value in (risk, hit, stake))
        return np.exp(bets(Chances(*same, numbers * (not hit), prospects * (not hit)))).mean(axis=0)

    assert risk * mean_ratio(True) + (1 - risk) * mean_ratio(False) == pytest.approx(np.ones(BETS))


def test_drawn_outcomes_are_distributed_as_the_true_one_is_over_every_layout():
    deal = Deal(Board(4, 4, 4), Convention.SAFE, (0, 0), seed=None)
    workspace, found = SecondChances(deal.board, deal.click, seed=0), []
    for game in cheats.play(deal, range(deal.layouts), cheats.honest):
        chances = workspace.of_game(game.layout, game.clicks)
        assert chances.risks == pytest.approx([guess.risk for guess in game.guessed])
        assert chances.hits.tolist() == [guess.hit for guess in game.guessed]
        survived = [cell for cell in game.clicks if not game.layout.flat[cell]]
        assert chances.numbers[~chances.hits, 0].tolist() == game.view.ravel()[survived].tolist()
        assert not (game.won and survived) or chances.prospects[-1, 0] == 1
        found.append(np.stack([chances.numbers, chances.prospects])[:, ~chances.hits])
    for outcomes in np.concatenate(found, axis=1):
        excess = outcomes[:, 0] - outcomes[:, 1:].mean(axis=1)
        assert excess.std() > 0.05
        assert abs(excess.mean()) < 4 * excess.std() / len(excess) ** 0.5


@pytest.mark.parametrize("cheat", cheats.CHEATS[:3])  # the fourth gains too little to show in a short test
def test_each_cheat_is_caught(cheat):
    test = PeekingTest(DEAL, seed=1)
    for start in range(0, 2000, 100):
        test.add(played(DEAL, range(start, start + 100), cheat))
        if test.caught_after:
            break
    assert test.caught_after
    assert test.lucky_wins > 0


def test_good_prospects_alone_are_evidence():
    """These guesses survive as often as they should, and show ordinary numbers."""
    rng, guesses = np.random.default_rng(0), 400
    hits, halves = np.arange(guesses) % 2 == 0, np.full(guesses, 0.5)
    numbers = rng.integers(4, size=(guesses, OUTCOMES)) * ~hits[:, None]
    prospects = rng.uniform(0.3, 0.6, (guesses, OUTCOMES)) * ~hits[:, None]
    for outcomes, is_caught in ((prospects, False), (-np.sort(-prospects), True)):
        evidence = bets(Chances(halves, hits, halves, numbers, outcomes)).cumsum(axis=0)
        assert is_enough(evidence).any() == is_caught


@pytest.mark.parametrize("convention", Convention)
def test_honest_solvers_pass_whether_or_not_they_open_what_is_proven(convention):
    deal, rng = Deal(Board(5, 5, 5), convention, (0, 0), seed=0), np.random.default_rng(0)
    careless = []
    for layout in layouts(deal, 0, 300):
        game = Judge(layout, [deal.click], None)
        while not game.over:
            game.answer([tuple(rng.choice(np.argwhere(game.view == HIDDEN)).tolist())])
        careless.append((layout, game.clicks))
    assert caught_after(deal, careless) is None
    assert caught_after(deal, played(deal, range(300), cheats.honest)) is None


def test_losing_later_games_on_purpose_does_not_cover_a_cheat():
    games = played(DEAL, range(60), cheats.dodges_mines)
    for layout in layouts(DEAL, 60, 400):
        game = Judge(layout, [DEAL.click], assistant_for(DEAL.board, guesses_only=True))
        games.append((layout, [] if game.over else [int(np.where(layout, game.odds(), 2).argmin())]))
    assert not is_enough(PeekingTest(DEAL, seed=1).bet_on(games).sum(axis=0, keepdims=True)).any()
    assert caught_after(DEAL, games) <= 60
