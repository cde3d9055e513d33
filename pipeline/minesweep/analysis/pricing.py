"""The guesses of a played game, and the price of each: the chance of winning that it gave up.

A guess is compared with the move of a reference solver, which finishes the game after either move. By the
performance difference lemma (Kakade and Langford, 2002), the expected sum of a game's costs is the
reference's win rate minus the player's. A click that is proven safe costs nothing, and an error costs the
whole chance of winning.
"""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from minesweep.analysis.mistakes import Mistake, mistake_of
from minesweep.base.errors import InputError
from minesweep.players.player import find_player, unversioned
from minesweep_engine.game.record import Action, Record
from minesweep_engine.game.rules import HIDDEN, Cell, Logic
from minesweep_engine.solvers.registry import Solver

if TYPE_CHECKING:
    from minesweep_engine.play.walk import Guess

MOST_ROLLOUTS = 100_000
REFERENCES = ("safest", "fast", "best")

# Each stage lasts until this share of the safe cells is open.
STAGES = {"opening": 0.05, "early": 0.5, "late": 0.9, "endgame": float("inf")}


class Critique(NamedTuple):
    """A guess, set beside the move that the reference solver makes in the same view."""

    guess: "Guess"
    stage: str
    reference_cell: Cell | None  # None if an error came after the board was cleared
    reference_risk: float | None
    mistake: Mistake | None  # None if the guess is the reference's own move


class Price(NamedTuple):
    cost: float
    cost_se: float
    exact: bool  # every layout that fits was played
    reference_chance: float | None  # of winning after the reference's move; None unless it was asked for

    @property
    def chances(self) -> tuple[float, float]:
        """Return the chances of winning after the guess and after the reference's move, clipped to 0..1."""
        assert self.reference_chance is not None
        played, preferred = np.clip([self.reference_chance - self.cost, self.reference_chance], 0, 1).tolist()
        return played, preferred


def reference_named(typed: str) -> Solver:
    """Find the built-in solver that a name such as `best` or `best@2` means."""
    if unversioned(str(typed)) not in REFERENCES:
        raise InputError(f"against={typed!r}: the reference must be one of {', '.join(REFERENCES)}.")
    columns = find_player(typed, Logic.EXACT, {}, 0).columns
    return Solver(columns["solver"], version=columns["solver_version"])


def critiques_in(record: Record, reference: Solver) -> Iterator[Critique]:
    from minesweep_engine.play.walk import walk

    mines = int(record.layout.sum())
    return (critique_of(turn.guess, mines, reference) for turn in walk(record) if turn.guess)


def critique_of(guess: "Guess", mines: int, reference: Solver) -> Critique:
    from minesweep_engine.inference.assessment import assess
    from minesweep_engine.play.choice import choose

    view = guess.view
    share_open = (view != HIDDEN).sum() / (view.size - mines)
    stage = next(stage for stage, until in STAGES.items() if share_open < until)
    if share_open == 1:
        return Critique(guess, stage, None, None, Mistake.ERROR)
    cell = choose(view, mines, reference).cell
    risk = float(assess(view, mines).probability[cell])
    return Critique(guess, stage, cell, risk, mistake_of(guess, mines, cell, risk))


def chance_at_the_start(record: Record, reference: Solver, rollouts: int) -> float | None:
    """Estimate the reference solver's chance of winning after the game's first click.

    Return None if the position is too complex to sample layouts from.
    """
    # The chance of winning equals the cost of giving up right after the first click.
    given_up = record._replace(actions=[Action([record.first_click])], error="gave up")
    for critique in critiques_in(given_up, reference):
        priced = price(record, critique, reference, rollouts, "start", with_chances=True)
        return priced and priced.chances[1]
    return 0.0  # the first click hit a mine


def price(
    record: Record,
    critique: Critique,
    reference: Solver,
    rollouts: int,
    stream: str,
    with_chances: bool = False,
) -> Price | None:
    """Measure the chance of winning that a guess gave up, compared with the reference solver's move.

    Return None if the position is too complex to sample layouts from. `stream` seeds the sampling, so prices
    that will be averaged must each use a different one.
    """
    from minesweep_engine.play.rollouts import Situation, compare_moves

    guess = critique.guess
    if critique.reference_cell is None:
        return Price(1.0, 0.0, True, 1.0)
    if not guess.exact:
        return None
    mines = int(record.layout.sum())
    situation = Situation(guess.view, mines, record.first_click if record.relocated else None)
    seed = int.from_bytes(hashlib.sha256(f"{stream} {guess.move}".encode()).digest()[:8], signed=True)
    cost, chance, exact = compare_moves(
        situation, guess.cells, critique.reference_cell, reference, rollouts, seed, with_chances
    )
    return Price(cost.value, cost.error, exact, chance and chance.value)
