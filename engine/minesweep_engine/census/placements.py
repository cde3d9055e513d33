"""The exhaustive count behind the fifty-fifty: every placement of the mines is formed and tested.

Cells 0, 1 and 2 are the row of three under the two clues; cell 3 stands for the rest of the board.
A placement is a *head* and a *tail*, its last few mines. All tails are listed once, in order, so those
that can follow a head are the end of that list: a long loop, which the compiler vectorizes.
"""

from functools import lru_cache
from itertools import chain, combinations
from math import comb

import numpy as np

from minesweep_engine.game.dealer import next_combination
from minesweep_engine.runtime.jit import entry
from minesweep_engine.runtime.struct import Int32s, Int64s, Struct

_WATCHED = 4  # a placement is known by a bit for each of these cells, and one for all others
_MOST_TAILS = 30_000  # they stay in the processor's cache


class Placements(Struct):
    cells: int
    head_size: int
    tail_size: int
    head: Int32s  # rising cell numbers
    tails: Int64s
    tail_count: int
    first_tail: Int32s  # that starts at or after each cell
    tail: int  # the next one
    visited: int
    consistent: int
    middle: int
    end: int
    rest: int

    def __init__(self, cells: int, first: list[int]) -> None:
        """Start at the placement `first`."""
        super().__init__()
        size = 1
        while size < min(len(first), 8) and comb(cells, size + 1) <= _MOST_TAILS:
            size += 1
        listed, self.tails = _list_tails(cells, size)
        self.cells, self.head_size, self.tail_size = cells, len(first) - size, size
        self.head, self.tail_count = np.array(first[:-size], np.int32), len(listed)
        self.first_tail = np.searchsorted(listed[:, 0], np.arange(cells)).astype(np.int32)
        self.tail = int((listed == first[-size:]).all(axis=1).argmax())


@lru_cache(maxsize=4)  # a shard comes in several calls, and listing takes as long as ten million visits
def _list_tails(cells: int, size: int) -> tuple[Int64s, Int64s]:
    """Every tail, as its cells and as its bits."""
    listed = np.fromiter(chain.from_iterable(combinations(range(cells), size)), np.int64).reshape(-1, size)
    return listed, np.bitwise_or.reduce(1 << listed.clip(max=_WATCHED), axis=1)


@entry
def visit_placements(tally: Placements, count: int) -> None:
    """Visit `count` placements in lexicographic order."""
    while count:
        head = 0
        for mine in range(min(tally.head_size, _WATCHED)):
            head |= 1 << min(tally.head[mine], _WATCHED)
        stop = min(tally.tail_count, tally.tail + count)
        for tail in range(tally.tail, stop):
            mined = head | tally.tails[tail]
            end, middle, far_end = mined & 1, mined >> 1 & 1, mined >> 2 & 1
            fits = (end ^ middle) & (middle ^ far_end)  # each clue sees exactly one mine
            tally.visited += 1
            tally.consistent += fits
            tally.middle += fits & middle
            tally.end += fits & end
            tally.rest += fits & mined >> 3
        count -= stop - tally.tail
        if count:
            next_combination(tally.head, tally.head_size, tally.cells - tally.tail_size)
            tally.tail = tally.first_tail[tally.head[tally.head_size - 1] + 1]
