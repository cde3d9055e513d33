"""A solver as a Python class. From this folder:

minesweep run experiment=games board=beginner solver=careful:Careful,safest trials=1000
"""

import numpy as np


class Careful:
    """Opens every cell that is safe. Failing that it guesses the safest, with a liking for corners."""

    def __init__(self, corner_bonus=0.0):
        self.corner_bonus = corner_bonus

    def choose(self, position):
        risk = position.probabilities()  # NaN where revealed
        safe = np.argwhere(risk == 0)
        if len(safe):
            return safe
        risk[[0, 0, -1, -1], [0, -1, 0, -1]] *= 1 - self.corner_bonus
        return np.unravel_index(np.nanargmin(risk), risk.shape)


class Guesser(Careful):
    """The same play, many times as fast: the engine opens the safe cells, and asks only for the guesses."""

    guesses_only = True
