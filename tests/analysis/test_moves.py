import json
import re

import numpy as np
import pytest

import minesweep
from engine import naive
from minesweep.analysis.moves import ValuedMove
from minesweep.analysis.picture import draw_picture
from minesweep.boards.names import cell_name
from minesweep.boards.text import view_rows
from minesweep_engine.play.choice import choose
from minesweep_engine.play.paired_games import PairedGames
from minesweep_engine.solvers.registry import Solver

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


def test_quick_estimates_are_in_whole_percents_and_foretell_the_games():
    promised, won = [], []
    for game in forced_guesses(150):
        analysis = minesweep.analyze(game, rollouts=0)
        best, *rivals = analysis.moves
        assert best.cell == analysis.best
        assert [move.win_chance for move in rivals] == sorted((m.win_chance for m in rivals), reverse=True)
        for move in analysis.moves:
            assert move.win_chance <= 1 - move.risk + 0.005
            assert move.exact or (move.win_chance == round(move.win_chance, 2) and move.win_chance_se is None)
        game.play("fast")
        promised.append(best.win_chance)
        won.append(game.won)
    assert np.mean(promised) == pytest.approx(np.mean(won), abs=3 * 0.5 / 150**0.5)
    assert np.corrcoef(promised, won)[0, 1] > 0.1


@pytest.fixture(scope="module")
def safe_game():
    games = (minesweep.deal("expert", convention="opening", click="r3c3", trial=trial) for trial in range(9))
    return next(game for game in games if minesweep.analyze(game).safe)


@pytest.fixture(scope="module")
def stuck_game():
    return next(forced_guesses(1))


def test_by_default_the_chances_are_measured_and_the_best_move_is_deeps(stuck_game):
    analysis = minesweep.analyze(stuck_game)
    best, *rivals = analysis.moves
    assert (best.cost, best.cost_se, len(rivals)) == (0, 0, 4)
    for move in rivals:
        assert 0 < move.win_chance_se < 0.01
        assert 0 < move.cost_se < 0.01
        assert move.cost == pytest.approx(best.win_chance - move.win_chance)
    assert re.search(rf"\n{cell_name(best.cell)} .* \d+\.\d% ± 0\.\d\n", str(analysis))
    assert best.cell == analysis.best == choose(stuck_game.view, 99, Solver("deep")).cell


def test_the_same_position_always_gets_the_same_answer(stuck_game, safe_game):
    first = minesweep.analyze(stuck_game, rollouts=60).to_dict()["moves"]
    minesweep.analyze(safe_game, rollouts=5).to_dict()
    assert (
        minesweep.analyze("\n".join(view_rows(stuck_game.view)), 99, rollouts=60).to_dict()["moves"] == first
    )


def test_a_needless_guess_costs_about_its_risk(safe_game):
    safe, *_, guess = minesweep.analyze(safe_game, move=(15, 15)).moves
    assert (safe.risk, safe.exact, guess.cell, guess.exact) == (0, False, (15, 15), False)
    assert 0 < guess.cost_se < 0.01
    assert guess.cost == pytest.approx(safe.win_chance * guess.risk, abs=0.02)


def test_odds_and_safe_cells_cost_no_rollouts(monkeypatch, stuck_game, safe_game, cli, tmp_path):
    monkeypatch.delattr(PairedGames, "play")
    assert minesweep.analyze(safe_game).to_dict()["moves"][0]["win_chance_se"] is None
    assert minesweep.analyze(stuck_game, rollouts=0).to_dict()["guess_forced"]
    (board := tmp_path / "board.txt").write_text("\n".join(view_rows(stuck_game.view)))
    assert json.loads(cli("analyze", board, "--mines", 99, "--spoiler-free", "--json")[1])["guess_forced"]
    analysis = minesweep.analyze(stuck_game)
    assert (analysis.hint, analysis.safe, "30x16/99" in repr(analysis)) == ([], [], True)
    assert draw_picture(analysis, spoiler_free=True).legends == []
    with pytest.raises(AttributeError, match="play"):
        analysis.to_dict()


@pytest.mark.parametrize(
    ("chance", "error", "texts"),
    [
        (0.29137, 0.0052, ("29.1% ± 0.5", "29.1 ± 0.5")),
        (0.29137, 0.0096, ("29% ± 1", "29 ± 1")),
        (0.29137, 0.0004, ("29.14% ± 0.04", "29.14 ± 0.04")),
        (-0.0001, 0.003, ("0.0% ± 0.3", "0.0 ± 0.3")),
        (0.29137, 0.0, ("29.14%", "29.14")),
        (0.39, None, ("about 39%", "about 39")),
        (1.0, None, ("over 99%", "about 100")),
    ],
)
def test_a_figure_has_only_the_digits_that_its_error_allows(chance, error, texts):
    move = ValuedMove((0, 0), 0.1, chance, error == 0, error, chance, error)
    assert (move.win_chance_text, move.cost_text) == texts


def test_the_command_values_the_users_moves(cli, tmp_path):
    (board := tmp_path / "board.txt").write_text("H1H1H\n")
    arguments = "analyze", board, "--mines", 2, "--move", "R0C2", "--move", "r0c0"
    moves = json.loads(cli(*arguments, "--json")[1])["moves"]
    assert [list(move.values()) for move in moves] == [
        [[0, 2], 0.0, 1.0, True, 0.0, 0.0, 0.0, "100%", "0.00"],
        [[0, 0], 1.0, 0.0, True, 0.0, 1.0, 0.0, "0%", "100.00"],
    ]
    assert list(moves[0])[:7] == ["cell", "risk", "win_chance", "exact", "win_chance_se", "cost", "cost_se"]
    assert ["r0c0", "100%", "0%", "100.00", "yours"] in map(str.split, cli(*arguments)[1].splitlines())
    for wrong, cause in [
        (["--move", "r0c1"], "move=r0c1 is already open"),
        (["--move", "r1c0"], "move=r1c0 is off the board"),
        (["--move", "0,2"], "move=0,2: write a cell as"),
        (["--mines", "unknown"], "without the mine count"),
        *((["--rollouts", number], "from 2 to 100,000, or 0") for number in (-1, 1, 100_001)),
        (["--spoiler-free"], "Drop one"),
    ]:
        status, _, error = cli(*arguments, *wrong)
        assert (status, cause in error) == (2, True)


def test_a_game_that_is_won_has_no_moves():
    assert minesweep.analyze("1H", mines=1).moves == []
