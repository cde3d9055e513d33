"""How often the interval of a crossing covers the truth, and what a search costs.

    python benchmarks/crossing.py time              # under a minute
    python benchmarks/crossing.py coverage [SEEDS]  # some minutes

`coverage` runs whole searches on small boards, where `trials=all` gives the exact rates. No count is exact on
a large board, so there coins stand in for games, at rates that fall as real ones do. Its figures are the same
on any machine.
"""

import argparse
import time
from math import log, sqrt
from tempfile import TemporaryDirectory

import numpy as np

import minesweep
from minesweep.kinds.crossings.curve import SURVEY_TRIALS, Curve, RateAtCount, survey
from minesweep.runs import runner

# A board, its mine counts to count exactly, a rate, a level and a precision.
SMALL = [
    ("4x4", range(1, 9), "win_rate", 0.5, 0.002),
    ("4x4", range(1, 9), "no_guess_rate", 0.2, 0.005),
    ("5x5", range(1, 8), "win_rate", 0.5, 0.005),
]
# The cells, the density at which half are won, the steepness there, a level and a precision.
LARGE = [
    (256, 0.205, 5, 0.5, 0.0007),
    (4096, 0.166, 7, 0.5, 0.0007),
    (4096, 0.166, 7, 0.5, 0.01),
    (1024, 0.188, 6, 0.1, 0.002),
    (1024, 0.188, 6, 0.95, 0.002),
]
TIMED = {"8x8": 0.001, "16x16": 0.0007, "32x32": 0.0007, "64x64": 0.0007}


def table(name, **keys):
    with TemporaryDirectory() as folder:
        return minesweep.run(experiment="games", keep_rows=False, workers=0, out=folder, **keys).tables[name]


def covered_in_games(seeds, board, mines, rate, level, precision):
    exact = table("games", board=board, mines=mines, trials="all")
    truth = np.interp(-level, -exact[rate], exact["density"])
    keys = {"crossing": level, "crossing_of": rate, "precision": precision}
    found = table("crossings", board=board, seed=range(seeds), **keys)
    return ((found["density_low"] <= truth) & (truth <= found["density_high"])).sum()


def covered_by_coins(rng, cells, half, steepness, level, precision):
    truth = cells * half * (log(level) / log(0.5)) ** (1 / steepness)
    trials, wins, wanted = {}, {}, dict.fromkeys(surveyed := survey(cells // 2), SURVEY_TRIALS)
    while wanted:
        for mines, more in wanted.items():
            trials[mines] = trials.get(mines, 0) + more
            wins[mines] = wins.get(mines, 0) + rng.binomial(
                more, 0.5 ** ((mines / cells / half) ** steepness)
            )
        rates = ((mines, count, wins[mines] / count) for mines, count in trials.items())
        readings = [RateAtCount(m, n, p, max(sqrt(p * (1 - p) / n), 1 / n)) for m, n, p in rates]
        curve = Curve(readings, surveyed, level, is_rate=True)
        wanted = curve.wanted(precision * cells)
    return curve.crosses_once and (ends := curve.crossing()[1]).low <= truth <= ends.high


def coverage(seeds):
    for board, mines, rate, level, precision in SMALL:
        covered = covered_in_games(seeds, board, mines, rate, level, precision)
        print(f"{board}, {rate} {level}, precision {precision}: {covered} of {seeds}", flush=True)
    rng = np.random.default_rng(0)
    for setting in LARGE:
        covered = sum(covered_by_coins(rng, *setting) for _ in range(3 * seeds))
        print(
            f"coins, {setting[0]} cells, level {setting[3]}, precision {setting[4]}: {covered} of {3 * seeds}"
        )


def cost():
    table("games", board="8x8/10", solver="fast", trials=1)  # loads the engine
    began = time.process_time()
    for board, precision in TIMED.items():
        [row] = table("crossings", board=board, solver="fast", crossing=0.5, precision=precision).itertuples()
        half_width = (row.density_high - row.density_low) / 2
        print(f"{board}: {row.density:.2%} ± {100 * half_width:.2f}, in {row.trials:,} games")
    print(f"{time.process_time() - began:.1f} CPU-seconds in all")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["time", "coverage"])
    parser.add_argument("seeds", nargs="?", type=int, default=300)
    args = parser.parse_args()
    runner._write_report = lambda folder: None  # its figures are no part of a search
    coverage(args.seeds) if args.part == "coverage" else cost()
