"""Deduction at each level of logic, cheapest rule first."""

from enum import IntEnum

from minesweep_engine.inference.count import (
    SKIPPED,
    Count,
    begin_count,
    finish_count,
    include,
    include_all,
    is_loose,
    weigh_alone,
)
from minesweep_engine.inference.local_logic import apply_one_pair, apply_single_clues
from minesweep_engine.inference.position import drop_finished_clues, is_interior, settle, settle_window
from minesweep_engine.runtime.jit import kernel


class Level(IntEnum):
    SINGLE = 0
    SUBSET = 1
    EXACT = 2


@kernel
def _settle_certain_groups(count: Count, first: int, last: int) -> None:
    frontier = count.frontier
    for group in range(first, last):
        risk = count.sweep.risk[group]
        if (risk == 0) | (risk == 1):
            settle_window(count.position, frontier.first_cell[group], 2, frontier.members[group], risk == 1)


@kernel
def _apply_changed_components(count: Count) -> bool:
    """Settle the cells that each changed component proves by itself, ignoring the total of mines.

    Return whether any cell was settled. Most steps on a large board need no more than this.
    """
    position = count.position
    begin_count(count)
    for place in range(position.counted, position.stuck_count):
        include(count, position.stuck[place])
    position.counted = position.stuck_count
    unknown_cells = position.unknown_cells
    for component in range(count.components):
        if is_loose(count, component):
            weigh_alone(count, component)
        if count.end[component] != SKIPPED:
            _settle_certain_groups(count, count.first_group[component], count.first_group[component + 1])
    return position.unknown_cells < unknown_cells


@kernel
def apply_mine_count(count: Count) -> bool:
    position = count.position
    unknown_cells = position.unknown_cells
    _settle_certain_groups(count, 0, count.frontier.groups)
    if count.interior_cells and (count.interior_risk == 0 or count.interior_risk == 1):
        for cell in range(position.size):
            if is_interior(position.words[cell]):
                settle(position, cell, count.interior_risk == 1)
    return position.unknown_cells < unknown_cells


@kernel
def deduce(count: Count, level: Level) -> bool:
    """Try to prove more cells safe with the logic `level`, and return whether any was proved.

    If none was, and the position is not contradicted, `count` holds each cell's chance of a mine.
    """
    position = count.position
    safe_count = position.safe_count
    while True:
        apply_single_clues(position)
        if position.safe_count > safe_count or position.contradicted:
            return not position.contradicted
        if level != Level.SINGLE and apply_one_pair(position, level == Level.SUBSET):
            continue
        if level != Level.EXACT:
            begin_count(count)
        elif _apply_changed_components(count):
            continue
        drop_finished_clues(position)
        include_all(count)
        position.contradicted = not finish_count(count)
        if position.contradicted or level != Level.EXACT or not apply_mine_count(count):
            return False
