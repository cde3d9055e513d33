"""Memory and time of `minesweep merge`, on two runs of 10 million real games each.

    python benchmarks/merge.py [--games 1e7] [--python OTHER/.venv/bin/python]

Each run has two points, and they share one. So half of each run is compared with the other, and half is only
copied. The same is done with a quarter of the games and with hardly any, to show how the time grows. Last,
one run is published to a folder, and that is merged with the other and loaded in part.
"""

import argparse
import os
import subprocess
import sys
from tempfile import TemporaryDirectory

LIMIT_MB = 1000
MOST_GROWTH = 1.3  # of the time a game, from a quarter of the games to all of them
SEEDS = {"a": "0,1", "b": "1,2"}
LOAD = "minesweep.load('dataset', 'game_results', columns=['trial', 'won'], filters=[('seed', '==', 1)])"


def measure(python, folder, *arguments):
    """Run a Python process, and return its peak megabytes and its CPU-seconds."""
    child = subprocess.Popen([python, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=float, default=1e7, help="in each run")
    parser.add_argument("--python", default=sys.executable, help="that of another version, to compare")
    args = parser.parse_args()
    games = int(args.games)
    costs = {}
    with TemporaryDirectory() as folder:

        def minesweep(*arguments):
            return measure(args.python, folder, "-m", "minesweep", *arguments)

        for size in (100, games // 4, games):
            for out, seeds in SEEDS.items():
                sweep = ("experiment=games", "board=beginner", f"seed={seeds}", f"trials={size // 2}")
                minesweep("run", *sweep, "workers=0", f"out={out}")
            costs[f"merge, 2 x {size:,} games"] = minesweep("merge", *SEEDS, "--to", f"merged-{size}")
        (_, fixed), (_, quarter), (_, whole) = costs.values()
        costs["publish one run"] = minesweep("publish", "a", "--to", "dataset")
        costs["merge that with the other"] = minesweep("merge", "dataset", "b", "--to", "from-dataset")
        costs["load two columns of one point"] = measure(
            args.python, folder, "-c", f"import minesweep; {LOAD}"
        )
    for what, (megabytes, seconds) in costs.items():
        print(f"{what:32}{megabytes:6.0f} MB{seconds:7.1f} CPU-seconds")
    growth = (whole - fixed) / (quarter - fixed) / 4
    print(f"Four times the games take {growth:.2f} times as long for each (limit {MOST_GROWTH}).")
    return int(growth > MOST_GROWTH or max(megabytes for megabytes, _ in costs.values()) >= LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main())
