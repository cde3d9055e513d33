"""Lets two workers load a driver as many would. Each plays one second's games once, then hands them in
again and again under new trial numbers. It is a module of its own so that Ray sends it by name."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from minesweep.execute.tasks import Outcome, Progress, Task
from minesweep.kinds import KINDS
from minesweep.points import Point
from minesweep.store.packs import pack
from minesweep.tallies import Shard

_GAMES = KINDS["games"]


def hand_in_again(games: int, task: Task) -> Outcome:
    point, start, stop, keep_rows, _ = task.offers[0]
    count = min(games, stop - start)
    trials = [np.arange(start, start + count)]
    rows = _played(point.to_json(), games).slice(0, count).set_column(0, "trial", trials)
    won = np.packbits(rows["won"].to_numpy(), bitorder="little").tobytes()
    tally = _GAMES.tally_rows(rows)
    shard = Shard(point, start, start + count, tally, count / games, count if keep_rows else None, won)
    packed = pack("games", [(shard, rows if keep_rows else None)])
    return Outcome(packed, [Progress(replace(shard, won=None), count / games)])


@cache
def _played(point: str, games: int) -> pa.Table:
    return _GAMES.compute(Point.from_json(point).at_hand(), 0, games).rows
