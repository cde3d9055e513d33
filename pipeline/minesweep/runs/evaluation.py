"""`minesweep.evaluate`: one point of `games`, in this process, with no folder and no report."""

from typing import TYPE_CHECKING

from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import printable
from minesweep.kinds import KINDS
from minesweep.kinds.games.kind import GAMES
from minesweep.model.table import ASKED_DENSITY
from minesweep.model.tally import Totals
from minesweep.players.own import pool
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.keywords import with_keywords
from minesweep.runs.store.packs import shard_of

if TYPE_CHECKING:
    import pandas as pd

_CHUNK = 4096  # games in memory at once, and between two chances for Ctrl-C
_NOT_FOR_ONE_POINT = ("experiment", "out", "cluster", "workers", "decide")


def evaluate(
    solver: object, board: str = "expert", trials: int | str = 10_000, **keys: object
) -> "pd.Series":
    """Play one solver on one board, and return the row of `games`: an objective for Optuna and the like.

    `solver` is what `minesweep.run` takes, and `{solver: {"param": value}}` gives it parameters. `keys` are
    those of a run, such as `seed` or `convention`. Any other keyword is a parameter of the solver.

    >>> int(evaluate("safest", "beginner", trials=100)["trials"])
    100
    """
    import pyarrow as pa

    kind = KINDS["games"]
    if refused := [key for key in _NOT_FOR_ONE_POINT if key in keys]:
        raise InputError(
            f"evaluate plays one point in this process, so it takes no {refused[0]}. Use minesweep.run."
        )
    is_ours = {key: key in (*kind.axes, "config_dir") or key.startswith("solver.") for key in keys}
    params = {key: keys.pop(key) for key, ours in is_ours.items() if not ours}
    if params and isinstance(solver, dict | list | tuple):
        raise InputError(
            f"{next(iter(params))} is no key of a run. Put it with the solver's other parameters."
        )
    keys |= {
        "experiment": "games",
        "solver": {solver: params} if params else solver,
        "board": board,
        "trials": trials,
    }
    request, *others = expand(resolve(with_keywords((), keys)))
    if others:
        raise InputError(
            f"evaluate plays one point, and this names {len(others) + 1:,}. For a sweep, use minesweep.run."
        )
    point, totals = request.point, Totals()
    compile_engine(kind.engine_parts(point))
    while missing := request.missing(totals):
        start, stop = next(iter(missing))
        stop, began = min(stop, start + max(_CHUNK, point.ready_player.batch)), pool.cpu_seconds()
        computed = kind.compute(point, start, stop)
        totals.add(shard_of(point, start, stop, computed, pool.cpu_seconds() - began))
    if request.has_given_up(totals) and totals.first_error:
        raise MinesweepError(
            printable(f"{point.columns['solver']} failed every game: {totals.first_error.message}")
        )
    (row,) = kind.summarize(point, totals)[GAMES.name]
    series: pd.Series = (
        pa.Table.from_pylist([point.row | row | {ASKED_DENSITY.name: request.density}], GAMES.schema)
        .to_pandas()
        .iloc[0]
    )
    return series.rename(point.id)
