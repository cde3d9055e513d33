"""Labelled positions from real play: sampling them, and dividing them into splits."""

from minesweep_engine.game.rules import Logic

GUESS = "guess"
LEVELS = (*map(str, Logic), GUESS)
STAGES = ("early", "middle", "late")  # thirds of the safe cells revealed
