"""A solver for `learning.py` that does as little as it can, so that it measures the referee."""

import numpy as np


class Batched:
    guesses_only = True

    def choose_batch(self, positions):
        risk = np.stack([position.probabilities() for position in positions])
        cells = np.nanargmin(risk.reshape(len(risk), -1), axis=1)
        return np.column_stack(np.divmod(cells, risk.shape[2]))
