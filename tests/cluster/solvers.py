"""The source of solvers that tell a test what happens to them, through files in `$SIGNALS`."""

import json

# It dawdles until the test lets it go, so that a run is still going whenever the test strikes.
# Its moves do not depend on that.
DAWDLER = """
import os
import time
from pathlib import Path

import numpy as np


class Dawdler:
    def __init__(self, pick=None):
        self.pick = int(Path(pick).read_text()) if pick else 0

    def choose(self, position):
        signals = Path(os.environ["SIGNALS"])
        if not (signals / "go").exists():
            with (signals / os.environ.get("NODE", "moves")).open("a") as moves:
                moves.write(".")
            time.sleep(0.02)
        return tuple(np.argwhere(position.view < 0)[self.pick])
"""

# It will not start without a GPU, and notes what each of its processes was given.
ON_A_GPU = """
import json, os
from pathlib import Path
import numpy as np

class OnAGpu:
    def __init__(self):
        given = [os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "NODE")]
        if not given[0]:
            raise RuntimeError("no GPU here")
        Path(os.environ["SIGNALS"], f"given-{os.getpid()}").write_text(json.dumps(given))

    def choose(self, position):
        return tuple(np.argwhere(position.view < 0)[0])
"""


def given_to_processes(signals):
    return {tuple(json.loads(file.read_text())) for file in signals.glob("given-*")}
