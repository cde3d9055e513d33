"""Exact mine probabilities for a whole position, found by counting its layouts.

The *frontier* is the unknown cells that touch a clue, and the *interior* is the other unknown cells. A
*component* is a set of frontier cells that clues link together. It is *loose* if its number of mines can
vary. To *sweep* a component is to count its layouts: see `sweep`, which also explains nodes.

Components are independent but for the total number of mines. Each is swept alone into a count per number
of mines. These are multiplied as polynomials, and a total that leaves m mines for the n interior cells
weighs C(n, m). Going back through the product gives each component the weights of its end nodes.

A component over the budget is treated as interior, as if its clues were not there. That only adds
layouts, so every proof still stands; but the probabilities are then no longer exact.
"""

import numpy as np

from minesweep_engine.inference.frontier import Frontier, add_component
from minesweep_engine.inference.position import Position, clues_around, unknown_around, window_cell
from minesweep_engine.inference.sweep import (
    SMALLEST_WEIGHT,
    FrontierSweep,
    mines_used,
    rewind,
    risk_of,
    sweep_back,
    sweep_forward,
)
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Floats, Int32s, Struct, reserve

SKIPPED = -1  # as a component's `end`: it is over the budget
_TERMS_PER_CELL = 64  # room for the polynomials; only thousands of loose components need more


class Count(Struct):
    position: Position
    frontier: Frontier
    sweep: FrontierSweep
    factorials: Floats
    first_visit: int  # clues visited since then are in a component
    components: int
    # One entry per component
    first_group: Int32s
    root: Int32s
    end: Int32s  # its end nodes are from `end` up to the next root
    fewest: Int32s  # mines
    first_term: Int32s  # of the product of the loose components before it
    # The product, as wide numbers indexed by the mines used beyond the fewest
    term_room: int
    before: Floats
    after: Floats
    # Results
    exact: bool
    interior_cells: int
    interior_risk: float
    layouts_mantissa: float
    layouts_exponent: float

    def __init__(self, position: Position, budget: int) -> None:
        super().__init__()
        size = position.size
        self.position, self.frontier, self.sweep = position, Frontier(size), FrontierSweep(size, budget)
        self.factorials = wide.factorials(position.rows * position.cols)
        self.first_group, self.root, self.end, self.fewest, self.first_term = np.zeros((5, size), np.int32)
        self.term_room = _TERMS_PER_CELL * size
        self.before, self.after = reserve(2 * self.term_room, float), reserve(2 * self.term_room, float)


@inline
def layouts(count: Count) -> wide.Wide:
    return count.layouts_mantissa, count.layouts_exponent


@inline
def risk_at(count: Count, cell: int) -> float:
    """Return an unknown cell's chance of a mine. Call `finish_count` first."""
    on_frontier = clues_around(count.position.words[cell]) != 0
    return float(count.sweep.risk[count.frontier.group_of[cell]]) if on_frontier else count.interior_risk


@inline
def is_loose(count: Count, component: int) -> bool:
    """Tell whether a component was swept and can hold more than one number of mines."""
    return bool(count.end[component] != SKIPPED and count.root[component + 1] - count.end[component] > 1)


@kernel
def begin_count(count: Count) -> None:
    rewind(count.sweep, 0, 0)
    count.frontier.groups = count.components = 0
    count.first_visit = count.frontier.visit + 1
    count.interior_cells = count.position.unknown_cells
    count.exact = True


@kernel
def _weigh_back(count: Count, component: int) -> None:
    first, last = count.first_group[component], count.first_group[component + 1]
    sweep_back(count.sweep, count.frontier, first, last, count.root[component], count.end[component])


@kernel
def weigh_alone(count: Count, component: int) -> None:
    """Find a component's risks, ignoring the total of mines. Risks of 0 and 1 hold for any total."""
    for node in range(count.end[component], count.root[component + 1]):
        count.sweep.weight[node] = 1.0
    _weigh_back(count, component)


@kernel
def _sweep_component(count: Count, clue: int) -> None:
    frontier, sweep, component = count.frontier, count.sweep, count.components
    first_group, root, first_edge = frontier.groups, sweep.nodes, sweep.edges
    end = SKIPPED
    if add_component(frontier, count.position, clue):
        end = sweep_forward(sweep, frontier, first_group, frontier.groups, count.position.mines_left)
    count.components += 1
    if end == SKIPPED:
        rewind(sweep, root, first_edge)
        count.exact = False
    else:
        count.interior_cells -= frontier.cells
    count.first_group[component], count.root[component], count.end[component] = first_group, root, end
    count.first_group[component + 1], count.root[component + 1] = frontier.groups, sweep.nodes
    if end != SKIPPED and not is_loose(count, component):
        weigh_alone(count, component)


@inline
def include(count: Count, clue: int) -> None:
    """Count the layouts of the component that a clue belongs to, unless that has been done already."""
    is_new = count.frontier.visit_of[clue] < count.first_visit
    if is_new & (unknown_around(count.position.words[clue]) != 0):
        _sweep_component(count, clue)


@kernel
def include_all(count: Count) -> None:
    position = count.position
    for place in range(position.clue_count):
        include(count, position.clues[place])


@kernel
def raise_clue(count: Count, clue: int) -> bool:
    """Sweep the components again with one clue's number raised by 1. Return False if over the budget.

    The previous count must be exact. Its groups of cells and their order are reused, and so are the results
    for the components before the clue's.
    """
    frontier, sweep, position = count.frontier, count.sweep, count.position
    opener, around = frontier.groups, unknown_around(position.words[clue])
    while around:
        opener = min(opener, frontier.group_of[window_cell(position, clue, 1, around)])
        around &= around - 1
    frontier.newly_owed[opener] += frontier.unit_of[clue]
    first = 0
    while count.first_group[first + 1] <= opener:
        first += 1
    rewind(sweep, count.root[first], sweep.first_edge[count.first_group[first]])
    for component in range(first, count.components):
        first_group, last_group = count.first_group[component], count.first_group[component + 1]
        count.end[component] = sweep_forward(sweep, frontier, first_group, last_group, position.mines_left)
        count.root[component + 1] = sweep.nodes
        if count.end[component] == SKIPPED:
            return False
        if not is_loose(count, component):
            weigh_alone(count, component)
    return True


@kernel
def _multiply(count: Count) -> tuple[int, wide.Wide]:
    """Multiply the components' polynomials into `before`.

    Return the fewest mines that the frontier can hold, or -1 if `before` is too small, and the number of
    layouts of the components whose number of mines is fixed.
    """
    sweep, before = count.sweep, count.before
    start, stop, fewest_in_all, fixed = 0, 1, 0, wide.ONE
    wide.store(before, 0, wide.ONE)
    for component in range(count.components):
        count.first_term[component] = start
        end, last = count.end[component], count.root[component + 1]
        if end == SKIPPED:
            continue
        if end == last:
            return 0, wide.ZERO
        fewest = most = mines_used(sweep, end)
        for node in range(end + 1, last):
            fewest, most = min(fewest, mines_used(sweep, node)), max(most, mines_used(sweep, node))
        count.fewest[component] = fewest
        fewest_in_all += fewest
        if fewest == most:
            fixed = wide.times(fixed, wide.scaled(sweep.ways[end], 0.0))
            continue
        terms = stop - start + most - fewest
        if stop + terms > count.term_room:
            return -1, wide.ONE
        for term in range(stop, stop + terms):
            wide.store(before, term, wide.ZERO)
        for node in range(end, last):
            ways, shift = wide.scaled(sweep.ways[node], 0.0), stop - start + mines_used(sweep, node) - fewest
            for term in range(start, stop):
                product = wide.times(wide.load(before, term), ways)
                wide.store(before, term + shift, wide.plus(wide.load(before, term + shift), product))
        start, stop = stop, stop + terms
    count.first_term[count.components], count.first_term[count.components + 1] = start, stop
    return fewest_in_all, fixed


@kernel
def _weigh_interior(count: Count, most_mines: int) -> wide.Wide:
    """Store in `after` the ways to fill the interior, for each number of mines on the frontier.

    Also set `interior_risk`. Return the total weight of all those numbers.
    """
    start, stop = count.first_term[count.components], count.first_term[count.components + 1]
    cells, factorials = count.interior_cells, count.factorials
    total = wide.ZERO
    for term in range(start, stop):
        mines, ways = most_mines - (term - start), wide.ZERO
        if 0 <= mines <= cells:
            orders = wide.times(wide.load(factorials, mines), wide.load(factorials, cells - mines))
            ways = wide.over(wide.load(factorials, cells), orders)
        wide.store(count.after, term, ways)
        total = wide.plus(total, wide.times(ways, wide.load(count.before, term)))
    if total[0]:
        mined = clear = 0.0
        for term in range(start, stop):
            weight = wide.times(wide.load(count.after, term), wide.load(count.before, term))
            share = wide.to_float(wide.over(weight, total), SMALLEST_WEIGHT)
            mines = most_mines - (term - start)
            mined += share * mines
            clear += share * (cells - mines)
        count.interior_risk = risk_of(mined, clear)
    return total


@kernel
def _weigh_loose(count: Count, component: int, total: wide.Wide) -> None:
    """Compute the mine probabilities in one loose component.

    Weigh each of its end nodes by the layouts of the rest of the board, and extend `after` to include it.
    """
    sweep, after = count.sweep, count.after
    start, stop = count.first_term[component], count.first_term[component + 1]
    for term in range(start, stop):
        wide.store(after, term, wide.ZERO)
    for node in range(count.end[component], count.root[component + 1]):
        ways = wide.scaled(sweep.ways[node], 0.0)
        shift, weight = stop - start + mines_used(sweep, node) - count.fewest[component], wide.ZERO
        for term in range(start, stop):
            onward = wide.load(after, term + shift)
            wide.store(after, term, wide.plus(wide.load(after, term), wide.times(ways, onward)))
            weight = wide.plus(weight, wide.times(wide.load(count.before, term), onward))
        sweep.weight[node] = wide.to_float(wide.over(weight, total), SMALLEST_WEIGHT)
    _weigh_back(count, component)


@kernel
def _skip_loose(count: Count) -> None:
    for component in range(count.components):
        if is_loose(count, component):
            count.end[component] = SKIPPED
            for group in range(count.first_group[component], count.first_group[component + 1]):
                count.interior_cells += popcount(count.frontier.members[group])
    count.exact = False


@kernel
def finish_count(count: Count) -> bool:
    """Compute every cell's chance of a mine, and return whether any layout fits.

    Every component must have been included first.
    """
    fewest, fixed = _multiply(count)
    if fewest < 0:
        _skip_loose(count)
        fewest, fixed = _multiply(count)
    total = _weigh_interior(count, count.position.mines_left - fewest) if fixed[0] else wide.ZERO
    count.layouts_mantissa, count.layouts_exponent = wide.times(total, fixed)
    if not total[0]:
        return False
    for component in range(count.components - 1, -1, -1):
        if is_loose(count, component):
            _weigh_loose(count, component, total)
        elif count.end[component] == SKIPPED:
            for group in range(count.first_group[component], count.first_group[component + 1]):
                count.sweep.risk[group] = count.interior_risk
    return True


@kernel
def count_afresh(count: Count) -> bool:
    """Count the whole position from scratch, and return whether some layout fits and the count is exact."""
    begin_count(count)
    include_all(count)
    return finish_count(count) and count.exact
