"""The game loop of `deep`. It is in Python, since nearly all the time goes to the compiled rollouts."""

from collections.abc import Callable

from minesweep_engine.play.paired_games import risk_of_move
from minesweep_engine.play.referee import Referee, guess, needs_guess, start_game


def play_deep(referee: Referee, next_guess: Callable[[], int], games: int) -> None:
    while referee.game + 1 < games and not referee.unsound:
        start_game(referee)
        while needs_guess(referee):
            cell = next_guess()
            guess(referee, cell, risk_of_move(referee.count, cell))
