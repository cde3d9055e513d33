"""Whole games by the built-in solvers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealing import dealer_for, layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.record import Move
from minesweep_engine.game.rules import Deal, Logic, UnsoundError
from minesweep_engine.inference.count import Count
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import Position
from minesweep_engine.play.deep import guesser_for
from minesweep_engine.play.deep_games import play_deep
from minesweep_engine.play.luck import total_luck
from minesweep_engine.play.naive_games import guess_seed, play_naive
from minesweep_engine.play.planned_games import play_planned
from minesweep_engine.play.referee import Referee
from minesweep_engine.play.safest_games import Beginnings, play_safest
from minesweep_engine.solvers.planner import planner_for
from minesweep_engine.solvers.registry import Solver


class GameResults(NamedTuple):
    """The outcomes of a range of games, as arrays with one entry per trial."""

    won: NDArray[np.bool_]
    guesses: NDArray[np.int32]
    first_opened: NDArray[np.int32]
    three_bv: NDArray[np.int32]
    inexact: NDArray[np.bool_]  # a guess rested on an estimate
    luck: NDArray[np.float64]
    opened: NDArray[np.int32]  # at the end
    last_risk: NDArray[np.float64]  # NaN without a guess


def play_games(deal: Deal, solver: Solver, start: int, stop: int, clue_by_clue: bool = False) -> GameResults:
    """Play the trials from `start` up to `stop`. `clue_by_clue` gives the same games without bitboards."""
    referee = _play(deal, solver, start, stop, clue_by_clue)
    return GameResults(
        won=referee.won.view(np.bool_),
        guesses=referee.guesses,
        first_opened=referee.first_opened,
        three_bv=referee.three_bv,
        inexact=referee.inexact.view(np.bool_),
        luck=total_luck(deal, start, referee.guess_luck, referee.first_opened, referee.fifty_fifties),
        opened=referee.last_opened,
        last_risk=referee.last_risk,
    )


def trace_game(deal: Deal, solver: Solver, trial: int) -> list[Move]:
    """List every click of one game, in order. Cells that open by themselves around a zero are not clicks."""
    referee = _play(deal, solver, trial, trial + 1, clue_by_clue=True)
    position, made = referee.count.position, referee.guesses[0]
    risks = dict(zip(referee.guessed[:made].tolist(), referee.guess_risks[:made].tolist(), strict=True))
    clicks = position.safe[: referee.opened].tolist() + (list(risks)[-1:] if referee.lost else [])
    game = Playfield(layout(deal, trial))
    game.open(deal.click)
    moves = [Move(deal.click, False, float(deal.p_mine))]
    for click in clicks:
        cell = position.coordinates(click)
        if game.is_hidden(cell):
            game.open(cell)
            moves.append(Move(cell, click in risks, risks.get(click, 0.0)))
    return moves


def _play(deal: Deal, solver: Solver, start: int, stop: int, clue_by_clue: bool) -> Referee:
    board = deal.board
    count = Count(Position(board.rows, board.cols, board.mines), solver.params["node_budget"])
    referee = Referee(dealer_for(deal, start, stop), count, Level[solver.logic.name], stop - start)
    guessing = solver.design.guessing
    goes_by_the_view = guessing.tuning.sorts_clues if guessing else solver.logic == Logic.EXACT
    referee.may_use_bits = goes_by_the_view and referee.bits.fits and not clue_by_clue
    planner = planner_for(count, solver)
    if planner and "rollouts" in solver.params:
        play_deep(referee, guesser_for(planner, solver), stop - start)
    elif planner:
        play_planned(referee, planner, stop - start)
    elif solver.design.is_naive:
        is_local = solver.params["guess"] == "local"
        play_naive(referee, is_local, guess_seed(referee.dealer, start), stop - start)
    else:
        play_safest(referee, Beginnings(), stop - start)
    if referee.unsound:
        raise UnsoundError(f"{solver.name} made a false proof in trial {start + referee.game} of {deal}")
    return referee
