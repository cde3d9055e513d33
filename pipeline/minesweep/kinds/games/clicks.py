"""Replaying the stored clicks of a user's solver on the same boards, without the user's code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self

import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import consecutive_groups

from minesweep.base.errors import DamageError
from minesweep.kinds.games.kind import Games
from minesweep.model.point import Point
from minesweep.model.topic import Stored
from minesweep.players.player import Player
from minesweep_engine.game.record import Action, Move, Record
from minesweep_engine.game.rules import Convention, Deal

if TYPE_CHECKING:
    from minesweep.players.own.judge import Judge


class Remade(NamedTuple):
    rows: pa.Table  # of `Games.trial_schema`, computed again. What clicks cannot tell is copied
    games: "list[Judge]"  # one for each row, as it ended
    impossible: dict[int, str]  # by trial: why no game can have gone as its row says


@dataclass(frozen=True)
class Recorded:
    """Stands in for a user's solver, in the games that are stored with their clicks."""

    point: Point
    rows: pa.Table = field(compare=False)
    engine_parts = ("positions", "batch", "assist", "luck")
    batch = 1

    @classmethod
    def of(cls, point: Point, stored: Stored, stop: int, start: int = 0) -> Self:
        pieces = [Games().trial_schema.empty_table()]
        for shard, rows in stored.shards_with_rows(Games.name, point.id):
            if shard.start >= stop:
                break
            if rows and shard.stop > start:
                pieces.append(rows.filter(rows["clicks"].is_valid()))
        return cls(point, pa.concat_tables(pieces)).between(start, stop)

    @property
    def columns(self) -> Mapping[str, str]:
        return self.point.columns

    def between(self, start: int, stop: int) -> Self:
        return type(self)(
            self.point, self.rows.filter((pc.field("trial") >= start) & (pc.field("trial") < stop))
        )

    def play(self, deal: Deal, start: int, stop: int) -> NoReturn:
        raise TypeError("stored clicks can only be traced")

    def trace(self, deal: Deal, trial: int) -> tuple[list[Move], str | None]:
        remade = make_clicks(self.point, self.between(trial, trial + 1).rows, moves=True)
        if remade.impossible or not remade.games:
            why = remade.impossible.get(trial, "it has no clicks")
            raise DamageError(f"trial {trial} of {self.point} is damaged: {why}.")
        return remade.games[0].moves, remade.games[0].error


def record_of_moves(deal: Deal, trial: int, moves: list[Move], error: str | None) -> Record:
    """Make the record of a trial from what `Player.trace` gives."""
    from minesweep_engine.game.dealing import layout

    actions = [Action([move.cell]) for move in moves]
    return Record(layout(deal, trial), actions, deal.convention == Convention.RELOCATE, error)


def played_record(player: Player, deal: Deal, trial: int) -> Record:
    return record_of_moves(deal, trial, *player.trace(deal, trial))


def make_clicks(point: Point, rows: pa.Table, moves: bool = False) -> Remade:
    """Replay the stored clicks in `rows`, and return the recomputed rows and any impossible trials.

    Every row must belong to `point` and have `clicks`. With `moves`, each returned game lists every click,
    including the first and those that the engine made.
    """
    from minesweep.players.own.judge import Judge, ScoreSheet, assistant_for, first_move  # these load Numba
    from minesweep_engine.game.dealing import layouts

    kind, deal, games, impossible = Games(), point.deal, [], {}
    assistant = assistant_for(deal.board, guesses_only=True)
    tables = [kind.trial_schema.empty_table()]
    stored = rows.select(["trial", "clicks", "guesses_only", "error"]).to_pylist()
    for group in map(list, consecutive_groups(stored, ordering=lambda row: row["trial"])):
        start, stop = group[0]["trial"], group[-1]["trial"] + 1
        sheet = ScoreSheet(deal, start, stop)
        for row, layout in zip(group, layouts(deal, start, stop), strict=True):
            helper = assistant if row["guesses_only"] else None
            games.append(Judge(layout, [deal.click], helper, [first_move(deal)] if moves else None))
            if why := _follow(games[-1], row):
                impossible[row["trial"]] = why
            sheet.enter(row["trial"], games[-1])
        tables.append(kind.rows_of(start, sheet.games(), sheet.own))
    remade = pa.concat_tables(tables)
    for name in ("prompt_tokens", "completion_tokens"):
        remade = remade.set_column(remade.column_names.index(name), name, rows[name])
    return Remade(remade, games, impossible)


def _follow(judge: "Judge", row: dict[str, Any]) -> str | None:
    """Replay a row's clicks on `judge`. Return why they are impossible, or None if they are valid."""
    from minesweep.players.own.judge import IllegalMoveError

    if None in row["clicks"]:
        return "one of its clicks is null"
    try:
        judge.repeat(row["clicks"])
    except IllegalMoveError as error:
        return f"its clicks hold an {error}"
    finished, judge.error = judge.over, row["error"]
    if finished and row["error"] is not None:
        return "it has an error, though its clicks finish the game"
    return None if judge.over else "its clicks stop before the end of the game, and it has no error"
