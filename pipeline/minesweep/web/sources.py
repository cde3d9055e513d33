"""The run or dataset that the server was started with. No request can name another, or run its solvers."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pydantic import Field

from minesweep.base.errors import InputError
from minesweep.dataset.sources import open_store
from minesweep.kinds.games.clicks import played_record
from minesweep.kinds.games.kind import Games
from minesweep.kinds.review.kind import Review, reviewed_point
from minesweep.kinds.review.tables import COSTLIEST
from minesweep.model.point import Point
from minesweep.present.results import Results
from minesweep.runs.replay.game import stored_outcome
from minesweep.runs.replay.source import player_of
from minesweep.runs.store import Store
from minesweep.runs.store.activity import Activity, is_running
from minesweep.runs.store.live import read_steadily
from minesweep.runs.store.manifest import MANIFEST
from minesweep.web.bodies import Body
from minesweep.web.reviews import as_played

Result = TypeVar("Result")
PAGE = 50  # lost games
_MOST_ROWS = 200  # of a table
_OF_A_GAME = ("guesses", "opened", "last_risk", "error")


class TrialBody(Body):
    """A point of `games`, and one of its trials."""

    point: str
    trial: int = Field(0, ge=0, lt=2**63)


def ask(source: str | None, question: Callable[[Store, Any], Result], body: Body) -> Result:
    if source is None:
        raise InputError("this server was started without a run. Start it as: minesweep serve RUN")
    manifest = Path(source, MANIFEST).expanduser()

    def opening() -> Store:
        return _opened(source, manifest.stat().st_mtime_ns if manifest.exists() else 0)

    return read_steadily(opening, lambda store: question(store, body))


@lru_cache(maxsize=1)
def _opened(source: str, changed: int) -> Store:
    """Open the store, and keep it until `changed` differs, because opening hashes every file."""
    store = open_store(source)
    if not store.seal and is_running(store.path):
        store.faults = {}  # its files change faster than they could be hashed
    return store


def overview(store: Store, _: Body) -> dict[str, Any]:
    from minesweep.runs.report import sheets  # Matplotlib is slow to import

    results, tables = Results(store.summary_files), []
    games = {point.id for point, _ in store.results(Games.name)}
    for sheet in sheets(results, _MOST_ROWS):
        rows = results.read(sheet.name).slice(0, _MOST_ROWS).to_pylist()
        tables.append(
            {
                "title": sheet.display.title,
                "note": " ".join([sheet.note, *sheet.findings]),
                "columns": [{"heading": at.heading, "is_number": at.is_number} for at in sheet.fields],
                "rows": sheet.rows,
                "points": [row["point_id"] if row.get("point_id") in games else None for row in rows],
            }
        )
    running = not store.seal and is_running(store.path)
    warnings = [*store.damage, store.caveat, None if running or store.seal else store.unfinished]
    return {
        "name": store.name,
        "running": running,
        "progress": Activity.read(store.path).progress if running else [],
        "warnings": list(filter(None, warnings)),
        "tables": tables,
    }


def lost_games(store: Store, choice: TrialBody) -> dict[str, Any]:
    """List one page of a point's lost games, starting at `choice.trial`."""
    point = _point(store, choice)
    trials = list(islice(_lost_trials(store, point, choice.trial), PAGE + 1))
    rows = {trial: {"trial": trial} | dict.fromkeys(_OF_A_GAME) for trial in trials[:PAGE]}
    if rows and (files := store.row_files(Games.name, point.id)):
        near = (pc.field("trial") >= trials[0]) & (pc.field("trial") <= trials[-1])
        stored = ds.dataset(files, Games.trial_table.schema).filter(near & (pc.field("point_id") == point.id))
        found = stored.to_table(["trial", *_OF_A_GAME], pc.field("trial").isin(list(rows)))
        rows |= {row["trial"]: row for row in found.to_pylist()}
    totals = store.totals[point.id]
    return {
        "title": _title(point),
        "lost": totals.trials - totals.tally["wins"],
        "games": list(rows.values()),
        "next": trials[PAGE] if trials[PAGE:] else None,
    }


def costliest_guesses(store: Store, choice: TrialBody) -> dict[str, Any]:
    point = _point(store, choice)
    reviews = [at.id for at, _ in store.results(Review.name) if reviewed_point(at, store) == point]
    rows = store.summary(COSTLIEST.name).to_pylist() if COSTLIEST.name in store.summary_names else []
    guesses = sorted((row for row in rows if row["point_id"] in reviews), key=lambda row: -row["cost"])
    return {"title": _title(point), "reviewed": bool(reviews), "guesses": guesses}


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
    """Yield the lost trials from `first` on. The shards keep a bit for each game, so no row is read."""
    for shard in store.shards(Games.name, point.id):
        if shard.won is not None and shard.stop > first:
            trials = shard.start + np.flatnonzero(shard.wins == 0)
            yield from trials[trials >= first].tolist()
