"""One pass over the board, cell by cell, that counts the layouts leading to each state of the border.

A state's counts are a polynomial for each number of mines, in which x**n stands for n cells opened. A pass
keeps them modulo x**TERMS - point and a prime, so that they take one cache line however large the board is.
The time is that of the states, times the cells: nine columns have some 20,000 states at once.
"""

import numpy as np

from minesweep_engine.census.openings.border import IMPOSSIBLE, LABELS, MINE, Cursor, follow
from minesweep_engine.census.openings.passes import PRIME, TERMS
from minesweep_engine.game.rules import Board, Cell
from minesweep_engine.runtime.bits import shift_down, wrapping_add, wrapping_mul
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.stream import GOLDEN
from minesweep_engine.runtime.struct import Int8s, Int32s, Int64s, Struct


class _Layer(Struct):
    """The border states at one step of the pass, each with its layout counts."""

    size: int
    states: Int64s
    fewest: Int32s  # per state: the range of mine numbers that it has counts for
    most: Int32s
    origin: Int64s  # per state: the index in `counts` at which its counts for 0 mines would start
    counts: Int64s

    def __init__(self, room: int) -> None:
        super().__init__()
        self.states = np.zeros(room, np.int64)
        self.fewest, self.most = np.zeros((2, room), np.int32)

    def make_room(self, spare: Int64s) -> None:
        """Allocate zeroed counts, in the spare buffer if they fit, since fresh memory is slow to touch."""
        ends = np.cumsum((self.most - self.fewest + 1)[: self.size])
        self.origin, needed = (ends - self.most[: self.size] - 1) * TERMS, int(ends[-1]) * TERMS
        self.counts = spare if len(spare) >= needed else np.zeros(2 * needed, np.int64)
        self.counts[:needed] = 0


class _Links(Struct):
    """The transitions from the states of one layer to those of the next."""

    fewest: int  # the range of mines placed so far from which the board's total can still be reached
    most: int
    point: int
    table: Int32s  # a hash table from a new state to its index plus 1; 0 is an empty slot
    table_bits: int
    targets: Int32s  # per old state and label
    opened: Int8s


def sweep(board: Board, click: Cell, point: int) -> list[int]:
    """Count the layouts whose click shows a zero, by cells opened, modulo x**TERMS - point and `PRIME`."""
    rows, cols = board.rows, board.cols
    if cols > rows:
        rows, cols, click = cols, rows, (click[1], click[0])
    cursor, links, layer, spare = Cursor(), _Links(), _Layer(1), np.zeros(0, np.int64)
    layer.size, links.most, links.point = 1, board.mines, point
    layer.make_room(spare)
    layer.counts[0] = 1
    for passed, cell in enumerate(np.ndindex(rows, cols), 1):
        cursor.move_to(cell[0], cell[1], rows, cols)
        cursor.past_click = (cell > click) - (cell < click)
        links.fewest, links.table_bits = board.mines - (board.cells - passed), (4 * layer.size).bit_length()
        links.table = np.zeros(1 << links.table_bits, np.int32)
        links.targets = np.full(LABELS * layer.size, IMPOSSIBLE, np.int32)
        links.opened, following = np.zeros(LABELS * layer.size, np.int8), _Layer(LABELS * layer.size)
        _link(cursor, links, layer, following)
        if not following.size:
            return [0] * TERMS
        following.make_room(spare)
        carry(links, layer, following)
        layer, spare = following, layer.counts
    return [int(count) for count in layer.counts[:TERMS]]  # no cell is ahead, so one state is left


@inline
def _find(links: _Links, new: _Layer, state: int) -> int:
    """Find a state's number in the new layer, adding the state if it is not there yet."""
    slot = shift_down(wrapping_mul(state, GOLDEN), 64 - links.table_bits)
    while links.table[slot] and new.states[links.table[slot] - 1] != state:
        slot = (slot + 1) & ((1 << links.table_bits) - 1)
    if not links.table[slot]:
        new.states[new.size], new.fewest[new.size] = state, links.most
        new.size = links.table[slot] = new.size + 1
    return int(links.table[slot] - 1)


@entry
def _link(cursor: Cursor, links: _Links, old: _Layer, new: _Layer) -> None:
    for source in range(old.size):
        for label in range(LABELS):
            fewest = max(old.fewest[source] + (label == MINE), links.fewest)
            most = min(old.most[source] + (label == MINE), links.most)
            state, opened = follow(cursor, old.states[source], label)
            if state != IMPOSSIBLE and fewest <= most:
                target = _find(links, new, state)
                new.fewest[target] = min(new.fewest[target], fewest)
                new.most[target] = max(new.most[target], most)
                links.targets[LABELS * source + label], links.opened[LABELS * source + label] = target, opened


@inline
def _plus(one: int, other: int) -> int:
    total = one + other - PRIME
    return total + (PRIME & (total >> 63))


@inline
def _times(count: int, point: int) -> int:
    """Multiply modulo `PRIME`. A float finds the quotient to within one, and the rest fits in a word."""
    rest = wrapping_add(wrapping_mul(count, point), wrapping_mul(int(count * (point / PRIME)), -PRIME))
    return rest + PRIME if rest < 0 else _plus(rest, 0)


@entry
def carry(links: _Links, old: _Layer, new: _Layer) -> None:
    for link in range(LABELS * old.size):
        source, target, opened = link // LABELS, links.targets[link], links.opened[link]
        if target == IMPOSSIBLE:
            continue
        mine = link % LABELS == MINE
        for mines in range(
            max(old.fewest[source], links.fewest - mine), min(old.most[source], links.most - mine) + 1
        ):
            origin, to = old.origin[source] + TERMS * mines, new.origin[target] + TERMS * (mines + mine)
            for term in range(TERMS):
                count = old.counts[origin + (term - opened) % TERMS]
                count = _times(count, links.point) if term < opened else count
                new.counts[to + term] = _plus(new.counts[to + term], count)
