"""Count the placements of mines that fit some clues, by forming and testing every one.

A placement is a *head* and a *tail*, its last few mines. All tails are listed once, in order, so those
that can follow a head are the end of that list: a long loop, which the compiler vectorizes. What mines add
to the clues is packed into words, four bits for a clue, so that one comparison tests fifteen clues.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, combinations
from math import comb

import numpy as np
from more_itertools import nth_combination

from minesweep_engine.game.dealer import next_combination
from minesweep_engine.game.rules import check_range
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.struct import Int8s, Int32s, Int64s, Struct

Clue = tuple[tuple[int, ...], int]  # some cells, and the mines among them

_CLUES_A_WORD = 15
_MOST_TAILS = 30_000  # they stay in the processor's cache


class _Placements(Struct):
    cells: int
    watched: int  # the first cells, whose mines are counted
    words: int
    shown: Int64s  # per word: the clues' numbers
    adds: Int64s  # per watched cell and word
    head_size: int
    head: Int32s  # rising cell numbers
    tail_size: int
    tail_count: int
    tail_adds: Int64s  # per word and tail
    first_tail: Int32s  # that starts at or after each cell
    tail: int  # the next one
    passing: Int8s  # per tail: whether it fits the words tested so far
    tail_fits: Int64s  # per tail: the placements that fitted with it
    head_fits: Int64s  # per watched cell: those that fitted with it in their head


def count_fitting(
    clues: Sequence[Clue], watched: int, cells: int, mines: int, start: int, stop: int
) -> tuple[int, list[int]]:
    """Test the placements numbered `start` up to `stop` against the clues.

    Return how many fit, and for each watched cell how many of those put a mine on it. The watched cells are
    the first `watched`, and must include every cell that a clue covers.
    """
    check_range(start, stop, comb(cells, mines))
    if start == stop or not mines:
        return (stop - start) * (not any(number for _, number in clues)), [0] * watched
    size = 1
    while size < min(mines, 8) and comb(cells, size + 1) <= _MOST_TAILS:
        size += 1
    tails, first = _list_tails(cells, size), nth_combination(range(cells), mines, start)
    count = _Placements()
    count.cells, count.watched, count.words = cells, watched, len(clues) // _CLUES_A_WORD + 1
    count.shown, count.adds, count.tail_adds = _pack(tuple(clues), watched, cells, size)
    count.head_size, count.head = mines - size, np.array(first[:-size], np.int32)
    count.tail_size, count.tail_count = size, len(tails)
    count.first_tail = np.searchsorted(tails[:, 0], np.arange(cells)).astype(np.int32)
    count.tail, count.passing = (
        int((tails == first[-size:]).all(axis=1).argmax()),
        np.ones(len(tails), np.int8),
    )
    count.tail_fits, count.head_fits = np.zeros(len(tails), np.int64), np.zeros(cells, np.int64)
    visit_placements(count, stop - start)
    for column in tails.T:
        np.add.at(count.head_fits, column, count.tail_fits)
    return int(count.tail_fits.sum()), count.head_fits[:watched].tolist()


@lru_cache(maxsize=4)  # a shard comes in several calls, and listing takes as long as ten million visits
def _list_tails(cells: int, size: int) -> Int64s:
    return np.fromiter(chain.from_iterable(combinations(range(cells), size)), np.int64).reshape(-1, size)


@lru_cache(maxsize=4)
def _pack(clues: tuple[Clue, ...], watched: int, cells: int, size: int) -> tuple[Int64s, Int64s, Int64s]:
    """Pack into words the clues' numbers, what each cell adds to them, and what each tail adds."""
    words = len(clues) // _CLUES_A_WORD + 1
    shown, adds = np.zeros(words, np.int64), np.zeros((watched + 1, words), np.int64)
    for index, (under, number) in enumerate(clues):
        word, place = divmod(index, _CLUES_A_WORD)
        shown[word] += number << (4 * place)
        adds[list(under), word] += 1 << (4 * place)
    return shown, adds, adds[_list_tails(cells, size).clip(max=watched)].sum(axis=1).T.copy()


@inline
def _owed(count: _Placements, word: int) -> int:
    """Return the mines that the clues packed in `word` still need from a tail, given the current head."""
    owed = count.shown[word]
    for mine in range(min(count.head_size, count.watched)):
        owed -= count.adds[min(count.head[mine], count.watched) * count.words + word]
    return int(owed)


@entry
def visit_placements(count: _Placements, placements: int) -> None:
    """Test the next `placements` placements against the clues, in lexicographic order."""
    while placements:
        stop, fitted = min(count.tail_count, count.tail + placements), 0
        for word in range(1, count.words):
            owed = _owed(count, word)
            for tail in range(count.tail, stop):
                passed = (word == 1) | count.passing[tail]
                count.passing[tail] = passed & (count.tail_adds[word * count.tail_count + tail] == owed)
        owed = _owed(count, 0)
        for tail in range(count.tail, stop):
            fits = count.passing[tail] & (count.tail_adds[tail] == owed)
            count.tail_fits[tail] += fits
            fitted += fits
        for mine in range(min(count.head_size, count.watched)):
            count.head_fits[count.head[mine]] += fitted
        placements -= stop - count.tail
        if placements:
            next_combination(count.head, count.head_size, count.cells - count.tail_size)
            count.tail = count.first_tail[count.head[count.head_size - 1] + 1]
