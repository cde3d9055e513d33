"""What a run costs its driver, and what a second worker gains.

python benchmarks/driver.py memory     peak memory and file count as a run grows
python benchmarks/driver.py cost       processor time per shard, and the workers that it could feed
python benchmarks/driver.py speed-up   two workers against one, on a run of a minute or more

Each exits with status 1 if it misses its target.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

from stand_in_worker import hand_in_again, join

import minesweep
from minesweep.model.tally import Totals
from minesweep.runs.execute.driver import execute
from minesweep.runs.execute.interrupts import Interrupts
from minesweep.runs.execute.scheduler import Scheduler
from minesweep.runs.plan.config import resolve
from minesweep.runs.plan.expand import expand
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.store.manifest import Pack
from minesweep.runs.store.opening import open_for_writing
from minesweep.runs.store.packs import Packed
from minesweep.runs.store.writer import Writer

MOST_MEGABYTES = 500
FEWEST_WORKERS_FED = 200
LEAST_SPEED_UP = 1.8

_GAMES = "experiment=games", "solver=safest"
_GROWING_RUNS = {
    "1 million beginner games": (*_GAMES, "board=beginner", "trials=1e6"),
    "10 million beginner games": (*_GAMES, "board=beginner", "trials=1e7"),
    "5,000 game points": (*_GAMES, "board=10x10", "mines=range(1,26)", "click=all", "seed=0,1", "trials=100"),
    "5,000 first-click points": (
        "experiment=first_click",
        "board=10x10",
        "mines=range(1,26)",
        "click=all",
        "trials=1000",
    ),
}


def memory() -> bool:
    peaks = []
    for name, overrides in _GROWING_RUNS.items():
        with tempfile.TemporaryDirectory() as out:
            peaks.append(float(_in_a_new_process(*overrides, f"out={out}")))
            files = sum(path.is_file() for path in Path(out).rglob("*"))
        print(f"{name:<28}{peaks[-1]:>6.0f} MB at the peak, {files} files")
    return max(peaks) < MOST_MEGABYTES


def cost(shards: int = 1000) -> bool:
    """The workers' side is a stand-in. The driver does all its real work, at a large cluster's pace."""
    fed = {}
    for board, keep_rows in (("expert", True), ("beginner", False), ("beginner", True)):
        games = int(_games_a_second(board))
        settings = f"board={board}", f"keep_rows={keep_rows}"
        per_shard = _cost_per_shard(games, *_GAMES, *settings, f"trials={shards * games}")
        fed[board, keep_rows] = 1 / per_shard
        print(
            f"{' '.join(settings):<32}{1000 * per_shard:.1f} ms of driver CPU per shard of {games:,} games: "
            f"it could feed {1 / per_shard:.0f} workers (an estimate)"
        )
    return min(fed.values()) >= FEWEST_WORKERS_FED


def speed_up(seconds: int = 150) -> bool:
    """Whole commands, with Ray's start and the report, sized so that one worker takes about `seconds`."""
    trials = int(seconds * _games_a_second("expert"))
    took = {}
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            _in_a_new_process(*_GAMES, "board=expert", f"trials={trials}", f"workers={workers}", f"out={out}")
            took[workers] = time.perf_counter() - began
        print(f"workers={workers}: {trials:,} expert games in {took[workers]:.1f} s")
    print(f"speed-up: {took[1] / took[2]:.2f}")
    return took[1] / took[2] >= LEAST_SPEED_UP


def _cost_per_shard(games: int, *overrides: str) -> float:
    """The driver's processor time, all threads, from the first result to the end of the last merge."""
    marks = []

    def marking(writer: Writer, packed: Packed, replacing: Sequence[Pack] = ()) -> None:
        add(writer, packed, replacing)
        marks.append((time.process_time(), not replacing))

    add = Writer.add
    paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")]  # for `stand_in_worker`
    requests = expand(resolve(Overrides.parse(overrides)))
    with (
        tempfile.TemporaryDirectory() as out,
        open_for_writing(Path(out)) as writer,
        patch.dict(os.environ, PYTHONPATH=os.pathsep.join(paths)),
        patch.object(Writer, "add", marking),
        patch("minesweep.runs.execute.driver.compute", partial(hand_in_again, games)),
        patch("minesweep.runs.execute.driver.merge", join),
    ):
        scheduler = Scheduler((request, Totals()) for request in requests)
        execute(scheduler, writer, "local", workers=2, stop=Interrupts())
    if scheduler.failures:
        sys.exit(scheduler.failures[0].raised.trace)
    return (marks[-1][0] - marks[0][0]) / (sum(is_shard for _, is_shard in marks) - 1)


def _games_a_second(board: str) -> float:
    import pandas as pd  # not at the top, where it would count towards a measured run's memory

    with tempfile.TemporaryDirectory() as out:
        minesweep.run(*_GAMES, f"board={board}", "trials=5e4", "workers=0", f"out={out}")
        games = pd.read_parquet(Path(out, "summary", "games.parquet"))
    return float(games.trials[0] / games.cpu_seconds[0])


def _in_a_new_process(*overrides: str) -> str:
    command = [sys.executable, __file__, "one-run", *overrides]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]


def _one_run(overrides: list[str]) -> None:
    """Runs the command, then prints this process's peak resident memory in MB."""
    from minesweep.cli.main import main

    if status := main(["run", *overrides]):
        sys.exit(status)
    unit = 1 if sys.platform == "darwin" else 1024
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)


if __name__ == "__main__":
    if sys.argv[1:2] == ["one-run"]:
        _one_run(sys.argv[2:])
    else:
        benchmarks = {"memory": memory, "cost": cost, "speed-up": speed_up}
        parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
        parser.add_argument("benchmark", choices=benchmarks)
        sys.exit(0 if benchmarks[parser.parse_args().benchmark]() else 1)
