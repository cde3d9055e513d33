"""How many cells the first click opens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealer import OpeningTally, tally_openings
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.rules import Deal


class Openings(NamedTuple):
    sizes: NDArray[np.int64]  # sizes[n] trials opened n cells; a mine opens 0
    zeros: int  # trials whose click showed a zero


def count_openings(deal: Deal, start: int, stop: int) -> Openings:
    tally = OpeningTally()
    tally.sizes = np.zeros(deal.board.cells + 1, np.int64)
    tally_openings(dealer_for(deal, start, stop), stop - start, tally)
    return Openings(tally.sizes, tally.zeros)
