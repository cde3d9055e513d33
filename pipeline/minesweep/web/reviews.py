"""The requests of the Review screen.

The page first asks for a game's moves, and then for each guess's price: the chance of winning it gave up.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from more_itertools import consume
from pydantic import Field, field_validator

from minesweep.analysis.examples import missed_proof
from minesweep.analysis.mistakes import LESSONS
from minesweep.analysis.pricing import chance_at_the_start, critique_of, reference_named
from minesweep.analysis.review import ROLLOUTS, guess_row, price_with_chances
from minesweep.base.errors import InputError
from minesweep.boards.text import layout_rows, view_rows
from minesweep.kinds.review.kind import Review
from minesweep.model.point import GAMES_ID, Point
from minesweep.play.replay_file import parse_replay
from minesweep.runs.review_digest import digests
from minesweep.runs.store import Store
from minesweep.web.bodies import Body, LayoutRows
from minesweep_engine.game.record import Action, Record
from minesweep_engine.game.rules import Cell

if TYPE_CHECKING:
    from minesweep_engine.play.walk import WalkedAction

_FEWEST_ROLLOUTS = 16
_ROLLOUT_CELLS = 500_000  # a larger board gets fewer rollouts, so that a price takes about as long


class ActionBody(Body):
    cells: list[Cell] = Field(min_length=1, max_length=8)
    flag: bool = False
    seconds: float | None = Field(default=None, allow_inf_nan=False)


class PlayedBody(Body):
    layout: LayoutRows
    actions: list[ActionBody]
    relocated: bool = False
    error: str | None = None
    against: str = "fast"

    @field_validator("actions")
    @classmethod
    def _open_a_cell(cls, actions: list[ActionBody]) -> list[ActionBody]:
        if all(action.flag for action in actions):
            raise ValueError("none of them opens a cell")
        return actions

    @property
    def record(self) -> Record:
        layout = np.array([[cell == "*" for cell in row] for row in self.layout])
        return Record(layout, [Action(**dict(each)) for each in self.actions], self.relocated, self.error)

    @property
    def rollouts(self) -> int:
        cells = len(self.layout) * len(self.layout[0])
        return int(np.clip(_ROLLOUT_CELLS // cells, _FEWEST_ROLLOUTS, ROLLOUTS))


class OneGuess(PlayedBody):
    move: int


class ReplayFile(Body):
    name: str
    data: bytes


def as_played(record: Record) -> dict[str, Any]:
    actions = [action._asdict() for action in record.actions]
    return record._asdict() | {"layout": layout_rows(record.layout), "actions": actions}


def read_file(file: ReplayFile) -> dict[str, Any]:
    game = parse_replay(file.name, file.data)
    played = as_played(game.record)
    return {"title": file.name, "played": played, "moves": _moves(game.record, "fast") | game.facts}


def moves(played: PlayedBody) -> dict[str, Any]:
    return _moves(played.record, played.against)


def _moves(record: Record, against: str) -> dict[str, Any]:
    """Return the data that the page needs to replay a game, apart from the costs of the guesses.

    `opened_by` has the index of the action that opened each cell, which gives the view before any action.
    """
    from minesweep_engine.inference.assessment import assess
    from minesweep_engine.play.walk import Walk

    reference = reference_named(against)
    mines, opened_by = int(record.layout.sum()), np.full(record.layout.shape, len(record.actions))
    guesses = []
    for index, turn in enumerate(_walked(record)):
        opened_by[turn.before != turn.after] = index
        if turn.guess:
            critique, odds = critique_of(turn.guess, mines, reference), assess(turn.before, mines).probability
            proof = [step.to_dict() for step in missed_proof(critique.mistake, turn.before, mines)]
            shown = {"probability": np.ma.masked_invalid(odds).tolist(), "proof": proof or None}
            guesses.append(guess_row(critique, None) | shown | {"action": index})
    return {
        "last_view": view_rows(turn.after),
        "opened_by": opened_by.tolist(),
        "mines": mines,
        "won": record.is_won(turn.after),
        "three_bv": Walk(record.layout).three_bv,
        "seconds": record.actions[-1].seconds,
        "guesses": guesses,
        "lessons": {mistake: lesson._asdict() for mistake, lesson in LESSONS.items()},
    }


def start_chance(played: PlayedBody) -> float | None:
    record = played.record
    consume(_walked(record))  # to refuse an impossible game
    return chance_at_the_start(record, reference_named(played.against), played.rollouts)


def priced(asked: OneGuess) -> dict[str, Any]:
    record, reference = asked.record, reference_named(asked.against)
    guess = next((at.guess for at in _walked(record) if at.guess and at.guess.move == asked.move), None)
    if guess is None:
        raise InputError(f"move {asked.move} is no guess.")
    critique = critique_of(guess, int(record.layout.sum()), reference)
    return guess_row(critique, price_with_chances(record, critique, reference, asked.rollouts))


def of_point(store: Store, games: Point) -> list[dict[str, Any]]:
    """List the stored reviews of the games played at one sweep point, ready to send as JSON."""
    reviews = digests(
        store, [at.id for at, _ in store.results(Review.name) if at.columns[GAMES_ID] == games.id]
    )
    for example in (kind["example"] for review in reviews for kind in review["mistakes"] if kind["example"]):
        example["proof"] = [step.to_dict() for step in example["proof"]] or None
    return reviews


def _walked(record: Record) -> "Iterator[WalkedAction]":
    from minesweep_engine.play.walk import ImpossibleActionError, walk

    try:
        yield from walk(record)
    except ImpossibleActionError as error:
        raise InputError(f"this game cannot have been played: {error}.") from None
