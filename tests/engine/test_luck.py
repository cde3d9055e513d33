from itertools import product

import numpy as np
import pytest

from engine import naive
from engine.reference import BOARDS
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import LUCK_STEPS, Board, Convention, Deal, Logic
from minesweep_engine.play import luck
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.solvers.registry import Solver

SOLVERS = [*(Solver("safest", logic) for logic in Logic), Solver("fast"), Solver(params={"node_budget": 2})]


@pytest.mark.parametrize("convention", [Convention.SAFE, Convention.OPENING, Convention.UNPROTECTED])
@pytest.mark.parametrize("solver", SOLVERS, ids=[*Logic, "fast", "estimating"])
def test_over_every_layout_the_luck_sums_to_zero(solver, convention):
    for board, click in [(Board(4, 5, 4), (0, 1)), (Board(1, 11, 3), (0, 5)), (Board(2, 70, 2), (1, 63))]:
        deal = Deal(board, convention, click, seed=None)
        games = play_games(deal, solver, 0, deal.layouts)
        assert abs(games.luck).sum() > 1
        assert abs(games.luck.sum()) < 1e-9


def test_where_layouts_are_not_equally_likely_there_is_no_luck():
    games = play_games(Deal(BOARDS["beginner"], Convention.RELOCATE, (4, 4)), Solver(), 0, 300)
    assert games.guesses.any()
    assert not games.luck.any()


def test_rounding_to_steps_keeps_the_mean():
    deal, games = Deal(Board(3, 3, 0), Convention.SAFE, (0, 0), seed=2**63 - 1), 20_000
    for value in (0.003, -0.4):
        rounded = luck.total_luck(deal, 10**15, np.full(games, value), np.full(games, 9), np.zeros(games))
        assert set(rounded * LUCK_STEPS) == {np.floor(value * LUCK_STEPS), np.ceil(value * LUCK_STEPS)}
        assert rounded.mean() == pytest.approx(value, abs=1e-5)


@pytest.mark.parametrize("shape", [(6, 5), (1, 30), (30, 1), (4, 140)])
def test_a_fifty_fifty_is_a_pair_that_no_other_clue_tells_apart(shape):
    deal = Deal(Board(*shape, shape[0] * shape[1] // 2), Convention.OPENING, (0, 0))
    counted = {(row, col) for row, col in np.ndindex(shape) if col == 0 or 0 < col % 64 < 62}
    dealt, expected = set(np.ndindex(shape)) - set(deal.protected), []
    for trial in range(20):
        mines = naive.cells_of(layout(deal, trial))
        pairs = ((one, (one[0] + down, one[1] + 1 - down)) for one, down in product(counted & dealt, (0, 1)))
        expected.append(
            sum(
                (one in mines) != (other in mines)
                and (naive.around(shape, one) ^ naive.around(shape, other)) - {one, other} <= mines
                for one, other in pairs
                if other in dealt
            )
        )
    assert sum(expected) > 10
    assert luck.fifty_fifties(deal, 0, 20).tolist() == expected


@pytest.mark.parametrize(
    ("board", "convention", "click", "saving"),
    [
        ("expert", Convention.SAFE, (0, 0), 2.3),
        ("expert", Convention.OPENING, (3, 3), 2.3),
        ("beginner", Convention.SAFE, (0, 0), 4.5),
    ],
)
def test_taking_the_luck_out_saves_games(board, convention, click, saving):
    games = play_games(Deal(BOARDS[board], convention, click), Solver(), 0, 20_000)
    assert games.won.var() > saving * (games.won - games.luck).var()
    assert abs(games.luck.mean()) < 4 * games.luck.std() / 20_000**0.5


@pytest.mark.parametrize("logic", Logic)
def test_a_row_says_how_its_game_ended(logic):
    deal, solver = Deal(BOARDS["beginner"], Convention.UNPROTECTED, (0, 0)), Solver("safest", logic)
    games = play_games(deal, solver, 0, 60)
    assert {0, 1, 71} < set(games.opened)
    for trial in range(60):
        game, moves = Playfield(layout(deal, trial)), trace_game(deal, solver, trial)
        assert games.opened[trial] == sum(game.open(move.cell) for move in moves)
        risks = [np.nan, *(move.risk for move in moves if move.guess)]
        np.testing.assert_equal(games.last_risk[trial], risks[-1])
