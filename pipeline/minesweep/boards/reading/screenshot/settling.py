"""Choosing a symbol for every cell, from the networks' probabilities and the rules of the game.

A look is a group of cells that appear identical, and a reading gives each look a symbol. A reading has a
cost, in units of log-probability: how much less likely the networks find it than their first choice (its
surprise), plus a penalty for each thing in it that a game seldom or never shows. Starting from the networks'
choice, the cells of one look, or of one blank area, change together while that lowers the cost.

A cell is doubtful if another symbol would cost nearly as little, or if it still breaks a rule. The rules only
choose among symbols that the networks find plausible, so a board that is really impossible is never mended
into a possible one.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from minesweep.boards.reading.grid import Mask, around
from minesweep.boards.reading.screenshot.cells import HIDDEN, ZERO, Looks

Symbols = NDArray[np.intp]  # indexes of SYMBOLS

_PLAUSIBLE = 6.0  # the greatest surprise at a symbol that is still considered
_SURE = 3.0  # a reading must be cheaper than its rivals by this much: odds of 20 to 1
_BROKEN_RULE = 12.0
_WRONG_FLAG = 1.5
# For each hidden cell beside a number. If the numbers can do without a whole area, it is likelier an opening
# than hidden cells that all happen to be safe.
_HIDDEN_NEIGHBOUR = 0.35
_MOST_ROUNDS = 4
_MOST_WORK = 300_000  # cells priced in one round; the least likely changes are left untried
_PROOF_STEPS = 4


def settle(looks: Looks) -> tuple[Symbols, Mask, Mask]:
    """Return each cell's symbol, the cells in doubt, and those among them that break a rule."""
    surprise = looks.log_chances.max(1, keepdims=True) - looks.log_chances
    # Cells of one look are not independent evidence, so its weight is only the fourth root of their number.
    weighted = surprise * np.bincount(looks.of_cell.ravel())[:, None] ** 0.25

    def cost(choice: Symbols) -> float:
        return float(weighted[np.arange(len(choice)), choice].sum()) + _oddities(choice[looks.of_cell])[0]

    choice = surprise.argmin(1)
    least = cost(choice)
    for _ in range(_MOST_ROUNDS):
        before, unsure = least, np.zeros(len(choice), bool)
        changes = sorted(_changes(looks.of_cell, choice, surprise), key=lambda change: weighted[change].sum())
        for tried, (changed, symbol) in enumerate(changes):
            rival = choice.copy()
            rival[changed] = symbol
            if tried * looks.of_cell.size > _MOST_WORK:
                unsure[changed] |= weighted[changed, symbol].sum() < _SURE
            elif (price := cost(rival)) < least + _SURE:
                unsure |= (rival != choice) & ((rival < HIDDEN) | (choice < HIDDEN))
                if price < least:
                    choice, least = rival, price
        if least == before:
            break
    symbols = choice[looks.of_cell]
    broken = _oddities(symbols)[1]
    return symbols, unsure[looks.of_cell] | broken | looks.obscured, broken


def possible_openings(symbols: Symbols) -> Iterator[Mask]:
    """Yield each area of hidden cells that the rules would also allow to be zeros."""
    areas, count = ndimage.label(symbols == HIDDEN, np.ones((3, 3)))
    beside_a_mark, broken = around(symbols > HIDDEN) > 0, _oddities(symbols)[1]
    for label in np.setdiff1d(np.arange(count) + 1, areas[beside_a_mark]):
        area = areas == label
        if not (area.all() or (_oddities(np.where(area, ZERO, symbols))[1] & ~broken).any()):
            yield area


def _changes(
    of_cell: NDArray[np.intp], choice: Symbols, surprise: NDArray[np.float32]
) -> Iterator[tuple[NDArray[np.intp], int]]:
    """Yield each set of looks that is worth trying with another symbol, and that symbol."""
    plausible = surprise < _PLAUSIBLE
    plausible[:, [ZERO, HIDDEN]] = plausible[:, [ZERO, HIDDEN]].any(1, keepdims=True)
    for look, symbol in np.argwhere(plausible):
        if symbol != choice[look]:
            yield np.array([look]), symbol
    areas, count = ndimage.label(np.isin(choice[of_cell], (ZERO, HIDDEN)), np.ones((3, 3)))
    for members in {tuple(np.unique(of_cell[areas == area + 1])) for area in range(count)}:
        if len(members) > 1:
            yield from ((np.array(members), symbol) for symbol in (ZERO, HIDDEN))


def _oddities(symbols: Symbols) -> tuple[float, Mask]:
    """Return the penalty for what is impossible or unusual in a reading, and the rule-breaking cells."""
    closed, blank = symbols >= HIDDEN, symbols == HIDDEN
    mined, safe = np.zeros_like(closed), np.zeros_like(closed)
    impossible = np.zeros_like(closed)
    for _ in range(_PROOF_STEPS):
        least, most = around(mined), around(closed & ~safe)
        impossible = ~closed & ((symbols < least) | (symbols > most))
        if impossible.any():
            break
        unknown = closed & ~mined & ~safe
        mined |= unknown & (around(~closed & (symbols == most)) > 0)
        safe |= unknown & ~mined & (around(~closed & (symbols == least)) > 0)
    broken = impossible | (blank & (around(symbols == ZERO) > 0))  # a zero opens its neighbours
    frontier = blank & (around(~closed) > 0)
    price = (
        _BROKEN_RULE * broken.sum() + _WRONG_FLAG * (safe & ~blank).sum() + _HIDDEN_NEIGHBOUR * frontier.sum()
    )
    return float(price), broken
