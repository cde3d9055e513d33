"""The leading clicks of a position, and the user's own, each with its chance of winning the game."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.words import percent
from minesweep.base.errors import InputError
from minesweep.boards.names import cell_name, click_cell
from minesweep_engine.game.rules import HIDDEN, Cell

LEADING = 5
_CANDIDATES = 24  # the safest cells, among which the leading ones are sought


class ValuedMove(NamedTuple):
    cell: Cell
    risk: float
    win_chance: float | None  # of the game, this click's risk included; None if it is too large to count
    exact: bool  # whether `win_chance` is that of perfect play, and not an estimate

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"cell": list(self.cell)}

    def cost(self, best: "ValuedMove") -> float | None:
        """The chance of winning that it gives up."""
        if self.win_chance is None or best.win_chance is None:
            return None
        return max(best.win_chance - self.win_chance, 0.0)


class Odds(NamedTuple):
    """A position whose best move is known."""

    view: NDArray[np.int8]
    mines: int
    probability: NDArray[np.float64]
    best: Cell


def value_moves(odds: Odds, cells: Sequence[Cell]) -> list[ValuedMove]:
    """The best move, then the others of `cells` in their order.

    None is valued above the best move: where an estimate would be, it is taken for the estimate's error.
    """
    from minesweep_engine.solvers.appraisal import appraise

    cells = list(dict.fromkeys([odds.best, *cells]))
    # Safe cells can be opened in any order, so they are all worth the same.
    stand_ins = [cell if odds.probability[cell] else odds.best for cell in cells]
    worths = appraise(odds.view, odds.mines, list(dict.fromkeys(stand_ins)))
    most, moves = worths[odds.best].win_chance, []
    for cell, (chance, exact) in zip(cells, map(worths.__getitem__, stand_ins), strict=True):
        capped = chance if chance is None or most is None or exact else min(chance, most)
        moves.append(ValuedMove(cell, float(odds.probability[cell]), capped, exact))
    return moves


def leading_moves(odds: Odds, asked: Sequence[Cell]) -> list[ValuedMove]:
    """The best move first, and the others from better to worse."""
    from minesweep_engine.solvers.appraisal import appraise

    rivals = [cell for cell in _candidates(odds) if cell != odds.best]
    if odds.probability[odds.best]:
        roughly = appraise(odds.view, odds.mines, rivals, deeply=False)
        rivals.sort(key=lambda cell: -(roughly[cell].win_chance or 0))
    best, *others = value_moves(odds, [*rivals[: LEADING - 1], *asked])
    return [best, *sorted(others, key=lambda move: (-(move.win_chance or 0), round(move.risk, 9)))]


def _candidates(odds: Odds) -> list[Cell]:
    """The safest cells, and only safe ones if there are any. Corners, which open more often, break ties."""
    worth_a_look = odds.probability < 1 if odds.probability[odds.best] else odds.probability == 0
    (rows, cols), risks = odds.view.shape, odds.probability.round(9)
    cells = [(row, col) for row, col in np.argwhere(worth_a_look).tolist()]
    cells.sort(key=lambda at: (risks[at], (0 < at[0] < rows - 1) + (0 < at[1] < cols - 1)))
    return cells[:_CANDIDATES]


def read_moves(move: object, view: NDArray[np.int8], mines: int | None) -> tuple[Cell, ...]:
    """The hidden cells that a user names: one, or a list of them."""
    is_list = isinstance(move, list | tuple) and not any(isinstance(each, int | np.integer) for each in move)
    named: Any = move if is_list else [] if move is None else [move]
    if named and mines is None:
        raise InputError("a move cannot be valued without the mine count. Give it, or leave the move out.")
    return tuple(dict.fromkeys(hidden_cell(each, view, "move") for each in named))


def hidden_cell(named: str | Cell, view: NDArray[np.int8], option: str) -> Cell:
    """Read the hidden cell that a user names as the value of an option."""
    try:
        cell = click_cell(named, *view.shape)
    except InputError as error:
        raise InputError(str(error).replace("click", option, 1)) from None
    if view[cell] != HIDDEN:
        raise InputError(
            f"{option}={cell_name(cell)} is already open. Name a hidden cell, counting from r0c0."
        )
    return cell


def move_lines(moves: Sequence[ValuedMove], asked: Sequence[Cell]) -> Iterator[str]:
    """A table, unless every move is safe and none was asked about."""
    if not (asked or any(move.risk for move in moves)):
        return
    yield f"{'Move':<9} {'Mine chance':>12} {'Chance of winning':>18} {'Cost, points':>13}"
    for move in moves:
        cost = move.cost(moves[0])
        shown = "" if cost is None or move is moves[0] else f"{100 * cost:.2f}"
        line = f"{cell_name(move.cell):<9} {percent(move.risk):>12} {win_chance_text(move):>18} {shown:>13}"
        yield (line + "  yours" * (move.cell in asked)).rstrip()


def win_chance_text(move: ValuedMove) -> str:
    if move.win_chance is None:
        return "unknown"
    return percent(move.win_chance) if move.exact else f"about {move.win_chance:.2%}"
