"""What a run costs its driver, and what a second worker gains.

python benchmarks/driver.py memory     peak memory and file count as a run grows
python benchmarks/driver.py speed-up   two workers against one, on a run of a minute or more

Each exits with status 1 if it misses its target.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import minesweep

MOST_MEGABYTES = 500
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
        benchmarks = {"memory": memory, "speed-up": speed_up}
        parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
        parser.add_argument("benchmark", choices=benchmarks)
        sys.exit(0 if benchmarks[parser.parse_args().benchmark]() else 1)
