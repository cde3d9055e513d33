"""`minesweep.review`: the guesses of one game, and how much chance of winning each gave up."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minesweep.analysis.pricing import MOST_ROLLOUTS, Critique, Price, critiques_in, price, reference_named
from minesweep.base.errors import InputError
from minesweep.play.game import Game, record_of
from minesweep.play.replay_file import read_replay
from minesweep_engine.game.record import Record
from minesweep_engine.solvers.registry import Solver

if TYPE_CHECKING:
    import pandas as pd

ROLLOUTS = 512  # a cost early in an expert game is then known to about a point

_COLUMNS = (
    *("move", "stage", "cell", "needed", "risk", "lowest_risk", "reference_cell", "reference_risk"),
    *("cost", "cost_se", "win_chance", "reference_win_chance", "exact", "mistake", "cells", "hit", "seconds"),
)
_NUMBERS = ("cost", "cost_se", "win_chance", "reference_win_chance", "seconds")


def review(
    game: Game | str | os.PathLike[str], against: str = "fast", rollouts: int = ROLLOUTS
) -> "pd.DataFrame":
    """List the guesses of a played `Game`, or of the replay file at a path, one row each.

    `cost` is the chance of winning that a guess gave up beside the move of `against`, a built-in solver that
    plays on after either. It is measured on `rollouts` layouts that fit the view, and is NaN where the
    position is too wide to draw them. For a replay file, `attrs` has the board's size, `three_bv`, `seconds`,
    `three_bv_per_second` and `won`.

    >>> game = Game("*...", click=(0, 1))
    >>> game.open(0, 0)
    0
    >>> review(game)[["move", "needed", "risk", "cost"]]
       move  needed  risk  cost
    0     1   False   0.5   0.5
    """
    import pandas as pd

    is_file = isinstance(game, str | os.PathLike) and not Path(game).is_dir()
    if not (is_file or isinstance(game, Game)):
        raise InputError(
            "review takes a Game that has been played, or the path of a replay file. "
            "For stored games, use the command: minesweep review RUN"
        )
    if type(rollouts) is not int or not 2 <= rollouts <= MOST_ROLLOUTS:
        raise InputError(f"rollouts={rollouts!r}: give a whole number from 2 to {MOST_ROLLOUTS:,}.")
    if isinstance(game, Game):
        record, facts = record_of(game), {}
    else:
        recorded = read_replay(Path(game))
        record, facts = recorded.record, recorded.facts
    rows = [guess_row(*each) for each in priced_guesses(record, against, rollouts)]
    frame = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(dict.fromkeys(_NUMBERS, float))
    frame.attrs.update(facts)
    return frame


def priced_guesses(record: Record, against: str, rollouts: int) -> Iterator[tuple[Critique, Price | None]]:
    reference = reference_named(against)
    for critique in critiques_in(record, reference):
        yield critique, price_with_chances(record, critique, reference, rollouts)


def price_with_chances(record: Record, critique: Critique, reference: Solver, rollouts: int) -> Price | None:
    """Measure a guess's cost, and the chances of winning after the guess and after the reference's move.

    The rollouts are seeded by the game's layout, so the errors of different games are independent.
    """
    stream = hashlib.sha256(record.layout.tobytes()).hexdigest()
    return price(record, critique, reference, rollouts, stream, with_chances=True)


def guess_row(critique: Critique, priced: Price | None) -> dict[str, Any]:
    """Build the row of `review` for one guess. If `priced` is None, so are the cost and win chances."""
    guess = critique.guess
    row = guess._asdict() | critique._asdict()
    row |= {"needed": guess.needed, "risk": guess.cell and guess.risk, "exact": bool(priced and priced.exact)}
    row["mistake"] = critique.mistake and critique.mistake.value
    if priced:
        row |= {"cost": priced.cost, "cost_se": priced.cost_se}
        row["win_chance"], row["reference_win_chance"] = priced.chances
    return {name: row.get(name) for name in _COLUMNS}
