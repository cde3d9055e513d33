"""`minesweep.evaluate`: one point of `games`, in this process, with no folder and no report."""

import threading
from typing import TYPE_CHECKING

from minesweep.base.compiling import compile_engine
from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import printable
from minesweep.kinds import KINDS
from minesweep.kinds.games.kind import GAMES
from minesweep.model.request import Request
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
_NOT_FOR_ONE_POINT = ("experiment", "out", "cluster", "workers", "decide", "crossing")
_PLANNING = threading.Lock()  # Hydra's parser is not for several threads at once, nor is compiling


def evaluate(
    solver: object, board: str = "expert", trials: int | str = 10_000, **keys: object
) -> "pd.Series":
    """Play one solver on one board, and return the row of `games`: an objective for Optuna and the like.

    `solver` is what `minesweep.run` takes. `keys` are those of a run, such as `seed` or `convention`, and any
    other keyword is a parameter of the solver. A keyword that could be either is refused: give the solver as
    `{solver: {"param": value}}`, and every keyword is then a key of the run. Threads may call this at once.

    >>> int(evaluate("safest", "beginner", trials=100)["trials"])
    100
    """
    import pyarrow as pa

    kind = KINDS["games"]
    with _PLANNING:
        request = _planned(solver, keys | {"board": board, "trials": trials})
        compile_engine(kind.engine_parts(request.point))
    point, totals = request.point, Totals()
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


def _planned(solver: object, keys: dict[str, object]) -> Request:
    """Build the request for `evaluate`'s one point, treating unknown keywords as solver parameters."""
    if refused := [key for key in _NOT_FOR_ONE_POINT if key in keys]:
        raise InputError(
            f"evaluate plays one point in this process, so it takes no {refused[0]}. Use minesweep.run. "
            f"For a parameter of that name, give the solver as {{solver: {{{refused[0]!r}: VALUE}}}}."
        )
    known = (*KINDS["games"].axes, "config_dir")
    ours = {key: keys[key] for key in keys if key in known or key.startswith("solver.")}
    params = {key: keys[key] for key in keys if key not in ours}
    if params and isinstance(solver, dict | list | tuple):
        raise InputError(f"{min(params)} is no key of a run. Put it with the solver's other parameters.")
    chosen = {"experiment": "games", "solver": {solver: params} if params else solver}
    request, *others = expand(resolve(with_keywords((), ours | chosen)))
    if others:
        raise InputError(
            f"evaluate plays one point, and this names {len(others) + 1:,}. For a sweep, use minesweep.run."
        )
    if (code := request.point.own_code) and not isinstance(solver, dict):
        taken = {*code.params, *(code.launch.stated.parameters if code.launch.stated else ())}
        if key := min(taken.intersection(ours) - {"board", "trials"}, default=None):
            raise InputError(
                f"{key} is a key of a run, and also a parameter of {code.name}. For the parameter, write "
                f"evaluate({{solver: {{{key!r}: VALUE}}}}, ...). For the key, write "
                f"evaluate({{solver: {{}}}}, ..., {key}=VALUE)."
            )
    return request
