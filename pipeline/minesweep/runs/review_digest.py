"""Arranging a stored review for display: the win probability lost to each kind of mistake, with examples."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow.compute as pc

from minesweep.analysis.examples import missed_proof
from minesweep.analysis.mistakes import LESSONS
from minesweep.kinds.review.tables import ALL_STAGES, COSTLIEST, MISTAKES, REGRET
from minesweep.model.table import Row, Table
from minesweep.runs.store import Store
from minesweep_engine.game.rules import HIDDEN


def digests(store: Store, review_ids: Collection[str]) -> list[dict[str, Any]]:
    """Return each review's overall row of the `regret` table, with `mistakes` and `guesses` added.

    `guesses` are the review's costliest guesses. `mistakes` are the kinds of mistake that occur, costliest
    first. Each has its lesson and an `example`: one such guess, with the `proof` that the solver missed, or
    None if no guess of that kind has a known cost.
    """
    regrets, mistakes, costliest = (_rows(store, at, review_ids) for at in (REGRET, MISTAKES, COSTLIEST))
    found = []
    for total in (row for row in regrets if row["stage"] == ALL_STAGES):
        guesses = [row for row in costliest if row["review_id"] == total["review_id"]]
        kinds = [
            row | LESSONS[row["mistake"]]._asdict() | {"example": _example(row["mistake"], guesses)}
            for row in mistakes
            if row["review_id"] == total["review_id"] and row["guesses"]
        ]
        against = f"{total['against']}@{total['against_version']}"
        found.append(total | {"against": against, "mistakes": kinds, "guesses": guesses})
    return found


def _rows(store: Store, table: Table, review_ids: Collection[str]) -> list[Row]:
    if not review_ids or table.name not in store.summary_names:
        return []
    return list(store.summary(table.name).filter(pc.field("review_id").isin(list(review_ids))).to_pylist())


def _example(mistake: str, guesses: list[Row]) -> Row | None:
    for row in (row for row in guesses if row["mistake"] == mistake):
        view = np.array([[HIDDEN if at == "H" else int(at) for at in line] for line in row["view"].split()])
        return row | {"proof": missed_proof(mistake, view, row["mines"])}
    return None
