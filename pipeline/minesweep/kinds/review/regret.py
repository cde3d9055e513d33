"""Adding up the costs of guesses, and picking the guesses that are worth showing."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt

import pyarrow as pa

from minesweep.base.statistics import Z95, mean_se
from minesweep.model.table import Row
from minesweep.model.tally import Tally

MOST_COSTLIEST = 10  # of one review
NO_GUESSES: Mapping[str, int] = dict.fromkeys(("guesses", "unpriced", "cost", "cost_squared", "noise"), 0)

_STEPS = 1 << 40  # costs are summed as integer multiples of 1 / _STEPS, so order does not matter
_USUAL_COST = 0.5  # of a blunder, such as an error


def add_by(tally: Tally, rows: pa.Table, groups: Sequence[str]) -> None:
    """Add the guesses in `rows` to the running sums in `tally`, row i under the key `groups[i]`.

    `rows` must hold whole games, because each game's total cost is squared for the variance.
    """
    by_game: defaultdict[tuple[int, str], int] = defaultdict(int)
    for group, row in zip(groups, rows.select(["trial", "cost", "cost_se"]).to_pylist(), strict=True):
        counts = tally.setdefault(group, dict(NO_GUESSES))
        counts["guesses"] += 1
        counts["unpriced"] += row["cost"] is None
        counts["noise"] += round((row["cost_se"] or 0) * _STEPS) ** 2
        by_game[row["trial"], group] += round((row["cost"] or 0) * _STEPS)
    for (_, group), cost in by_game.items():
        tally[group]["cost"] += cost
        tally[group]["cost_squared"] += cost * cost


def regret(counts: Mapping[str, int], games: int, exhaustive: bool) -> Row:
    """Estimate the regret (the mean total cost of a game's guesses), with its error and 95% interval.

    If every layout was played (`exhaustive`), the only error is the noise of the rollouts.
    """
    mean = counts["cost"] / (games * _STEPS)
    error = (
        sqrt(counts["noise"]) / games
        if exhaustive
        else mean_se(counts["cost"], counts["cost_squared"], games)
    )
    if error is None:
        return {"regret": mean}
    # As in Wilson's interval, a sample leaves 3.84 games of doubt about blunders that it has not met.
    reach = max(Z95 * error / _STEPS, 0.0 if exhaustive else Z95**2 * _USUAL_COST / games)
    low, high = max(mean - reach, -1.0), min(mean + reach, 1.0)
    return {"regret": mean, "regret_se": error / _STEPS, "regret_low": low, "regret_high": high}


class Costliest:
    """The worst guesses of one review, and an example of each kind of mistake.

    A guess is picked by its first measurement and shown with its second, which the picking cannot inflate.
    If no guess of a kind was costly enough to be measured again, the first of that kind is its example.
    """

    def __init__(self) -> None:
        self._worst: list[Row] = []
        self._examples: dict[str, Row] = {}

    def add(self, rows: pa.Table) -> None:
        priced = rows.filter(rows["cost"].is_valid()).to_pylist()
        measured_again = [row for row in priced if row["fresh_cost"] is not None]
        self._worst = heapq.nlargest(MOST_COSTLIEST, self._worst + measured_again, _clear_cost)
        for row in (row for row in priced if row["mistake"]):
            self._examples[row["mistake"]] = max(
                self._examples.get(row["mistake"], row), row, key=_clear_cost
            )

    def rows(self) -> list[Row]:
        picked = self._worst + [row for row in self._examples.values() if row not in self._worst]
        shown = [
            row
            if row["fresh_cost"] is None
            else row | {"cost": row["fresh_cost"], "cost_se": row["fresh_cost_se"]}
            for row in picked
        ]
        return sorted(shown, key=lambda row: -row["cost"])


def _clear_cost(row: Row) -> float:
    return 0.0 if row["fresh_cost"] is None else float(row["cost"])
