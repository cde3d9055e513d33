"""A measure is a user's function that takes a `Game` and returns named numbers.

This module is the worker's side. The module `measuring` runs the function in a separate process.
"""

import json
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from minesweep.base.errors import MinesweepError
from minesweep.base.wording import printable
from minesweep.play.measuring import Values
from minesweep.players.own import pool
from minesweep.players.own.code import Code, find_code, version_of
from minesweep.players.own.process import SolverError
from minesweep.players.own.protocol import Fault
from minesweep.players.player import FIRST_SOLVERS
from minesweep_engine.game.rules import Deal
from minesweep_engine.solvers.registry import BUILT_IN, Solver

_ASKING_A_SOLVER = {"play", "analyze"}


@dataclass(frozen=True)
class Measure(Code):
    solvers: tuple[str, ...]  # the labels of the built-in solvers, if the measure's code may call them

    @property
    def columns(self) -> Mapping[str, str]:
        params = json.dumps(self.params, sort_keys=True)
        return {"measure": self.name, "measure_version": self.version, "measure_params": params}

    def take(self, deal: Deal, start: int, stop: int) -> Values:
        """Compute the values of trials `start` to `stop`. Raise `MinesweepError` at the first that fails."""
        return pool.on_steady_files(self, lambda: self._take(deal, start, stop))

    def _take(self, deal: Deal, start: int, stop: int) -> Values:
        process = pool.process_for(self)
        try:
            process.send(pickle.dumps((deal, start, stop, self.local_params())), inf)
            reply: Values | Fault = process.receive_message(inf)
        except BaseException as error:
            process.close()
            if isinstance(error, SolverError):
                raise MinesweepError(f"{self.name} crashed: {error}.") from None
            raise
        if isinstance(reply, Fault):
            raise MinesweepError(reply.trace + printable(f"{self.name}, {reply.message}"))
        return reply


def find_measure(target: object, params: Mapping[str, Any], name: str | None, run: str) -> Measure:
    """Load a measure, given as `module:function` or as a function, check it, and compute its version.

    `run` is any text unique to this run.
    """
    code, words = find_code("measure", "minesweep.play.measuring", target, params, name)
    code = code.try_out("measure", code.name, "Mend the function or its parameters.")
    # What `game.play("best")` does changes when a release adds a version of `best`.
    solvers = [Solver(each) for each in BUILT_IN] if words & _ASKING_A_SOLVER else []
    # A new solver changes nothing that a measure could do before, so it counts only from its second version.
    # The exception is `deep`, whose moves `analyze` advises.
    known = {*FIRST_SOLVERS, "deep"} if "analyze" in words else FIRST_SOLVERS
    deciding = [each.label for each in solvers if each.name in known or each.version != "1"]
    version = version_of(code.version, *deciding) if deciding else code.version
    # Parameters go with each request, so one process serves a whole sweep of them.
    launch = replace(code.launch, token=f"{run} {code.name} {version}")
    return Measure(code.name, version, code.params, launch, tuple(each.label for each in solvers))
