"""The exact number of layouts that fit a position, as a Python integer, from a finished `Count`."""

from collections.abc import Iterator
from math import comb, gcd

import numpy as np

from minesweep_engine.inference.count import Count
from minesweep_engine.inference.frontier import USED_AT
from minesweep_engine.inference.sweep import ways_to_choose
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import entry
from minesweep_engine.runtime.struct import Int64s, Struct

_EXACT_IN_A_FLOAT = 2**53


def whole_layouts(count: Count) -> int:
    mines_left = count.position.mines_left
    fewest, product = 0, np.ones(1, object)
    for component in range(count.components):
        ways = _ways_by_mines(count, component)
        fewest += min(ways)
        terms = [ways.get(mines, 0) for mines in range(min(ways), max(ways) + 1)]
        product = np.convolve(product, np.array(terms, object))[: mines_left - fewest + 1]
    cells, total, interior_ways = count.interior_cells, 0, 0
    for mines, frontier_ways in zip(range(mines_left - fewest, -1, -1), product, strict=False):
        # Each binomial comes from the one before: on a large board they have thousands of digits.
        interior_ways = (
            interior_ways * (mines + 1) // (cells - mines) if interior_ways else comb(cells, mines)
        )
        total += frontier_ways * interior_ways
    return total


def _ways_by_mines(count: Count, component: int) -> dict[int, int]:
    ends = slice(count.end[component], count.root[component + 1])
    rounded = count.sweep.ways[ends]
    small = rounded.max() < _EXACT_IN_A_FLOAT
    ways = [int(number) for number in rounded] if small else _by_remainders(count, component, ends)
    return dict(zip((count.sweep.state[ends] >> USED_AT).tolist(), ways, strict=True))


def _by_remainders(count: Count, component: int, ends: slice) -> list[int]:
    """Count modulo several numbers, and join the results by the Chinese remainder theorem."""
    ways, known_modulo = np.zeros(ends.stop - ends.start, object), 1
    for modulus in _coprime_moduli(above=2 * int(count.sweep.ways[ends].max())):
        exact = Residues()
        exact.modulus, exact.ways = modulus, np.zeros(ends.stop, np.int64)
        exact.ways[count.root[component]] = 1
        _count_modulo(count, component, exact)
        missing = (exact.ways[ends].astype(object) - ways) * pow(known_modulo, -1, modulus) % modulus
        ways, known_modulo = ways + missing * known_modulo, known_modulo * modulus
    return list(ways)


def _coprime_moduli(above: int) -> Iterator[int]:
    product, modulus = 1, 2**55
    while product <= above:
        modulus -= 1
        if gcd(modulus, product) == 1:
            product *= modulus
            yield modulus


class Residues(Struct):
    modulus: int  # below 2**55
    ways: Int64s  # per node


@entry
def _count_modulo(count: Count, component: int, exact: Residues) -> None:
    """Count the layouts that reach each node of a swept component, in integers modulo `exact.modulus`."""
    sweep = count.sweep
    for group in range(count.first_group[component], count.first_group[component + 1]):
        size = popcount(count.frontier.members[group])
        for edge in range(sweep.first_edge[group], sweep.first_edge[group + 1]):
            arriving = exact.ways[sweep.source[edge]] * int(ways_to_choose(size, sweep.mines[edge]))
            exact.ways[sweep.target[edge]] = (exact.ways[sweep.target[edge]] + arriving) % exact.modulus
