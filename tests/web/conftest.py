from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import pytest

from minesweep.cli.main import main
from serving import served

SOLVER = """
import numpy as np
open("ran", "w")

class Hasty:
    def __init__(self, label, password): pass
    def choose(self, position):
        if position.view[0, 0] == 2:
            raise ValueError("hunter2 was refused")
        return np.argwhere(position.probabilities() < 1)[0]
"""


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    """A folder with a reviewed run, of a solver whose label is markup and whose error quotes a secret."""
    folder = tmp_path_factory.mktemp("desk")
    with chdir(folder), patch("minesweep.runs.runner._write_report"):
        Path("mine.py").write_text(SOLVER)
        solvers = (
            "solver=safest,mine:Hasty",
            "solver.mine:Hasty.label='<b>bold</b>','plain'",
            "solver.mine:Hasty.password=hunter2",
        )
        assert (
            main(["run", "experiment=games", "board=6x5/7", *solvers, "trials=120", "workers=0", "out=run"])
            == 0
        )
        assert (
            main(["review", "run", "solver=mine:Hasty", "--games", "15", "--rollouts", "32", "workers=0"])
            == 0
        )
        Path("ran").unlink()
    return folder


@pytest.fixture(scope="session")
def server(desk):
    with served("run", "--share", "label", cwd=desk) as process:
        yield process
