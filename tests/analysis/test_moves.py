import json

import numpy as np
import pytest

import minesweep
from engine import naive
from minesweep.boards.text import view_rows

DEAL = {"convention": "safe", "click": "corner"}


def forced_guesses(count):
    """Expert games, each stopped at its second guess."""
    for trial in range(10 * count):
        game = minesweep.deal("expert", **DEAL, trial=trial)
        moves = minesweep.deal("expert", **DEAL, trial=trial).play("safest")
        if len(guesses := [at for at, move in enumerate(moves) if move.guess]) > 1:
            for move in moves[: guesses[1]]:
                game.open(*move.cell)
            yield game
            if not (count := count - 1):
                return


def test_where_the_game_is_solved_every_click_has_its_true_chance():
    rng, checked = np.random.default_rng(0), 0
    while checked < 120:
        view, mines = naive.random_position(rng, most_hidden=10)
        if len(naive.layouts(view, mines)) > 40:
            continue
        wins, layouts = naive.wins_by_click(view, mines)
        text = "\n".join(view_rows(view))
        moves = minesweep.analyze(text, mines, labels=False, move=list(wins)).moves
        assert {move.cell: move.win_chance * layouts for move in moves} == pytest.approx(wins)
        assert all(move.exact for move in moves)
        leading = minesweep.analyze(text, mines, labels=False).moves
        best_ones = sorted(wins.values(), reverse=True)[: len(leading)]
        assert [move.win_chance * layouts for move in leading] == pytest.approx(best_ones)
        checked += 1


def test_estimates_lead_with_the_best_move_and_foretell_the_games():
    promised, won = [], []
    for game in forced_guesses(150):
        analysis = minesweep.analyze(game)
        chances = [move.win_chance for move in analysis.moves]
        assert analysis.moves[0].cell == analysis.best
        assert chances == sorted(chances, reverse=True)
        assert all(move.win_chance <= 1 - move.risk + 1e-9 for move in analysis.moves)
        game.play("fast")
        promised.append(chances[0])
        won.append(game.won)
    assert np.mean(promised) == pytest.approx(np.mean(won), abs=3 * 0.5 / 150**0.5)
    assert np.corrcoef(promised, won)[0, 1] > 0.1


def test_a_needless_guess_costs_about_its_risk():
    games = (minesweep.deal("expert", convention="opening", click="r3c3", trial=trial) for trial in range(9))
    game = next(game for game in games if minesweep.analyze(game).safe)
    safe, *_, guess = minesweep.analyze(game, move=(15, 15)).moves
    assert (safe.risk, safe.exact, guess.cell, guess.exact) == (0, False, (15, 15), False)
    assert guess.win_chance == pytest.approx(safe.win_chance * (1 - guess.risk), abs=0.04)


def test_the_command_values_the_users_moves(cli, tmp_path):
    (board := tmp_path / "board.txt").write_text("H1H1H\n")
    arguments = "analyze", board, "--mines", 2, "--move", "R0C2", "--move", "r0c0"
    assert json.loads(cli(*arguments, "--json")[1])["moves"] == [
        {"cell": [0, 2], "risk": 0.0, "win_chance": 1.0, "exact": True},
        {"cell": [0, 0], "risk": 1.0, "win_chance": 0.0, "exact": True},
    ]
    assert ["r0c0", "100%", "0%", "100.00", "yours"] in map(str.split, cli(*arguments)[1].splitlines())
    for wrong, cause in [
        (["--move", "r0c1"], "move=r0c1 is already open"),
        (["--move", "r1c0"], "move=r1c0 is off the board"),
        (["--move", "0,2"], "move=0,2: write a cell as"),
        (["--mines", "unknown"], "without the mine count"),
        (["--spoiler-free"], "Drop one"),
    ]:
        status, _, error = cli(*arguments, *wrong)
        assert (status, cause in error) == (2, True)


def test_a_game_that_is_won_has_no_moves():
    assert minesweep.analyze("1H", mines=1).moves == []
