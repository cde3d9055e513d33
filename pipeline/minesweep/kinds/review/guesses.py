"""The rows of `guess_costs`: each guess of a stored game that differs from the reference's move."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import pyarrow as pa

from minesweep.analysis.mistakes import mistake_of
from minesweep.analysis.pricing import critiques_in, price
from minesweep.boards.text import view_rows
from minesweep.kinds.games.clicks import played_record
from minesweep.model.point import Point
from minesweep.model.table import Row
from minesweep_engine.solvers.registry import Solver

if TYPE_CHECKING:
    from minesweep_engine.play.walk import Guess

# A guess that clearly costs more than this is measured again, as it may be listed among the costliest.
_WORTH_SHOWING = 0.01


def reference_of(review: Point) -> Solver:
    return Solver(review.columns["against"], version=review.columns["against_version"])


def priced_rows(review: Point, trial: int) -> Iterator[Row]:
    deal, rollouts = review.deal, review.columns["rollouts"]
    record, reference = played_record(review.ready_player, deal, trial), reference_of(review)
    stream = (
        f"{deal.board.rows} {deal.board.cols} {deal.board.mines} {deal.convention} {deal.click} {deal.seed} "
        f"{trial}"
    )
    for critique in (critique for critique in critiques_in(record, reference) if critique.mistake):
        guess = critique.guess
        row = critique._asdict() | {"trial": trial, "move": guess.move, "view": _view_text(guess)}
        row |= {"cell": guess.cell, "risk": guess.cell and guess.risk}
        if first := price(record, critique, reference, rollouts, stream):
            row |= {"cost": first.cost, "cost_se": first.cost_se}
            if first.cost > max(_WORTH_SHOWING, 2 * first.cost_se):
                again = (
                    first if first.exact else price(record, critique, reference, rollouts, f"{stream} again")
                )
                assert again
                row |= {"fresh_cost": again.cost, "fresh_cost_se": again.cost_se}
        yield row


def with_mistakes(review: Point, rows: pa.Table) -> pa.Table:
    """Return `rows` with `mistake` and `view` filled in, by replaying their games without rollouts."""
    from minesweep_engine.play.walk import walk

    filled, deal = [], review.deal
    for trial, own in groupby(rows.to_pylist(), lambda row: row["trial"]):
        turns = walk(played_record(review.ready_player, deal, trial))
        guesses = {turn.guess.move: turn.guess for turn in turns if turn.guess}
        for row in own:
            if guess := guesses.get(row["move"]):  # else the row is damaged, which `verify` will say
                preferred = row["reference_cell"] and tuple(row["reference_cell"])
                row["mistake"] = mistake_of(guess, deal.board.mines, preferred, row["reference_risk"])
                row["view"] = _view_text(guess)
            filled.append(row)
    return pa.Table.from_pylist(filled, rows.schema)


def _view_text(guess: "Guess") -> str:
    return "\n".join(view_rows(guess.view))
