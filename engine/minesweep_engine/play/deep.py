"""How `deep` guesses: as `best@2` does, except that rollouts choose between its close moves.

The gap between two moves has two estimates: the look-ahead's, whose error is known, and that of paired
rollouts. Their mean, weighted by precision, is what `deep` believes. The moves are played out in rounds.
After each, a rival is dropped if more rollouts would not be worth their work: that is, if their expected gain
in chance of winning (their knowledge gradient) is below a fixed price. So moves that are plainly worse, or
as good as equal, cost little, and the work goes to the few that are in doubt.

Only sums, products and square roots are used, which round alike on every machine.
"""

from collections.abc import Callable
from functools import cached_property, partial
from math import fsum, sqrt
from typing import NamedTuple

from minesweep_engine.play.paired_games import PairedGames, take_position
from minesweep_engine.solvers.appraisal import EFFORT
from minesweep_engine.solvers.planner import Planner, estimate_click, plan
from minesweep_engine.solvers.registry import Solver

# the random stream of layouts. Chances are measured on another, since the rollouts that picked a move
# overrate it
_CHOOSING = 0
_MOST_RIVALS = 4
# The look-ahead's error in the gap between two moves, as rollouts of 450 expert positions showed it. It is
# larger near the end of a game, when fewer than `_NEAR_THE_END` cells are unknown.
_ERROR, _ERROR_NEAR_THE_END, _NEAR_THE_END = 0.008, 0.015, 70
_WINDOW = 2.5  # a rival's estimate is within so many such errors of the leader's
_MOST_UNKNOWN = 440  # cells. With more, as at the start of an expert game, rollouts are slow and gain little
_FIRST_ROUND, _LARGEST_ROUND = 16, 256  # layouts
# Until there are enough rollouts to show it, a difference of two scores is taken to vary this much.
_USUAL_VARIANCE, _USUAL_WEIGHT = 0.16 * 0.16, 8
# The gain that a unit of work must promise, times `rollouts`. A tenth of this price doubles the time.
_PRICE = 3e-7


def guesser_for(planner: Planner, solver: Solver) -> Callable[[], int]:
    """Make a function that returns the solver's guess for the planner's current position."""
    rollouts = solver.params.get("rollouts")
    return _Deep(planner, rollouts).next_guess if rollouts else partial(plan, planner)


class _Move(NamedTuple):
    cell: int
    estimate: float  # by the look-ahead
    scores: list[float]  # one for each layout, each off by an amount that all the moves share


class _Belief(NamedTuple):
    """An estimate of how far one move leads another in chance of winning, with its variance."""

    lead: float
    variance: float
    noise: float  # the variance of one more pair of rollouts


class _Deep:
    def __init__(self, planner: Planner, rollouts: int) -> None:
        self._planner, self._rollouts = planner, rollouts

    @cached_property
    def _games(self) -> PairedGames:
        return PairedGames(self._planner.count)

    def next_guess(self) -> int:
        planner = self._planner
        planner.lookahead.lists.top = 0  # it stays so unless the look-ahead has to choose
        cell = plan(planner)
        unknown_cells = planner.count.position.unknown_cells
        if planner.lookahead.lists.top < 2 or unknown_cells > _MOST_UNKNOWN:
            return cell
        error = _ERROR_NEAR_THE_END if unknown_cells < _NEAR_THE_END else _ERROR
        moves = self._close_moves(cell, _WINDOW * error)
        return self._race(moves, error) if len(moves) > 1 else cell

    def _close_moves(self, planned: int, window: float) -> list[_Move]:
        """List the planned move, and then the look-ahead's other candidates that come close to it."""
        planner, lists = self._planner, self._planner.lookahead.lists
        estimates = {
            cell: estimate_click(planner, *planner.count.position.coordinates(cell), EFFORT)
            for cell in lists.cells[: lists.top].tolist()
        }
        best = max(estimates.values())  # the plan searched further, so its move is taken to be the best
        rivals = [cell for cell in estimates if cell != planned and estimates[cell] > best - window]
        rivals.sort(key=lambda cell: -estimates[cell])
        return [
            _Move(planned, best, []),
            *(_Move(cell, estimates[cell], []) for cell in rivals[:_MOST_RIVALS]),
        ]

    def _race(self, moves: list[_Move], error: float) -> int:
        """Play the moves out in rounds, dropping the leader's rivals, and return the winner's cell."""
        games, played = self._games, 0
        take_position(games, _CHOOSING)
        while len(moves) > 1:
            layouts = min(max(played, _FIRST_ROUND), _LARGEST_ROUND, self._rollouts - played)
            work_before, played = games.work, played + layouts
            scores = games.play({move.cell: move.estimate for move in moves}, layouts, to_the_end=False)
            for move, column in zip(moves, scores.T.tolist(), strict=True):
                move.scores.extend(column)
            price = _PRICE / self._rollouts * (games.work - work_before) / layouts / (len(moves) - 1)
            leader = moves[0]
            for move in moves[1:]:
                leader = move if _belief(move, leader, error).lead > 0 else leader
            left = self._rollouts - played
            rivals = (move for move in moves if move is not leader)
            moves = [leader, *(m for m in rivals if _is_worth_more(_belief(leader, m, error), left, price))]
        return moves[0].cell


def _belief(move: _Move, other: _Move, error: float) -> _Belief:
    leads = [ours - theirs for ours, theirs in zip(move.scores, other.scores, strict=True)]
    mean = fsum(leads) / len(leads)
    squares = fsum([(lead - mean) * (lead - mean) for lead in leads])
    noise = (squares + _USUAL_WEIGHT * _USUAL_VARIANCE) / (len(leads) - 1 + _USUAL_WEIGHT)
    of_estimate, of_rollouts = 1 / (error * error), len(leads) / noise  # their precisions
    variance = 1 / (of_estimate + of_rollouts)
    return _Belief(
        (of_estimate * (move.estimate - other.estimate) + of_rollouts * mean) * variance, variance, noise
    )


def _is_worth_more(belief: _Belief, most: int, price: float) -> bool:
    """Tell whether playing up to `most` more layouts is expected to gain more than `price` per layout."""
    layouts = most
    while layouts >= _FIRST_ROUND:
        shift = belief.variance / sqrt(
            belief.variance + belief.noise / layouts
        )  # the standard deviation of the change that those layouts would make to the lead
        if shift * _expected_excess(abs(belief.lead) / shift) > price * layouts:
            return True
        layouts //= 2
    return False


def _expected_excess(threshold: float) -> float:
    """Approximate the mean of max(Z - threshold, 0) for a standard normal Z, to 0.004."""
    reach = max(1 - threshold / 3.75, 0.0)
    return 0.4 * reach * reach * reach * reach * reach
