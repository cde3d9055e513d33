import copy
import doctest
import itertools
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage

import minesweep
from minesweep import Game, InputError, deal
from minesweep.play import game as game_module
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.play.games import trace_game
from minesweep_engine.solvers.registry import BUILT_IN, Solver

BLOCK = np.ones((3, 3), int)


def naive_view(layout, clicks):
    numbers = ndimage.convolve(layout.astype(int), BLOCK, mode="constant")
    openings, _ = ndimage.label(numbers == 0, BLOCK)
    shown = np.zeros_like(layout)
    for cell in clicks:
        shown[cell] = not layout[cell]
        if openings[cell]:
            shown |= ndimage.binary_dilation(openings == openings[cell], BLOCK)
    return np.where(shown, numbers, -1)


def test_the_examples_in_the_docstrings_hold():
    failed, attempted = doctest.testmod(game_module)
    assert attempted
    assert not failed


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 9), (3, 64), (4, 130)])
def test_clicks_open_what_a_naive_flood_does(shape):
    rng = np.random.default_rng(0)
    layout = rng.random(shape) < 0.1
    first, *others = map(tuple, rng.permutation(np.argwhere(~layout)))
    game, clicks = Game(layout, first), [first]
    for cell in others:
        before = game.view
        if before[cell] < 0:
            assert not game.won
            clicks.append(cell)
            opened = game.open(*cell)
            assert np.array_equal(game.view, naive_view(layout, clicks))
            assert opened == (game.view != before).sum()
    assert (game.won, game.lost, game.mines) == (True, False, layout.sum())
    assert np.array_equal(game.layout, layout)


def test_a_stored_row_is_dealt_again_and_plays_the_same(tmp_path, no_report):
    sweep = ("experiment=games", "convention=unprotected,relocate", "click=r1c1", "workers=0")
    minesweep.run(*sweep, "board=9x9/12", "seed=5", "trials=20", f"out={tmp_path}")
    minesweep.run(*sweep, "board=3x3/2", "trials=all", f"out={tmp_path}")
    rows = minesweep.load(tmp_path, "game_results").sample(frac=1, random_state=0)
    assert len(rows) == 2 * (20 + 36)
    for row in rows.itertuples():
        game = deal(row.board, convention=row.convention, click=row.click, seed=row.seed, trial=row.trial)
        assert ((game.view >= 0).sum(), game.three_bv) == (row.first_opened, row.three_bv)
        guesses = sum(move.guess for move in game.play("safest"))
        assert (game.won, game.lost, guesses) == (row.won, not row.won, row.guesses)


@pytest.mark.parametrize(("name", "logic"), [*itertools.product(BUILT_IN, ["exact"]), ("safest", "single")])
def test_a_solver_makes_the_moves_that_it_makes_in_a_sweep(name, logic):
    sweep = Deal(Board(16, 30, 99), Convention.SAFE, (0, 0))
    for trial in range(8 if name == "deep" else 30):
        moves = deal("expert", trial=trial).play(name, logic=logic)
        assert moves == [move[:3] for move in trace_game(sweep, Solver(name, Logic(logic)), trial)[1:]]


def test_a_solver_goes_on_from_the_cells_that_were_opened_by_hand():
    guesses = 0
    for trial in range(15):
        game = deal("9x9/20", trial=trial)
        for cell in np.argwhere(~game.layout & (game.view < 0))[::-17]:
            if game.view[tuple(cell)] < 0:
                game.open(*cell)
        by_hand = copy.deepcopy(game)
        for cell, guess, risk in game.play("safest"):
            if guess:
                assert risk == pytest.approx(np.nanmin(minesweep.analyze(by_hand).probability))
            assert by_hand.open(*cell) or guess
            guesses += guess
        assert np.array_equal(by_hand.view, game.view)
        assert by_hand.won == game.won != game.lost
        assert game.play() == []
    assert guesses > 10


def test_games_do_not_disturb_each_other_in_copies_or_threads():
    games = [deal("expert", trial=trial) for trial in range(40)]
    copies = pickle.loads(pickle.dumps(games))
    with ThreadPoolExecutor(4) as threads:
        played = list(threads.map(lambda game: game.play("safest"), games))
    assert played == [game.play("safest") for game in copies]
    with pytest.raises(ValueError, match="read-only"):
        games[0].layout[0, 0] = True


@pytest.mark.parametrize("name", ["board.mbf", "BOARD.MBF", "board.txt"])
def test_a_saved_layout_reads_back(tmp_path, name):
    for game in (deal("expert", click=[3, 4]), deal("6x5/0", click=(3, 4))):
        game.save(str(tmp_path / name))
        again = Game(tmp_path / name, "r3c4")
        assert np.array_equal(again.layout, game.layout)
        assert np.array_equal(again.view, game.view)


def test_a_click_on_a_mine_loses():
    game = Game("*.*.", (0, 1))
    assert (game.open(0, 2), game.lost, game.won, game.view.tolist()) == (0, True, False, [[-1, 2, -1, -1]])
    assert Game("*.*.").lost


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Game(np.zeros((2, 2, 2), bool)), "2-D|two"),
        (lambda: Game(np.zeros((256, 2), bool)), "255"),
        (lambda: Game(np.ones((2, 2), bool)), "every cell"),
        (lambda: Game("..*.", (1, 0)), "off the board"),
        (lambda: Game("..*.", (0, -1)), "counted from 0"),
        (lambda: Game("..*.").open(0, 4), "off the board"),
        (lambda: Game("..*.").open(0, -1), "counted from 0"),
        (lambda: Game("..*.").open(0, 3.0), "whole numbers"),
        (lambda: Game("..*.").open(0, 1), "open already"),
        (lambda: Game("*..").open(0, 1), "already lost"),
        (lambda: Game("..*").open(0, 2), "already won"),
        (lambda: Game("..*.").play("bets"), "Did you mean best"),
        (lambda: Game("..*.").play("best", efort=1), "Did you mean effort"),
        (lambda: Game("..*.").play("best", effort=[1]), "whole number"),
        (lambda: Game("..*.").save("/nowhere/board.txt"), "cannot write"),
        (lambda: minesweep.analyze(Game("..*."), mines=2), "own mine count"),
        (lambda: deal("expret"), "Did you mean expert"),
        (lambda: deal("30x16"), "MINES"),
        (lambda: deal("3x3/1", convention="opening", click="centre"), "at most 0 mines"),
        (lambda: deal(seed=-1), "seed=-1"),
        (lambda: deal(seed=2.0**60), "rounded"),
        (lambda: deal(trial=-1), "trial=-1"),
        (lambda: deal(trial=0.5), "trial=0.5"),
        (lambda: deal("3x3/1", seed=None, trial=8), "from 0 to 7"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_refusal_does_not_wait_for_numba():
    code = "import minesweep as m, sys\ntry: m.deal('9x9')\nexcept ValueError: exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_under_relocate_odds_are_called_exact_only_where_they_are():
    games = [
        deal("4x3/3", convention="relocate", click="r1c1", seed=None, trial=trial) for trial in range(220)
    ]
    games += [
        deal("4x3/3", convention="relocate", click="r1c1", seed=None, trial=trial) for trial in range(220)
    ]
    for game in games[220:]:
        if game.view[0, 0] < 0 and not game.won:
            game.open(0, 0)
    labels = set()
    for group in (games[:220], games[220:]):
        group = [game for game in group if not game.lost]
        for game in {game.view.tobytes(): game for game in group}.values():
            truth = np.mean(
                [other.layout for other in group if np.array_equal(other.view, game.view)], axis=0
            )
            analysis, hidden = minesweep.analyze(game), game.view < 0
            assert analysis.exact == np.allclose(analysis.probability[hidden], truth[hidden])
            labels.add(analysis.exact)
    assert labels == {True, False}
