"""Detecting a user's solver that plays differently although its version is unchanged.

A version is a hash of the files that we can see, which may miss a change. So before a repeatable solver's
stored games are shown or added to, it replays some of them. If it clicks differently, `~2` is appended to its
version, or `~3` if `~2` is stored and differs too, and so on.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import pyarrow as pa

from minesweep.base.compiling import compile_engine
from minesweep.base.wording import printable
from minesweep.kinds.games.kind import Games
from minesweep.model.point import Point
from minesweep.model.request import Request
from minesweep.model.table import Row
from minesweep.model.tally import Shard
from minesweep.players.own.whereabouts import with_its_resources
from minesweep.players.player import Own
from minesweep.runs.store import Store
from minesweep.runs.versions import moved, with_version

FEWEST_GAMES, MOST_GAMES = 8, 256  # of one point
MOST_POINTS = 4  # of one solver
_SECONDS = 1.0  # after this long on one point, no more games are begun

_COMPARED = ("clicks", "won", "guesses", "opened")


def rechecked(asked: Sequence[Request], store: Store, say: Callable[[str], None]) -> Sequence[Request]:
    """Return the requests, with a new version for each solver that fails to repeat its stored games."""
    players = {_key(at.point.columns): at.point.player for at in asked if isinstance(at.point.player, Own)}
    if not any(player.solver.repeatable for player in players.values()):
        return asked
    stored, deals = defaultdict(list), {at.point.deal for at in asked if at.point.is_dealt}
    for point, _ in sorted(store.results(Games.name), key=lambda each: each[0].deal not in deals):
        if point.has_own_solver:
            stored[point.columns["solver"], point.columns["solver_version"]].append(point)
    current = {key: _version_at_hand(player, store, stored, say) for key, player in players.items()}

    own = (at.point for at in asked if isinstance(at.point.player, Own))
    return moved(asked, {point.id: with_version(point, current[_key(point.columns)]) for point in own})


def _key(columns: Mapping[str, str]) -> tuple[str, ...]:
    return columns["solver"], columns["solver_version"], columns["solver_params"]


def _version_at_hand(
    player: Own, store: Store, stored: Mapping[tuple[str, str], list[Point]], say: Callable[[str], None]
) -> str:
    solver = player.solver
    if not solver.repeatable:
        return solver.version
    for number in count(1):
        version = f"{solver.version}~{number}" if number > 1 else solver.version
        player = Own(replace(solver, version=version))
        namesakes = stored.get((solver.name, version), [])
        # By id, since a dataset may withhold a solver's parameters.
        points = [Point.dealt(Games.name, point.deal, player) for point in namesakes]
        points = [point for point in points if point.id in store.points][:MOST_POINTS]
        if points:
            compile_engine(Games().engine_parts(points[0]), say)
        if all(_plays_as_stored(point, store) for point in points):
            break
    if number > 1 and not points:
        say(
            printable(
                f"{solver.name} no longer plays its stored games as it did, so it is a new point, of version "
                f"{version}. If it samples its moves, give it `repeatable = False`, or greet with "
                "`unrepeatable`."
            )
        )
    return version


def _plays_as_stored(point: Point, store: Store) -> bool:
    deadline, played = time.monotonic() + _SECONDS, 0
    files = point.own_code.launch.files if point.own_code else ()
    for shard, rows in store.shards_with_rows(Games.name, point.id):
        start, stored = shard.start, _stored_games(shard, rows)
        while start < shard.stop:
            if played >= MOST_GAMES or (played >= FEWEST_GAMES and time.monotonic() > deadline):
                return True
            size = min(max(FEWEST_GAMES, played, point.ready_player.batch), shard.stop - start)
            again = with_its_resources(partial(Games().compute, point, start, start + size), files).rows
            assert again is not None
            if not all(map(_agree, again.to_pylist(), stored)):
                return False
            start, played = start + size, played + size
    return True


def _stored_games(shard: Shard, rows: pa.Table | None) -> Iterator[Row]:
    if rows:
        return (row for batch in rows.to_batches(MOST_GAMES) for row in batch.to_pylist())
    return ({"won": bool(bit)} for bit in shard.wins)


def _agree(again: Row, stored: Row) -> bool:
    """Compare a replayed game with the stored one. A game that ran out of time agrees with any other."""
    if any(str(row.get("error")).startswith("TimeoutError") for row in (again, stored)):
        return True
    return all(stored.get(name) in (None, again[name]) for name in _COMPARED)
