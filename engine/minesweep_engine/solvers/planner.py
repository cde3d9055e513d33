"""How `fast` and `best` guess: by the first tactic that applies. Only their budgets differ.

`deep` starts from the same plan: see `play.deep`.
"""

from collections.abc import Mapping
from enum import IntEnum

from minesweep_engine.inference.count import Count, count_afresh, layouts
from minesweep_engine.inference.listing import MOST_CELLS, list_component, list_position
from minesweep_engine.inference.position import cell_at, sort_clues
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.jit import entry, kernel
from minesweep_engine.runtime.struct import Struct
from minesweep_engine.solvers.book import Book, look_up, read_book
from minesweep_engine.solvers.endgame import Endgame, solve
from minesweep_engine.solvers.lookahead import Lookahead, best_by_lookahead, better_of, score
from minesweep_engine.solvers.registry import Solver, Tuning
from minesweep_engine.solvers.safest import safest_cell
from minesweep_engine.solvers.unavoidable import Chain, find_fifty_fifty, sealed_cells
from minesweep_engine.solvers.value import Network, fitted_layers

# Endgames this small are always searched to the end; the hardest found takes 8 million steps.
_SMALL_CELLS, _SMALL_LAYOUTS, _NO_LIMIT = 20, 2000, 1 << 62


class Tactic(IntEnum):
    ESTIMATE = 0
    FIFTY_FIFTY = 1
    SEALED_REGION = 2
    ENDGAME = 3
    LOOKAHEAD = 4


class Planner(Struct):
    count: Count
    chain: Chain
    endgame: Endgame
    lookahead: Lookahead
    openings: Book
    candidates: int
    effort: int
    fifty_fifty: bool
    sealed_layouts: int
    endgame_layouts: int
    endgame_budget: int
    endgame_breadth: int
    tactic: Tactic  # the one that chose the last guess
    win_chance: float  # exact, once the endgame is solved

    def __init__(self, count: Count, network: Network, params: Mapping[str, int], tuning: Tuning) -> None:
        super().__init__()
        self.endgame_breadth = MOST_CELLS
        for name in params.keys() - {"node_budget", "book", "rollouts"}:
            setattr(self, name, params[name])
        self.count, self.chain = count, Chain(count.position.size)
        self.openings = read_book(None)
        self.endgame = Endgame(max(self.sealed_layouts, self.endgame_layouts))
        self.lookahead = Lookahead(count, network, self.candidates, tuning)


def planner_for(count: Count, solver: Solver) -> Planner | None:
    """Make a solver's planner, or return None for a solver that plans no guesses."""
    guessing, params = solver.design.guessing, solver.params
    if not guessing:
        return None
    network = Network(fitted_layers(guessing.weights), count.position.size)
    planner = Planner(count, network, params, guessing.tuning)
    planner.openings = read_book(guessing.book if params.get("book") else None)
    return planner


@kernel
def _forget_history(planner: Planner) -> None:
    """Count again with the clues in reading order, so that ties fall as they would from the view alone."""
    sort_clues(planner.count.position)
    # try it in the spare `Count` first, since the new order might exceed the budget
    if count_afresh(planner.lookahead.supposed):
        count_afresh(planner.count)


@kernel
def _solve_sealed_region(planner: Planner) -> int:
    count = planner.count
    for component in range(count.components):
        small = count.sweep.ways[count.end[component]] <= planner.sealed_layouts
        if small and 0 < sealed_cells(count, component) <= MOST_CELLS:
            list_component(planner.endgame.listing, count, component)
            cell, wins = solve(
                planner.endgame, count.position, planner.endgame_budget, planner.endgame_breadth
            )
            if wins:
                return cell
    return 0


@entry
def solve_endgame(planner: Planner) -> int:
    """Search the rest of the game for the best click. Return 0 if the position is too large.

    The planner's `win_chance` is set if the search tried every click, and is 0 otherwise.
    """
    count, endgame = planner.count, planner.endgame
    planner.win_chance = 0.0
    few_layouts = wide.to_float(layouts(count), 0.0) < planner.endgame_layouts + 0.5
    if not (count.exact and few_layouts and list_position(endgame.listing, count)):
        return 0
    budget, breadth = planner.endgame_budget, planner.endgame_breadth
    if count.position.unknown_cells <= _SMALL_CELLS and endgame.listing.size <= _SMALL_LAYOUTS:
        budget, breadth = _NO_LIMIT, MOST_CELLS
    cell, wins = solve(endgame, count.position, budget, breadth)
    planner.win_chance = wins / endgame.listing.size if breadth == MOST_CELLS else 0.0
    return cell if wins else 0


@entry
def plan(planner: Planner) -> int:
    """Choose the next guess, in a position where nothing more can be proven."""
    count = planner.count
    planner.tactic = Tactic.ESTIMATE
    if not count.exact:
        return safest_cell(count)
    planner.tactic = Tactic.LOOKAHEAD
    cell = look_up(planner.openings, count.position)
    if cell:
        return cell
    if planner.lookahead.sorts_clues and not count.position.is_sorted:
        _forget_history(planner)
    planner.tactic = Tactic.FIFTY_FIFTY
    one_side, other_side = find_fifty_fifty(planner.chain, count) if planner.fifty_fifty else (0, 0)
    if one_side and not other_side:
        return one_side
    planner.tactic = Tactic.SEALED_REGION
    cell = _solve_sealed_region(planner)
    if cell:
        return cell
    planner.tactic = Tactic.ENDGAME
    cell = solve_endgame(planner)
    if cell:
        return cell
    if one_side:
        planner.tactic = Tactic.FIFTY_FIFTY
        return better_of(planner.lookahead, count, one_side, other_side)
    planner.tactic = Tactic.LOOKAHEAD
    return best_by_lookahead(planner.lookahead, count, planner.candidates, planner.effort)


@entry
def estimate_click(planner: Planner, row: int, col: int, effort: float) -> float:
    """Estimate the chance of winning with a click, by looking ahead."""
    return score(planner.lookahead, planner.count, cell_at(planner.count.position, row, col), effort)
