"""Deal the mine layout of any trial, as a boolean array."""

import hashlib
from collections.abc import Iterator

import numpy as np
from more_itertools import nth_combination
from numpy.typing import NDArray

from minesweep_engine.game.dealer import Dealer, deal_next
from minesweep_engine.game.rules import Convention, Deal, check_range


def layout(deal: Deal, trial: int) -> NDArray[np.bool_]:
    return next(layouts(deal, trial, trial + 1))


def layouts(deal: Deal, start: int, stop: int) -> Iterator[NDArray[np.bool_]]:
    dealer = dealer_for(deal, start, stop)
    for _ in range(start, stop):
        deal_next(dealer)
        yield dealer.field.unpack(dealer.field.mines)


def dealer_for(deal: Deal, start: int, stop: int) -> Dealer:
    """Make a dealer for the trials from `start` up to `stop`."""
    board = deal.board
    allowed = np.ones((board.rows, board.cols), bool)
    for cell in deal.protected:
        allowed[cell] = False
    dealer = Dealer(allowed, board.mines)
    dealer.click_row, dealer.click_col = deal.click
    dealer.relocates = deal.convention == Convention.RELOCATE
    if deal.seed is None:
        check_range(start, stop, deal.layouts)
        dealer.exhaustive = True
        if start < stop:
            dealer.chosen[:] = nth_combination(range(dealer.allowed_count), board.mines, start)
    else:
        check_range(start, stop)
        dealer.key, dealer.trial = _key(deal), start
    return dealer


def _key(deal: Deal) -> int:
    board, (row, col) = deal.board, deal.click
    text = f"{board.rows} {board.cols} {board.mines} {deal.convention} {row} {col} {deal.seed}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big", signed=True)
