"""Exact opening sizes for `trials=all`, on boards with too many layouts to visit one by one.

The engine counts such layouts in several passes, each a sweep across the board. Passes are stored as extra
trials of the same point: trials below `deal.layouts` are single layouts, and later ones are passes. The
passes' results are appended to the histogram of sizes, after the largest possible size. Both sorts of result
can thus be summed without mixing, and whichever is complete gives the answer.
"""

from math import comb
from operator import not_

from more_itertools import padded, rstrip

from minesweep.base.ranges import Ranges
from minesweep.boards.names import board_label
from minesweep.model.tally import Tally, Totals
from minesweep_engine.census.openings import passes
from minesweep_engine.game.rules import Convention, Deal

FEWEST_LAYOUTS = 10**7  # fewer are visited in about a second
MOST_LAYOUTS = 4 * 10**18  # every count must stay below `passes.PRIME`


def unmet_need(deal: Deal) -> str | None:
    """Name the requirement for counting by passes that `deal` fails, or return None if it meets all."""
    if deal.convention == Convention.RELOCATE:
        return "a convention other than relocate"
    if min(deal.board.rows, deal.board.cols) > passes.WIDEST:
        return f"a board with a side of at most {passes.WIDEST}"
    return f"at most {MOST_LAYOUTS:.0e} layouts" if deal.layouts > MOST_LAYOUTS else None


def is_swept(deal: Deal) -> bool:
    return deal.seed is None and deal.layouts > FEWEST_LAYOUTS and not unmet_need(deal)


def missing_passes(deal: Deal, totals: Totals) -> Ranges:
    if not totals.stored.gaps(deal.layouts):
        return Ranges()
    missing = totals.stored.gaps(deal.layouts + passes.pass_count(deal.board))
    missing.remove(0, deal.layouts)
    return missing


def tally_passes(deal: Deal, start: int, stop: int) -> Tally:
    from minesweep_engine.census.openings.sweep import sweep

    first, last = start - deal.layouts, stop - deal.layouts
    sizes = [0] * (deal.board.cells + 1 + passes.TERMS * first)
    for index in range(first, last):
        sizes += sweep(deal.board, deal.click, passes.point_of(index))
    return {"sizes": _trimmed(sizes), "zeros": 0}


def tally_of_layouts(deal: Deal, totals: Totals) -> Tally:
    """Turn a point's totals into a histogram of opening sizes.

    If all the passes of a sweep are stored, it covers every layout. Otherwise it covers the layouts that were
    visited one by one.
    """
    board, sizes, zeros = deal.board, totals.tally["sizes"], totals.tally["zeros"]
    if is_swept(deal) and totals.stored.gaps(deal.layouts) and not missing_passes(deal, totals):
        results = padded(sizes[board.cells + 1 :], 0, passes.TERMS * passes.pass_count(board))
        sizes = passes.distribution(list(results))
        zeros = comb(board.cells - 1 - len(board.neighbours(deal.click)), board.mines)
        if sum(sizes) != zeros:
            raise ValueError(f"the passes over {board_label(board)} do not add up to its layouts")
        sizes[0] = int(deal.layouts * deal.p_mine)
        sizes[1] = deal.layouts - sizes[0] - zeros
    return {"sizes": _trimmed(sizes[: board.cells + 1]), "zeros": zeros}


def _trimmed(counts: list[int]) -> list[int]:
    return list(rstrip(counts, not_))
