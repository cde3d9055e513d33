"""The exhaustive count behind the fifty-fifty: every placement of the mines is built and tested.

Cells 0, 1 and 2 are the row of three under the two clues; cell 3 stands for the rest of the board.
"""

from minesweep_engine.kernels.dealer import next_combination
from minesweep_engine.kernels.jit import entry, inline
from minesweep_engine.kernels.struct import Int32s, Struct

_WATCHED = 4


class Placements(Struct):
    cells: int
    mines: int
    chosen: Int32s  # the next placement, as rising cell numbers
    visited: int
    consistent: int
    middle: int
    end: int
    rest: int


@inline
def _watched_bit(cell: int) -> int:
    return 1 << min(cell, _WATCHED)


@entry
def visit_placements(tally: Placements, count: int) -> None:
    """Visit `count` placements in lexicographic order. The last mine, which moves fastest, is the inner loop."""
    chosen, last = tally.chosen, tally.mines - 1
    while count:
        others = 0
        for mine in range(min(last, _WATCHED)):
            others |= _watched_bit(chosen[mine])
        stop = min(tally.cells, chosen[last] + count)
        for cell in range(chosen[last], stop):
            mined = others | _watched_bit(cell)
            end, middle, far_end = mined & 1, mined >> 1 & 1, mined >> 2 & 1
            fits = (end + middle == 1) & (middle + far_end == 1)
            tally.visited += 1
            if fits:
                tally.consistent += 1
                tally.middle += middle
                tally.end += end
                tally.rest += mined >> 3 & 1
        count -= stop - chosen[last]
        chosen[last] = stop - 1
        next_combination(chosen, tally.mines, tally.cells)
