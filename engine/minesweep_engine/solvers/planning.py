"""The planner behind `fast` and `best`, with its fitted value network."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from minesweep_engine.inference.count import Count
from minesweep_engine.runtime.struct import Floats
from minesweep_engine.solvers.planner import Planner
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.value import Network

WEIGHTS_FILE = Path(__file__).with_name("value_weights.json")  # written by tools/fit_value.py


@cache
def fitted_layers() -> list[Floats]:
    return [np.array(layer) for layer in json.loads(WEIGHTS_FILE.read_text())]


def planner_for(count: Count, solver: Solver) -> Planner:
    return Planner(count, Network(fitted_layers()), solver.params)
