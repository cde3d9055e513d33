import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from minesweep import InputError
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.inference.assessment import assess, deduce
from minesweep_engine.play.games import play_games
from minesweep_engine.solvers.registry import Solver

ID = "minesweep.env:Minesweeper-v0"


def open_naively(view, mines, cell):
    board, waiting = Board(*mines.shape, 0), [cell]
    while waiting:
        if view[cell := waiting.pop()] < 0:
            view[cell] = sum(mines[other] for other in board.neighbours(cell))
            waiting += board.neighbours(cell) if view[cell] == 0 else []


def safest(view, mines):
    risk = np.nan_to_num(assess(view, mines).probability, nan=2).ravel()
    return np.flatnonzero(risk <= risk.min() * (1 + 1e-10))[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"board": "beginner", "assist": "exact", "reward": "cells"}])
def test_gymnasiums_checker_passes(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


@pytest.mark.parametrize(
    ("board", "convention"),
    [(Board(4, 5, 2), "unprotected"), (Board(3, 130, 40), "opening"), (Board(2, 64, 9), "relocate")],
)
def test_every_step_of_a_vector_is_that_of_a_naive_game(board, convention):
    name, deal = f"{board.cols}x{board.rows}/{board.mines}", Deal(board, Convention(convention), (1, 2), 7)
    envs = gymnasium.make_vec(ID, 3, board=name, convention=convention, click="r1c2", reward="cells")
    rng, safe_cells, dealt, endings = np.random.default_rng(0), board.cells - board.mines, [], set()

    def new_game():
        mines, view = layout(deal, len(dealt)), np.full((board.rows, board.cols), -1)
        if not mines[deal.click]:
            open_naively(view, mines, deal.click)
        dealt.append(len(dealt))
        return {"trial": dealt[-1], "mines": mines, "view": view, "lost": mines[deal.click], "ended": False}

    games, _ = [new_game() for _ in range(3)], envs.reset(seed=7)
    for _ in range(300):
        # Mostly safe cells, so that games go on; some of them open already.
        odds = [np.where(game["mines"], 0.1, np.where(game["view"] < 0, 1, 0.02)).ravel() for game in games]
        actions = [rng.choice(board.cells, p=each / each.sum()) for each in odds]
        views, rewards, terminated, _, info = envs.step(actions)
        for at, game in enumerate(games):
            cell, before = divmod(actions[at], board.cols), (game["view"] >= 0).sum()
            if game["ended"]:
                game = games[at] = new_game()
                before = (game["view"] >= 0).sum()
            else:
                if not game["lost"] and before < safe_cells:
                    game["lost"] = game["mines"][cell]
                    if not game["lost"]:
                        open_naively(game["view"], game["mines"], cell)
                game["ended"] = game["lost"] or (game["view"] >= 0).sum() == safe_cells
            np.testing.assert_array_equal(views[at], game["view"])
            np.testing.assert_array_equal(info["action_mask"][at], game["view"].ravel() < 0)
            assert rewards[at] == ((game["view"] >= 0).sum() - before) / safe_cells
            assert (terminated[at], info["trial"][at]) == (game["ended"], game["trial"])
            if game["ended"]:
                assert info["won"][at] == (not game["lost"])
                endings.add(info["won"][at])
    assert False in endings
    assert True in endings or board.cells > 100


@pytest.mark.parametrize("assist", [None, "single", "subset", "exact"])
def test_an_agent_that_plays_as_safest_wins_the_games_that_safest_wins(assist):
    env = gymnasium.make(ID, board="6x6/5", convention="unprotected", assist=assist)
    deal, paid = Deal(Board(6, 6, 5), Convention.UNPROTECTED, (0, 0), seed=3), []
    for trial in range(100):
        (view, info), over, total = env.reset(seed=None if trial else 3), False, 0
        assert info["trial"] == trial
        while not over:
            assert not (assist and deduce(view, 5, Logic(assist)).safe.any())
            view, reward, over, _, _ = env.step(safest(view, 5))
            total += reward
        paid.append(total)
    assert paid == play_games(deal, Solver("safest"), 0, 100).won.tolist()


@pytest.mark.parametrize("logic", list(Logic))
def test_an_assistant_alone_clears_the_boards_that_need_no_guess(logic):
    _, info = gymnasium.make_vec(ID, 400, board="beginner", convention="opening", assist=logic).reset(seed=0)
    games = play_games(Deal(Board(9, 9, 10), Convention.OPENING, (0, 0)), Solver("safest", logic), 0, 400)
    np.testing.assert_array_equal(info["won"], games.won & (games.guesses == 0))


def test_an_episode_that_goes_nowhere_is_truncated():
    envs = gymnasium.make_vec(ID, 2, board="5x4/8")
    first, _ = envs.reset(seed=0)
    for step in range(1, 21):
        views, rewards, terminated, truncated, _ = envs.step([0, 0])
        np.testing.assert_array_equal(views, first)
        assert (rewards.any(), terminated.any(), truncated.tolist()) == (False, False, [step == 20] * 2)
    *_, truncated, info = envs.step([0, 0])
    assert (truncated.any(), info["trial"].tolist()) == (False, [2, 3])

    limited = gymnasium.make_vec(ID, 1, board="5x4/8", max_episode_steps=2)
    limited.reset(seed=0)
    assert [limited.step([0])[3][0] for _ in range(5)] == [False, True, False, False, True]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_by_itself(duplicate):
    envs = gymnasium.make_vec(ID, 4, board="beginner", assist="single")
    envs.reset(seed=1)
    envs.step([40] * 4)
    other = duplicate(envs)
    np.testing.assert_equal(*([each.step([cell] * 4) for cell in range(50, 70)] for each in (envs, other)))


def test_a_board_renders_as_text_and_pixels():
    text, picture = (gymnasium.make(ID, board="3x1/1", render_mode=mode) for mode in ("ansi", "rgb_array"))
    seed = next(s for s in range(9) if layout(Deal(Board(1, 3, 1), Convention.SAFE, (0, 0), s), 0)[0, 1])
    for env in (text, picture):
        env.reset(seed=seed)
    assert text.render() == "1HH\n"
    before = picture.render()
    for env in (text, picture):
        env.step(1)
    assert text.render() == "1*H\n"
    assert (before != picture.render()).reshape(24, 3, -1).any(axis=(0, 2)).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "settings",
    [{"board": "huge"}, {"board": "3x3/9"}, {"click": "r99c0"}, {"reward": "score"}, {"assist": "all"}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        gymnasium.make(ID, **settings)


@pytest.mark.parametrize("actions", [[0, 81], [-1, 0], [0.0, 1.0], [0], [[0, 1], [2, 3]]])
def test_bad_actions_are_refused(actions):
    envs = gymnasium.make_vec(ID, 2, board="beginner")
    envs.reset()
    with pytest.raises(InputError, match="from 0 to 80"):
        envs.step(actions)


def test_without_gymnasium_the_extra_is_named():
    code = "import sys; sys.modules['gymnasium'] = None; import minesweep.env"
    assert (
        "minesweep[rl]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
