"""Memory and time of `minesweep.load`, on the rows of a run and of its dataset.

    python benchmarks/load.py [--games 1e7] [--beside OTHER/.venv/bin/python]

Each version plays and publishes its own games first, since an older one cannot read a newer format.
"""

import argparse
import sys
from tempfile import TemporaryDirectory

from merge import measure

# Its imports are slow beside a small table, so they are measured apart and taken off the time.
IMPORT = "import minesweep; load = minesweep.load"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=float, default=1e7)
    parser.add_argument("--beside", metavar="PYTHON", help="of another version")
    args = parser.parse_args()
    sweep = ("experiment=games", "board=beginner", f"trials={int(args.games)}", "workers=0", "out=run")
    for python in filter(None, (sys.executable, args.beside)):
        with TemporaryDirectory() as folder:
            measure(python, folder, "-m", "minesweep", "run", *sweep)
            measure(python, folder, "-m", "minesweep", "publish", "run", "--to", "dataset")
            _, importing = measure(python, folder, "-c", IMPORT)
            for source in ("run", "dataset"):
                megabytes, seconds = measure(
                    python, folder, "-c", f"{IMPORT}; load({source!r}, 'game_results')"
                )
                print(f"{python}  {source:8}{megabytes:6.0f} MB{seconds - importing:7.1f} CPU-seconds")


if __name__ == "__main__":
    main()
