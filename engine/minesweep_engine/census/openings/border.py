"""What a sweep across the board must remember: the cells behind it that touch a cell still ahead.

The sweep labels each cell a mine, a zero of the clicked *region*, or neither. A labelling stands for exactly
one layout if no zero touches a mine, every other cell beside a zero does, and the zeros hang together and
hold the click. So a cell that is neither remembers whether it is still shut, and whether it is still bare of
neighbouring mines. A zero remembers its piece of the region so far: nine columns have room for three.

Cells are bits of a line that runs through the rows, with a spare bit between them. The current cell is
bit `_HERE`, those behind are above it, and those ahead below. A state packs four masks of the cells behind.
"""

from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import inline
from minesweep_engine.runtime.struct import Struct

MINE, PLAIN, ZERO, LABELS = range(4)
IMPOSSIBLE = -1
_REACH = 11  # along the line, from a cell to its furthest neighbour on nine columns
_HERE = 1 << _REACH
_MASK = (1 << _REACH) - 1


class Cursor(Struct):
    """The board as seen from the current cell."""

    stride: int
    behind: int  # the current cell included
    ahead: int
    onward: int  # bits to the next cell
    past_click: int  # the sign of the current cell's place, less the click's

    def move_to(self, row: int, col: int, rows: int, cols: int) -> None:
        stride = self.stride = cols + 1
        here = row * stride + col
        places = range(max(here - _REACH, 0), min(here + _REACH + 1, rows * stride))
        board = sum(1 << (_REACH + here - place) for place in places if place % stride < cols)
        self.behind, self.ahead, self.onward = board & ~_MASK, board & _MASK, 1 + (col == cols - 1)


@inline
def _near(cursor: Cursor, cells: int) -> int:
    wide = cells | (cells << 1) | (cells >> 1)
    return wide | (wide << cursor.stride) | (wide >> cursor.stride)


@inline
def _unpack(state: int, index: int) -> int:
    return ((state >> (_REACH * index)) & _MASK) << (_REACH + 1)


@inline
def _pack(cursor: Cursor, cells: int, index: int) -> int:
    return (((cells << cursor.onward) >> (_REACH + 1)) & _MASK) << (_REACH * index)


@inline
def _joined(near: int, one: int, two: int, three: int) -> tuple[int, int, int]:
    """Merge the pieces of the zero region that touch the current cell, which has just been labelled zero.

    Return the mask of the merged piece, and then those of the untouched pieces (0 where there is none).
    """
    new = _HERE | (one if one & near else 0) | (two if two & near else 0) | (three if three & near else 0)
    one, two, three = one & ~new, two & ~new, three & ~new
    highest = max(one, two, three)
    return new, highest, (one | two | three) & ~highest


@inline
def follow(cursor: Cursor, state: int, label: int) -> tuple[int, int]:
    """Give the current cell a label. Return the next state (or `IMPOSSIBLE`), and how many cells open."""
    zeros, first, second, third = _unpack(state, 0), _unpack(state, 1), _unpack(state, 2), _unpack(state, 3)
    one, two, three = first & zeros, second & zeros, third & zeros
    mines, shut, bare = first & ~zeros, second & ~zeros, third & ~zeros
    near, opened = _near(cursor, _HERE), 0

    # 1. Label the cell. Past the click, having no zeros means that the region is complete.
    if label == ZERO:
        if mines & near or (cursor.past_click > 0 and not zeros):
            return IMPOSSIBLE, 0
        opened, shut, zeros = 1 + popcount(shut & near), shut & ~near, zeros | _HERE
        one, two, three = _joined(near, one, two, three)
    elif cursor.past_click == 0 or (label == MINE and zeros & near):
        return IMPOSSIBLE, 0
    elif label == MINE:
        mines, bare = mines | _HERE, bare & ~near
    else:
        opened = 1 if zeros & near else 0
        shut |= 0 if opened else _HERE
        bare |= 0 if mines & near else _HERE

    # 2. An open cell must still be able to meet a mine, and a piece to grow unless it is the whole region.
    waiting, active = bare & ~shut, _near(cursor, cursor.ahead) & cursor.behind
    is_complete = cursor.past_click >= 0 and not zeros & active
    beside_zero = 0 if is_complete else _near(cursor, cursor.ahead & ~_near(cursor, mines))
    stranded = waiting & ~_near(cursor, cursor.ahead & ~_near(cursor, zeros))
    if two or cursor.past_click < 0:
        stranded |= (0 if one & beside_zero else one) | (0 if two & beside_zero else two)
        stranded |= 0 if three & beside_zero else three
    if stranded:
        return IMPOSSIBLE, 0

    # 3. Forget what no longer matters. A cell with only mines' neighbours ahead of it may as well be a mine.
    idle = ~(zeros | waiting | beside_zero)
    mines, shut, bare = mines | idle, shut & ~idle, bare & ~idle
    one, two, three = one & active, two & active, three & active
    highest = max(one, two, three)
    middle = max(one & ~highest, two & ~highest, three & ~highest)
    lowest = zeros & ~(highest | middle)
    state = _pack(cursor, zeros & active, 0) | _pack(cursor, (mines | highest) & active, 1)
    return state | _pack(cursor, (shut | middle) & active, 2) | _pack(
        cursor, (bare | lowest) & active, 3
    ), opened
