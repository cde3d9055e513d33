"""A transposition table: the bounds on wins that the search has proved for positions already met.

A position is called a *part*, and is a list of *groups* of layouts that no click can tell apart (see
`parts`). It is found again after any order of clicks, and in any mirror image.

A position's future depends only on its hidden cells, the mines left among them, and what each open cell says
about them. Its key is a sum of random words for those, least over the board's symmetries. One such sum picks
a bucket and another is stored in it, so the chance that a look-up meets a wrong entry is under 2**-58.
"""

import numpy as np

from minesweep_engine.census.optimal.parts import (
    ALL_MINED,
    ANY_MINED,
    BOUND,
    EXACT,
    HEAVIEST,
    KEY,
    SLOT,
    START,
    STOP,
    Parts,
)
from minesweep_engine.runtime.bits import lowest_bit, popcount, wrapping_add
from minesweep_engine.runtime.jit import inline
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Int64s, Struct

_HIDDEN, _STATES = 9, 10  # of a cell; the others are numbers
_MIRRORS = 8
_SUMS = 2 * _MIRRORS
_BUCKET = 8  # four entries fill a cache line: each is a key, and (size << 32) + 2 * bound + exact
_MOST_BUCKET_BITS = 22  # 256 MB


class Memory(Struct):
    words: Int64s  # per cell, state, half of the key and mirror
    sums: Int64s
    entries: Int64s
    mask: int

    def __init__(self, mirrors: Int64s, groups: int) -> None:
        """Allocate a table sized for a search over `groups` groups of layouts.

        `mirrors[m, cell]` is the cell to which symmetry m takes `cell`.
        """
        super().__init__()
        cells = mirrors.shape[1]
        words = np.random.PCG64(0).random_raw(cells * _STATES * 2).view(np.int64).reshape(cells, _STATES, 2)
        self.words = words[np.resize(mirrors, (_MIRRORS, cells))].transpose(1, 2, 3, 0).ravel()
        self.mask = (1 << min(groups.bit_length() + 4, _MOST_BUCKET_BITS)) - 1
        self.sums, self.entries = np.zeros(_SUMS, np.int64), np.zeros(_BUCKET * (self.mask + 1), np.int64)


@inline
def name(memory: Memory, parts: Parts, part: int) -> None:
    """Compute a part's hash key and its bucket in the table, and store both in the part's record."""
    hidden = parts.parts[part + ANY_MINED] & ~parts.parts[part + ALL_MINED]
    mines = parts.groups[parts.lists[parts.parts[part + START]] + HEAVIEST] & hidden
    known = parts.parts[part + ALL_MINED] if parts.click else 0  # they decide the weights under `relocate`
    for lane in range(_SUMS):
        memory.sums[lane] = 0
    cells = parts.board & ~parts.parts[part + ALL_MINED]
    while cells:
        cell = lowest_bit(cells)
        cells &= cells - 1
        state = _HIDDEN if hidden >> cell & 1 else popcount(mines & parts.around[cell])
        matters = -(((parts.around[cell] | (1 << cell)) & hidden) != 0)
        for lane in range(_SUMS):
            word = memory.words[(cell * _STATES + state) * _SUMS + lane] & matters
            memory.sums[lane] = wrapping_add(memory.sums[lane], word)
    key, slot = memory.sums[0], memory.sums[_MIRRORS]
    for lane in range(1, _MIRRORS):
        key, slot = min(key, memory.sums[lane]), min(slot, memory.sums[_MIRRORS + lane])
    rest = random_word(known, popcount(mines))
    parts.parts[part + KEY], parts.parts[part + SLOT] = key ^ rest, ((slot ^ rest) & memory.mask) * _BUCKET


@inline
def recall(memory: Memory, parts: Parts, part: int) -> None:
    """Lower a part's bound to the one that is remembered for it, if any."""
    slot = parts.parts[part + SLOT]
    for entry in range(slot, slot + _BUCKET, 2):
        if memory.entries[entry] == parts.parts[part + KEY]:
            known = memory.entries[entry + 1] & 0xFFFFFFFF
            parts.parts[part + BOUND] = min(parts.parts[part + BOUND], known >> 1)
            parts.parts[part + EXACT] = known & 1


@inline
def remember(memory: Memory, parts: Parts, part: int) -> None:
    """Store a part's bound in its bucket.

    Replace the part's own earlier entry if there is one, and otherwise the entry of the smallest part.
    """
    chosen = slot = parts.parts[part + SLOT]
    for entry in range(slot, slot + _BUCKET, 2):
        if memory.entries[entry] == parts.parts[part + KEY]:
            chosen = entry
            break
        if memory.entries[entry + 1] < memory.entries[chosen + 1]:
            chosen = entry
    size = parts.parts[part + STOP] - parts.parts[part + START]
    memory.entries[chosen] = parts.parts[part + KEY]
    memory.entries[chosen + 1] = (size << 32) + 2 * parts.parts[part + BOUND] + parts.parts[part + EXACT]
