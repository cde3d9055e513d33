"""The guess with the lowest risk."""

from minesweep_engine.inference.count import Count
from minesweep_engine.inference.position import Position, is_interior
from minesweep_engine.runtime.jit import entry, inline

TIE = 1 + 1e-11  # equal risks differ by rounding; this is some thousand times more than that


@inline
def first_interior(position: Position) -> int:
    """Find the first unknown cell that touches no clue. Return 0 if there is none."""
    cell = position.interior_from
    while cell < position.size and not is_interior(position.words[cell]):
        cell += 1
    position.interior_from = cell
    return cell if cell < position.size else 0


@entry
def safest_cell(count: Count) -> int:
    """Find the cell of lowest risk. Ties go to the first in reading order."""
    frontier, risk = count.frontier, count.sweep.risk
    interior = first_interior(count.position)
    lowest = count.interior_risk if interior else 1.0
    for group in range(frontier.groups):
        lowest = min(lowest, risk[group])
    best = interior if interior and count.interior_risk <= lowest * TIE else count.position.size
    for group in range(frontier.groups):
        if risk[group] <= lowest * TIE:
            best = min(best, frontier.first_cell[group])
    return best
