import numpy as np
import pytest

from engine import naive
from engine.reference import BOARDS, label, reference_deal, reference_rows
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal, Logic, UnsoundError
from minesweep_engine.inference.assessment import assess
from minesweep_engine.play import games
from minesweep_engine.play.choice import choose
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.solvers.registry import BUILT_IN, Solver

CLASSIC = Deal(BOARDS["expert"], Convention.SAFE, (0, 0))
QUICK = [name for name in BUILT_IN if name != "deep"]  # test_deep.py checks the same of deep, on fewer games
every_solver = pytest.mark.parametrize("solver", [Solver(name) for name in QUICK], ids=QUICK)


@pytest.mark.parametrize("logic", list(Logic))
@pytest.mark.parametrize("convention", list(Convention))
def test_safest_plays_as_its_oracle_does(convention, logic):
    deal = Deal(Board(4, 4, 3), convention, (0, 1))
    played = play_games(deal, Solver("safest", logic), 0, 50)
    for trial in range(50):
        mines = naive.cells_of(layout(deal, trial))
        expected = naive.play_safest((4, 4), mines, deal.click, logic)
        assert (played.won[trial], played.guesses[trial]) == expected
        assert played.first_opened[trial] == len(naive.flood((4, 4), mines, deal.click))
        assert played.three_bv[trial] == naive.three_bv((4, 4), mines)


@pytest.mark.parametrize("row", reference_rows("no_guess.csv"), ids=label)
def test_no_guess_rates_agree_with_the_reference(row):
    trials, theirs = 10_000, float(row["no_guess_rate"])
    played = play_games(reference_deal(row), Solver("safest", Logic(row["logic"])), 0, trials)
    error = (theirs * (1 - theirs) / trials + float(row["standard_error"]) ** 2) ** 0.5
    assert abs((played.won & (played.guesses == 0)).mean() - theirs) < 4 * error


@every_solver
def test_a_game_does_not_depend_on_its_shard(solver):
    whole = play_games(CLASSIC, solver, 0, 90)
    parts = [play_games(CLASSIC, solver, start, stop) for start, stop in [(0, 1), (1, 40), (40, 90)]]
    for column, pieces in zip(whole, zip(*parts, strict=True), strict=True):
        np.testing.assert_equal(column, np.concatenate(pieces))


@every_solver
def test_a_trace_is_a_legal_game_whose_guesses_are_forced(solver):
    played = play_games(CLASSIC, solver, 0, 12)
    for trial in range(12):
        game, moves = Playfield(layout(CLASSIC, trial)), trace_game(CLASSIC, solver, trial)
        game.open(moves[0].cell)
        for move in moves[1:]:
            found = assess(game.view, 99)
            assert move.guess == (not found.safe.any())
            assert move.risk == pytest.approx(found.probability[move.cell], abs=1e-12)
            game.open(move.cell)
        assert (game.won, game.lost) == (played.won[trial], not played.won[trial])
        assert sum(move.guess for move in moves) == played.guesses[trial]


@pytest.mark.parametrize("name", [name for name in QUICK if name != "naive"])
def test_a_guess_depends_on_the_view_alone(name):
    for trial in range(150):
        game = Playfield(layout(CLASSIC, trial))
        for move in trace_game(CLASSIC, Solver(name), trial):
            if move.guess:
                assert choose(game.view, 99, Solver(name)).cell == move.cell
            game.open(move.cell)


def test_the_least_probability_is_the_guess_of_safest():
    for trial in range(200):
        game = Playfield(layout(CLASSIC, trial))
        for move in trace_game(CLASSIC, Solver(), trial):
            if move.guess:
                assert divmod(np.nanargmin(assess(game.view, 99).probability), 30) == move.cell
            game.open(move.cell)


@every_solver
@pytest.mark.parametrize(
    ("rows", "cols", "trials"), [(1, 1, 2), (1, 255, 5), (255, 1, 5), (2, 9, 40), (7, 70, 9), (255, 255, 1)]
)
def test_any_board_can_be_played(solver, rows, cols, trials):
    for density in (0, 0.12, 0.22, 0.5, 1):
        deal = Deal(Board(rows, cols, int((rows * cols - 1) * density)), Convention.SAFE, (0, 0))
        played, reference = play_games(deal, solver, 0, trials), play_games(deal, Solver(), 0, trials)
        assert np.array_equal(played.guesses == 0, reference.guesses == 0)
        assert played.won[played.guesses == 0].all()


@every_solver
def test_a_guess_from_an_estimate_is_marked(solver):
    starved = play_games(CLASSIC, Solver(solver.name, params={"node_budget": 30}), 0, 200)
    ample = play_games(CLASSIC, solver, 0, 200)
    assert starved.inexact.any()
    assert not ample.inexact.any()
    assert starved.guesses[starved.inexact].all()


def test_a_mine_under_a_proven_cell_is_an_error_and_not_a_loss(monkeypatch):
    honest = games.Position
    monkeypatch.setattr(games, "Position", lambda rows, cols, mines: honest(rows, cols, mines - 1))
    with pytest.raises(UnsoundError, match="trial"):
        play_games(Deal(BOARDS["beginner"], Convention.OPENING, (4, 4)), Solver(), 0, 100, clue_by_clue=True)
