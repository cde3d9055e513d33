"""How many cells the first click opens."""

from typing import NamedTuple

import numpy as np

from minesweep_engine.game.dealer import Dealer, deal_next
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.minefield import first_click
from minesweep_engine.game.rules import Deal
from minesweep_engine.runtime.jit import entry
from minesweep_engine.runtime.struct import Int64s, Struct


class Openings(NamedTuple):
    sizes: Int64s  # sizes[n] trials opened n cells; a mine opens 0
    zeros: int  # trials whose click showed a zero


class OpeningTally(Struct):
    sizes: Int64s
    zeros: int


@entry
def tally_openings(dealer: Dealer, trials: int, tally: OpeningTally) -> None:
    for _ in range(trials):
        deal_next(dealer)
        opened, is_zero = first_click(dealer.field, dealer.click_row, dealer.click_col)
        tally.sizes[opened] += 1
        tally.zeros += is_zero


def count_openings(deal: Deal, start: int, stop: int) -> Openings:
    tally = OpeningTally()
    tally.sizes = np.zeros(deal.board.cells + 1, np.int64)
    tally_openings(dealer_for(deal, start, stop), stop - start, tally)
    return Openings(tally.sizes, tally.zeros)
