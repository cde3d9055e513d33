"""The stored games of one sweep point, for the Runs screen. No request runs a user's solver."""

import shlex
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc
from pydantic import Field

from minesweep.base.errors import InputError
from minesweep.kinds.games.clicks import played_record
from minesweep.kinds.games.kind import Games
from minesweep.model.point import Point
from minesweep.runs.replay.game import stored_outcome
from minesweep.runs.replay.source import player_of
from minesweep.runs.store import Store
from minesweep.web.reviews import as_played, of_point
from minesweep.web.sources import RunBody

PAGE = 50  # lost games
_OF_A_GAME = ("guesses", "opened", "last_risk", "error")


class TrialBody(RunBody):
    """A request that names a sweep point of the kind `games` by its id, and one game by its trial number."""

    point: str
    trial: int = Field(0, ge=0, lt=2**63)


def lost_games(store: Store, choice: TrialBody) -> dict[str, Any]:
    """List one page of a point's lost games, starting at `choice.trial`."""
    point = _point(store, choice)
    trials = list(islice(_lost_trials(store, point, choice.trial), PAGE + 1))
    rows = {trial: {"trial": trial} | dict.fromkeys(_OF_A_GAME) for trial in trials[:PAGE]}
    for shard, stored in store.shards_with_rows(Games.name, point.id) if rows else ():
        if shard.start > trials[-1]:
            break
        if stored and shard.stop > trials[0]:
            found = stored.select(["trial", *_OF_A_GAME]).filter(pc.field("trial").isin(list(rows)))
            rows |= {row["trial"]: row for row in found.to_pylist()}
    totals = store.totals[point.id]
    return {
        "title": _title(point),
        "lost": totals.trials - totals.tally["wins"],
        "games": list(rows.values()),
        "next": trials[PAGE] if trials[PAGE:] else None,
    }


def stored_reviews(store: Store, choice: TrialBody) -> dict[str, Any]:
    point = _point(store, choice)
    solver = "" if point.has_own_solver else f"solver={point.columns['solver']}"
    command = " ".join(["minesweep review", shlex.quote(store.name), solver]).rstrip()
    return {"title": _title(point), "reviews": of_point(store, point), "command": command}


def stored_game(store: Store, choice: TrialBody) -> dict[str, Any]:
    point = _point(store, choice)
    stored_outcome(store, point, choice.trial)  # which refuses a trial that is not stored
    record = played_record(player_of(store, point, choice.trial), point.deal, choice.trial)
    return {"title": f"Trial {choice.trial} of {_title(point)}", "played": as_played(record)}


def _point(store: Store, choice: TrialBody) -> Point:
    point = next((point for point, _ in store.results(Games.name) if point.id == choice.point), None)
    if point is None:
        raise InputError(f"{store.name} has no games of that point.")
    return point


def _title(point: Point) -> str:
    columns = point.columns
    solver = columns["solver"] + f" {point.params}" * (point.has_own_solver and point.params != "{}")
    return f"{solver}, on {columns['board']}, {columns['convention']}, {columns['click']}"


def _lost_trials(store: Store, point: Point, first: int) -> Iterator[int]:
    """Yield the numbers of the games that the solver lost, from game `first` on.

    Only the stored bits for win and loss are read.
    """
    for shard in store.shards(Games.name, point.id):
        if shard.won is not None and shard.stop > first:
            trials = shard.start + np.flatnonzero(shard.wins == 0)
            yield from trials[trials >= first].tolist()
