"""`review`: one game's guesses, each with its price."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from minesweep.analysis.pricing import MOST_ROLLOUTS, Price, Verdict, price, reference_named, verdicts_in
from minesweep.base.errors import InputError
from minesweep.play.game import Game, record_of
from minesweep_engine.game.record import Record

if TYPE_CHECKING:
    import pandas as pd

ROLLOUTS = 512  # a cost early in an expert game is then known to about a point
ONE_GAME = "one game"  # the random stream of one game's prices, apart from those of a run's review

_COLUMNS = (
    *("move", "stage", "cell", "needed", "risk", "lowest_risk", "reference_cell", "reference_risk"),
    *("cost", "cost_se", "win_chance", "reference_win_chance", "exact", "mistake", "cells", "hit", "seconds"),
)
_NUMBERS = ("cost", "cost_se", "win_chance", "reference_win_chance", "seconds")


def review(game: Game, against: str = "fast", rollouts: int = ROLLOUTS) -> "pd.DataFrame":
    """List the guesses of a game that was played by hand or by a solver, one row each.

    `cost` is the chance of winning that a guess gave up beside the move of `against`, a built-in solver that
    plays on after either. It is measured on `rollouts` layouts that fit the view, and is NaN where the
    position is too wide to draw them.

    >>> game = Game("*...", click=(0, 1))
    >>> game.open(0, 0)
    0
    >>> review(game)[["move", "needed", "risk", "cost"]]
       move  needed  risk  cost
    0     1   False   0.5   0.5
    """
    import pandas as pd

    if not isinstance(game, Game):
        raise InputError(
            f"review takes a Game that has been played, not a {type(game).__name__}. "
            "For stored games, use the command: minesweep review RUN"
        )
    if type(rollouts) is not int or not 2 <= rollouts <= MOST_ROLLOUTS:
        raise InputError(f"rollouts={rollouts!r}: give a whole number from 2 to {MOST_ROLLOUTS:,}.")
    rows = [guess_row(*each) for each in priced_guesses(record_of(game), against, rollouts)]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(dict.fromkeys(_NUMBERS, float))


def priced_guesses(record: Record, against: str, rollouts: int) -> Iterator[tuple[Verdict, Price | None]]:
    reference = reference_named(against)
    for verdict in verdicts_in(record, reference):
        yield verdict, price(record, verdict, reference, rollouts, ONE_GAME, with_chances=True)


def guess_row(verdict: Verdict, priced: Price | None) -> dict[str, Any]:
    """Make a guess's row of `review`. Without a price, its cost and chances of winning are None."""
    guess = verdict.guess
    row = guess._asdict() | verdict._asdict()
    row |= {"needed": guess.needed, "risk": guess.cell and guess.risk, "exact": bool(priced and priced.exact)}
    row["mistake"] = verdict.mistake and verdict.mistake.value
    if priced:
        row |= {"cost": priced.cost, "cost_se": priced.cost_se}
        row["win_chance"], row["reference_win_chance"] = priced.chances
    return {name: row.get(name) for name in _COLUMNS}
