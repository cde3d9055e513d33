"""Reviewing a game. The page asks for its moves first, and then for one price at a time."""

from typing import Any

import numpy as np
from pydantic import Field

from minesweep.analysis.pricing import chance_at_the_start, guesses_in, price, reference_named
from minesweep.analysis.review import ROLLOUTS, guess_row
from minesweep.base.errors import InputError
from minesweep.boards.text import layout_rows, view_rows
from minesweep.play.game import Game, Record
from minesweep.web.bodies import Body, LayoutRows
from minesweep_engine.game.rules import HIDDEN, Cell

_FEWEST_ROLLOUTS = 16
_ROLLOUT_CELLS = 500_000  # a larger board gets fewer rollouts, so that a price takes about as long


class PlayedBody(Body):
    layout: LayoutRows
    clicks: list[Cell] = Field(min_length=1)
    relocated: bool = False
    error: str | None = None
    against: str = "fast"

    @property
    def record(self) -> Record:
        layout = np.array([[cell == "*" for cell in row] for row in self.layout])
        return Record(layout, self.clicks, self.relocated, self.error)

    @property
    def rollouts(self) -> int:
        return int(np.clip(_ROLLOUT_CELLS // self.record.layout.size, _FEWEST_ROLLOUTS, ROLLOUTS))


class OneGuess(PlayedBody):
    move: int


def as_played(record: Record) -> dict[str, Any]:
    return record._asdict() | {"layout": layout_rows(record.layout)}


def moves(played: PlayedBody) -> dict[str, Any]:
    """`opened_by` has the move that opened each cell, which gives the view before any move."""
    record, reference = played.record, reference_named(played.against)
    game = Game(record.layout, record.clicks[0])
    opened_by = np.where(game.view == HIDDEN, len(record.clicks), 0)
    for move, cell in enumerate(record.clicks[1:], 1):
        before = game.view
        game.open(*cell)
        opened_by[game.view != before] = move
    return {
        "last_view": view_rows(game.view),
        "opened_by": opened_by.tolist(),
        "mines": game.mines,
        "won": game.won and not record.error,
        "guesses": [guess_row(guess, None) for guess in guesses_in(record, reference)],
    }


def start_chance(played: PlayedBody) -> float | None:
    return chance_at_the_start(played.record, reference_named(played.against), played.rollouts)


def priced(asked: OneGuess) -> dict[str, Any]:
    record, reference = asked.record, reference_named(asked.against)
    guess = next((guess for guess in guesses_in(record, reference) if guess.move == asked.move), None)
    if guess is None:
        raise InputError(f"move {asked.move} is no guess.")
    return guess_row(guess, price(record, guess, reference, asked.rollouts, "one game", with_chances=True))
