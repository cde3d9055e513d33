"""Replaying a stored game move by move, and estimating how much win probability each guess cost."""

from typing import NamedTuple

import pyarrow.compute as pc
from more_itertools import last

from minesweep.analysis.pricing import Critique, Price
from minesweep.analysis.review import priced_guesses
from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.kinds.games.clicks import record_of_moves
from minesweep.model.point import Point
from minesweep.players.player import Player
from minesweep.runs.store import Store
from minesweep_engine.game.record import Move, Record
from minesweep_engine.inference.assessment import View
from minesweep_engine.play.walk import walk

ROLLOUTS = 256


class Outcome(NamedTuple):
    won: bool
    guesses: int | None = None  # None where the run kept no per-game rows
    error: str | None = None

    def __str__(self) -> str:
        guesses = "" if self.guesses is None else f" with {plural(self.guesses, 'guess')}"
        if self.error:
            return f"ended by an error{guesses} made: {self.error}"
        return f"{'won' if self.won else 'lost'}{guesses}"

    def fits(self, again: "Outcome") -> bool:
        """Tell whether the replay's outcome `again` matches this stored one.

        Any two errors match, since a dataset does not keep an error's message.
        """
        if self.guesses is None:
            return self.won == again.won
        return self[:2] == again[:2] and bool(self.error) == bool(again.error)


class Replay(NamedTuple):
    point: Point
    trial: int
    record: Record
    moves: list[Move]  # one for each action. A guess here is one by the solver's own logic
    last_view: View
    outcome: Outcome
    against: str
    prices: dict[int, tuple[Critique, Price | None]]  # by move, for each guess that exact logic leaves


def stored_outcome(store: Store, point: Point, trial: int) -> Outcome:
    for shard, rows in store.shards_with_rows("games", point.id):
        if not shard.start <= trial < shard.stop:
            continue
        if rows:
            return Outcome(**rows.filter(pc.field("trial") == trial).select(Outcome._fields).to_pylist()[0])
        if shard.won is None:
            raise InputError(
                f"--trial {trial} of {point} is stored only within a total, so a replay could not be "
                "checked. Use the run folder that the dataset was published from."
            )
        byte, bit = divmod(trial - shard.start, 8)
        return Outcome(bool(shard.won[byte] >> bit & 1))
    raise InputError(
        f"--trial {trial} is not stored for {point}, which has {store.totals[point.id].trials:,} games, "
        "numbered from 0. Choose one of them, or run again with more trials."
    )


def play_again(point: Point, player: Player, trial: int, against: str) -> Replay:
    moves, error = player.trace(point.deal, trial)
    record = record_of_moves(point.deal, trial, moves, error)
    last_view = last(walk(record)).after
    outcome = Outcome(record.is_won(last_view), sum(move.guess for move in moves), error)
    prices = {each[0].guess.move: each for each in priced_guesses(record, against, ROLLOUTS)}
    return Replay(point, trial, record, moves, last_view, outcome, against, prices)
