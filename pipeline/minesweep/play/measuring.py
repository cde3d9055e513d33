"""The process that runs a user's measure: a function that takes a `Game` and returns named numbers.

It is separate from the worker so that the user's modules can have any name, sets iterate in the same order on
every machine, and a crash takes nothing else down.
"""

import inspect
import random
from array import array
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from minesweep.play.game import Game, dealt_game
from minesweep.players.own.hosting import build, connect
from minesweep.players.own.protocol import Fault, Greeting
from minesweep_engine.game.rules import Deal

MOST_NAMES = 1000
_NUMBERS = frozenset({bool, int, float, np.bool_, np.int64, np.float64})  # the usual ones need no more check


class Values(NamedTuple):
    """The numbers that a measure returned, as parallel arrays with an entry for each trial and name."""

    names: list[str]
    trial: "array[int]"
    name: "array[int]"  # its place in `names`
    value: "array[float]"


class _BadResultError(Exception):
    pass


def measure(
    function: Callable[[Game], Any],
    deal: Deal,
    start: int,
    stop: int,
    describe: Callable[[BaseException], Fault],
) -> Values | Fault:
    """Call the function on trials `start` to `stop`, and return the values or the first fault."""
    from minesweep.players.own.referee import solver_seed

    places: dict[str, int] = {}
    trials, names, values = array("q"), array("i"), array("d")
    for trial in range(start, stop):
        game, seed = dealt_game(deal, trial), solver_seed(deal, trial)
        random.seed(seed)
        np.random.seed(seed)
        try:
            for name, value in _mapping(function(game)).items():
                if name not in places:
                    _check_name(name, len(places))
                    places[name] = len(places)
                trials.append(trial)
                names.append(places[name])
                values.append(_number(name, value))
        except _BadResultError as error:
            return Fault(f"in trial {trial}: {error}")
        except (Exception, SystemExit) as error:
            message, trace = describe(error)
            return Fault(f"in trial {trial}: {message}", trace)
    return Values(list(map(str, places)), trials, names, values)


def _mapping(result: Any) -> Mapping[Any, Any]:
    if type(result) is dict or isinstance(result, Mapping):
        return result
    raise _BadResultError(f"it returned {result!r:.60}. Return a dict of numbers, such as {{'opened': 12}}.")


def _check_name(name: object, known: int) -> None:
    if not (isinstance(name, str) and name and name.isprintable()):
        raise _BadResultError(f"it returned the name {name!r:.60}. Name each value with one line of text.")
    if known == MOST_NAMES:
        raise _BadResultError(f"it has returned over {MOST_NAMES:,} names, the last {name!r:.60}. Use fewer.")


def _number(name: str, value: Any) -> float:
    if type(value) in _NUMBERS or isinstance(_item(value), Real | Decimal):
        number = float(value)
        if isfinite(number):
            return number + 0.0  # turns -0.0 into 0.0, so that a minimum does not depend on the order
    raise _BadResultError(
        f"{name!r:.60} is {value!r:.60}. Give a finite number or a boolean, or leave the name out."
    )


def _item(value: Any) -> Any:
    """Unwrap the number in a NumPy scalar, or in an array or a tensor of no dimensions."""
    return value.item() if getattr(value, "shape", None) == () else value


def main() -> None:
    pipes, code = connect()
    try:
        inspect.signature(code.target, follow_wrapped=False).bind(None, **build(code.params))
    except (Exception, SystemExit) as error:
        pipes.send(code.fault(error))
        return
    pipes.send(Greeting(opened=code.started()))
    for deal, start, stop, params in pipes.requests():
        pipes.send(measure(partial(code.target, **build(params)), deal, start, stop, code.fault))
