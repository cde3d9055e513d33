import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import minesweep
from minesweep import InputError
from minesweep.boards.questions import question
from minesweep.boards.text import view_rows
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
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"board": "beginner", "assist": "exact", "reward": "cells"},
        {"board": ["5x5/3", "6x4/5"], "observation": "one_hot"},
        {"board": "5x5/3", "observation": "text"},
    ],
)
def test_gymnasiums_checker_passes(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


@pytest.mark.parametrize(
    ("board", "convention"),
    [(Board(4, 5, 2), "unprotected"), (Board(3, 130, 40), "opening"), (Board(2, 64, 9), "relocate")],
)
def test_every_step_of_a_vector_is_that_of_a_naive_game(board, convention):
    name, deal = f"{board.cols}x{board.rows}/{board.mines}", Deal(board, Convention(convention), (1, 2), 7)
    envs = gymnasium.make_vec(
        ID, 3, board=name, convention=convention, click="r1c2", reward="cells", split="test"
    )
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
    env = gymnasium.make(ID, board="6x6/5", convention="unprotected", assist=assist, split="test")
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
    _, info = gymnasium.make_vec(
        ID, 400, board="beginner", convention="opening", assist=logic, split="test"
    ).reset(seed=0)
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
    text, picture = (
        gymnasium.make(ID, board="3x1/1", render_mode=mode, split="test") for mode in ("ansi", "rgb_array")
    )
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
    [
        {"board": "huge"},
        {"board": "3x3/9"},
        {"click": "r99c0"},
        {"reward": "score"},
        {"assist": "all"},
        {"split": "dev"},
        {"observation": "rgb"},
        {"board": []},
        {"bord": "expert"},
    ],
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


def test_training_never_deals_the_boards_of_the_benchmark():
    train, test = (
        gymnasium.make_vec(ID, 200, convention="opening", **split).reset(seed=0)[0]
        for split in ({}, {"split": "test"})
    )
    np.testing.assert_array_equal(test[7], minesweep.deal(convention="opening", trial=7).view)
    assert not {view.tobytes() for view in train if (view >= 0).sum() > 30} & {
        view.tobytes() for view in test
    }


def test_a_trial_can_be_chosen_and_an_unknown_option_is_refused():
    env = gymnasium.make(ID, board="beginner", split="test")
    view, info = env.reset(seed=5, options={"trial": 41})
    np.testing.assert_array_equal(view, minesweep.deal("beginner", seed=5, trial=41).view)
    assert (info["trial"], env.reset()[1]["trial"]) == (41, 42)
    with pytest.raises(InputError, match="Did you mean trial"):
        env.reset(options={"trail": 1})


def test_with_a_list_of_seeds_each_game_is_a_single_envs():
    settings, rng = {"board": ["4x4/3", "6x3/4"], "assist": "single"}, np.random.default_rng(0)
    envs, singles = gymnasium.make_vec(ID, 3, **settings), gymnasium.make_vec(ID, 3, "sync", **settings)
    np.testing.assert_array_equal(*(each.reset(seed=[4, 9, 4])[0] for each in (envs, singles)))
    for actions in rng.integers(24, size=(200, 3)):
        np.testing.assert_equal(envs.step(actions)[:4], singles.step(actions)[:4])


def test_a_mixture_is_padded_and_each_observation_shows_the_same_game():
    settings = {"board": ["4x3", "3x5"], "density": [0.2, 0.35], "odds": True}
    envs = [gymnasium.make_vec(ID, 16, observation=each, **settings) for each in ("view", "one_hot", "text")]
    steps, kept, boards = [each.reset(seed=0) for each in envs], [], set()
    for actions in np.random.default_rng(0).integers(20, size=(15, 16)):
        (views, *_, info), (planes, *_), (prompts, *_) = steps
        kept.append((views, planes))
        for game, padded in enumerate(views):
            rows, cols = (padded != -2).sum(0).max(), (padded != -2).sum(1).max()
            view, mines = padded[:rows, :cols], int(info["mines"][game])
            boards.add(f"{cols}x{rows}/{mines}")
            assert info["board"][game] == f"{cols}x{rows}/{mines}"
            np.testing.assert_array_equal(
                info["probability"][game, :rows, :cols], assess(view, mines).probability
            )
            assert prompts[game] == question(view_rows(view), mines)
        np.testing.assert_array_equal(envs[0].action_masks(), views.reshape(16, -1) == -1)
        steps = [each.step(actions) for each in envs]
    assert len(boards) == 4
    for views, planes in kept:  # no later step has written over an observation that is still held
        assert planes.dtype == np.float32
        np.testing.assert_array_equal(planes, views[:, None] == np.array([*range(9), -1])[:, None, None])


@pytest.mark.parametrize("observation", ["view", "one_hot"])
@pytest.mark.parametrize("board", ["6x5/4", ["5x5/3", "7x3/4"]])
def test_without_copies_the_observations_are_the_same_and_cannot_be_spoiled(observation, board):
    copying, reusing = (
        gymnasium.make_vec(ID, 16, board=board, observation=observation, copy=each) for each in (True, False)
    )
    np.testing.assert_equal(reusing.reset(seed=0), copying.reset(seed=0))
    for step, actions in enumerate(np.random.default_rng(0).integers(30, size=(40, 16))):
        reusing = pickle.loads(pickle.dumps(reusing)) if step == 20 else reusing
        np.testing.assert_equal(reusing.step(actions), copying.step(actions))
    first, second = (reusing.step(actions)[0] for _ in range(2))
    assert np.shares_memory(first, second) or (observation, type(board)) == ("view", list)
    assert second in reusing.observation_space
    with pytest.raises(ValueError, match="read-only"):
        second -= 1


def test_a_reply_in_words_is_an_action():
    env = gymnasium.make(ID, board="3x1/1", observation="text", split="test")
    seed = next(s for s in range(9) if layout(Deal(Board(1, 3, 1), Convention.SAFE, (0, 0), s), 0)[0, 1])
    env.reset(seed=seed)
    assert env.step("no idea")[1:3] == (0, False)
    _, reward, terminated, _, info = env.step("<answer>r0c2</answer>")
    assert (reward, terminated, info["is_success"]) == (1, True, True)


def test_training_skips_the_boards_that_the_assistant_wins_alone():
    envs = gymnasium.make_vec(ID, 100, board="beginner", convention="opening", assist="exact")
    _, info = envs.reset(seed=0)
    assert not info["won"].any()
    assert info["trial"].max() > 200
    with pytest.raises(InputError, match="nothing to train on"):
        gymnasium.make_vec(ID, 100, board="9x9/0", assist="single").reset()


def test_a_huge_vector_is_refused():
    with pytest.raises(InputError, match="num_envs"):
        gymnasium.make_vec(ID, 10**9)
