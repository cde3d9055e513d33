"""The game loop of `naive`. The referee still counts exact odds, but only to record each guess's risk."""

from minesweep_engine.game.dealer import Dealer
from minesweep_engine.inference.count import risk_at
from minesweep_engine.play.referee import Referee, guess, needs_guess, start_game
from minesweep_engine.runtime.bits import signed, wrapping_add
from minesweep_engine.runtime.jit import entry
from minesweep_engine.solvers.naive import naive_cell


def guess_seed(dealer: Dealer, trial: int) -> int:
    """Return the seed of a trial's random guesses, which is independent of the seeds of the layouts.

    A seed taken from the view would always answer a common view with the same cell, which is not what
    guessing at random wins on average.
    """
    return signed(~dealer.key + trial)


@entry
def play_naive(referee: Referee, is_local: bool, first_seed: int, games: int) -> None:
    while referee.game + 1 < games and not referee.unsound:
        start_game(referee)
        while needs_guess(referee):
            cell = naive_cell(referee.count.position, is_local, wrapping_add(first_seed, referee.game))
            guess(referee, cell, risk_at(referee.count, cell))
