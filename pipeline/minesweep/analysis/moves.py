"""The leading clicks of a position, and the user's own, each with its chance of winning the game."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep.analysis.advice import ROLLOUTS, Question
from minesweep.analysis.words import measured_points, percent, rough_percent
from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError
from minesweep.boards.names import cell_name, click_cell
from minesweep_engine.game.rules import HIDDEN, Cell

if TYPE_CHECKING:
    from minesweep_engine.solvers.appraisal import Worth

LEADING = 5
_CANDIDATES = 24  # the safest cells, among which the leading ones are sought


class ValuedMove(NamedTuple):
    """A click, its chance of winning the game, and its cost: how far that is below the best move's chance.

    A standard error (`_se`) is 0 for an exact figure, and None for an estimate by the value network.
    """

    cell: Cell
    risk: float
    win_chance: float | None  # this click's risk included; None if the position is too large to count
    exact: bool  # whether `win_chance` is that of perfect play
    win_chance_se: float | None
    cost: float | None  # unless it is exact, it can be below 0 by chance
    cost_se: float | None

    @property
    def win_chance_text(self) -> str:
        if self.win_chance is None:
            return "unknown"
        if self.win_chance_se is None:
            return rough_percent(self.win_chance)
        if self.win_chance_se == 0:
            return percent(self.win_chance)
        return measured_points(self.win_chance, self.win_chance_se, "%")

    @property
    def cost_text(self) -> str:
        """Format the cost in percentage points, or return "" if it is unknown."""
        if self.cost is None:
            return ""
        if self.cost_se is None:
            return f"about {100 * self.cost:z.0f}"
        return measured_points(self.cost, self.cost_se) if self.cost_se else f"{100 * self.cost:z.2f}"

    def to_dict(self) -> dict[str, Any]:
        texts = {"win_chance_text": self.win_chance_text, "cost_text": self.cost_text}
        return self._asdict() | {"cell": list(self.cell)} | texts

    def as_estimate(self) -> "ValuedMove":
        """Withdraw any claim to be exact, for a game whose layouts are not equally likely."""
        return self._replace(
            exact=False, win_chance_se=self.win_chance_se or None, cost_se=self.cost_se or None
        )


class _Chance(NamedTuple):
    value: float | None
    error: float | None
    gap_error: float | None = None  # of its difference from the best move's, if both were played out


def leading_moves(question: Question, best: Cell, asked: Sequence[Cell]) -> list[ValuedMove]:
    """Estimate the chance of winning after `best`, its closest rivals and the `asked` cells.

    The result starts with `best`. The other moves follow from the highest chance to the lowest.
    """
    from minesweep_engine.solvers.appraisal import appraise

    view, mines, probability, rollouts = question
    rivals = [cell for cell in _candidates(question, best) if cell != best]
    if probability[best]:
        roughly = appraise(view, mines, rivals, deeply=False)
        rivals.sort(key=lambda cell: -(roughly[cell].win_chance or 0))
    # Safe cells can be opened in any order, so they are all worth the same.
    stand_ins = {cell: cell if probability[cell] else best for cell in [best, *rivals[: LEADING - 1], *asked]}
    worths = appraise(view, mines, list(dict.fromkeys(stand_ins.values())))
    has_a_guess = any(0 < probability[cell] < 1 for cell in stand_ins)
    chances = _chances(question, worths, play_out=has_a_guess if rollouts is None else rollouts > 0)
    first, *others = (
        _valued(cell, float(probability[cell]), chances[stand_in], chances[best])
        for cell, stand_in in stand_ins.items()
    )
    return [first, *sorted(others, key=lambda move: (-(move.win_chance or 0), round(move.risk, 9)))]


def _candidates(question: Question, best: Cell) -> list[Cell]:
    """List the safest cells, and only safe ones if there are any. Corners, which open more, go first."""
    probability = question.probability
    worth_a_look = probability < 1 if probability[best] else probability == 0
    (rows, cols), risks = probability.shape, probability.round(9)
    cells = [(row, col) for row, col in np.argwhere(worth_a_look).tolist()]
    cells.sort(key=lambda at: (risks[at], (0 < at[0] < rows - 1) + (0 < at[1] < cols - 1)))
    return cells[:_CANDIDATES]


def _chances(question: Question, worths: "dict[Cell, Worth]", play_out: bool) -> dict[Cell, _Chance]:
    """Return each cell's chance of winning, with its standard error.

    Exact values in `worths` are kept. Estimates are measured by rollouts if `play_out` is set, and are
    otherwise rounded to whole percents.
    """
    view, mines, probability, rollouts = question
    chances = {cell: _Chance(value, 0.0 if exact else None) for cell, (value, exact) in worths.items()}
    estimates = {cell: value for cell, (value, exact) in worths.items() if value is not None and not exact}
    if not (estimates and play_out):
        return chances | {cell: _Chance(round(value, 2), None) for cell, value in estimates.items()}
    from minesweep_engine.play.chances import measure_clicks

    compile_engine(["chances"])
    measured = measure_clicks(view, mines, estimates, rollouts or ROLLOUTS, limit_work=rollouts is None)
    for cell, (value, error, gap_error) in measured.items():
        chances[cell] = _Chance(min(max(value, 0.0), 1 - float(probability[cell])), error, gap_error)
    return chances


def _valued(cell: Cell, risk: float, chance: _Chance, best: _Chance) -> ValuedMove:
    cost, cost_error = None, None
    if chance.value is not None and best.value is not None:
        cost = best.value - chance.value
        if chance is best:
            cost_error = 0.0
        elif chance.error is None or best.error is None:
            cost = round(cost, 2)
        else:  # if either is exact, the other's error is all that there is
            cost_error = chance.gap_error if chance.error and best.error else chance.error + best.error
    return ValuedMove(cell, risk, chance.value, chance.error == 0, chance.error, cost, cost_error)


def read_moves(move: object, view: NDArray[np.int8], mines: int | None) -> tuple[Cell, ...]:
    """Read the hidden cells that a user names: one, or a list of them."""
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
    """Yield the lines of a table of the moves.

    Yield nothing if every move is safe, none was asked about and none was measured by rollouts.
    """
    if not (asked or any(move.risk or move.win_chance_se for move in moves)):
        return
    yield f"{'Move':<9} {'Mine chance':>12} {'Chance of winning':>18} {'Cost, points':>13}"
    for move in moves:
        cost = "" if move is moves[0] else move.cost_text
        line = f"{cell_name(move.cell):<9} {percent(move.risk):>12} {move.win_chance_text:>18} {cost:>13}"
        yield (line + "  yours" * (move.cell in asked)).rstrip()
    if any(move.win_chance_se for move in moves):
        yield "Measured by playing each move out on the same layouts; ± is one standard error."
    if any(move.cost_text.removeprefix("about ").startswith("-") for move in moves):
        yield "The best move was chosen before these were valued, so a close rival can come out ahead."
