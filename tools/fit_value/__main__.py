"""Fit the value network of `fast` and `best` on their own games.

    python tools/fit_value [--fresh] [--seed N] [GUESSES ...]

Each round plays until it has studied so many guesses (about 1,300 a CPU-second), fits a new network to that
round and the one before, and writes the weights into the engine. The first teacher is the engine's present
network, or with --fresh an untrained one. New weights change play: both solvers then need a new version, a
new signature and new measurements. Seeds from 1000 up are kept for fitting.
"""

import argparse
import json

from learning import batches, fit, untrained
from selfplay import play_lessons

from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.value import fitted_layers

CLASSIC, MODERN = (Convention.SAFE, (0, 0)), (Convention.OPENING, (3, 3))
SHARES = [
    (Board(16, 30, 99), CLASSIC, 0.46),
    (Board(16, 30, 99), MODERN, 0.30),
    (Board(16, 16, 40), CLASSIC, 0.07),
    (Board(16, 16, 40), MODERN, 0.04),
    (Board(9, 9, 10), CLASSIC, 0.03),
    (Board(9, 9, 10), (Convention.OPENING, (2, 2)), 0.01),
    # A few denser and larger boards, so that the network is not lost on them.
    (Board(16, 16, 64), MODERN, 0.03),
    (Board(9, 9, 20), CLASSIC, 0.03),
    (Board(20, 24, 115), MODERN, 0.02),
    (Board(40, 40, 320), MODERN, 0.01),
]
EPOCHS = 8
WEIGHTS_FILE = Solver("best").design.weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("guesses", type=int, nargs="*", default=[10_000, 30_000, 60_000, 700_000, 700_000])
    parser.add_argument("--fresh", action="store_true")
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    layers, earlier = untrained() if args.fresh else fitted_layers(WEIGHTS_FILE), []
    for seed, guesses in enumerate(args.guesses, args.seed):
        latest = []
        for board, rules, share in SHARES:
            latest += batches(play_lessons(Deal(board, *rules, seed), layers, int(guesses * share) + 1))
        layers, earlier = fit(untrained(), earlier + latest, EPOCHS), latest
        text = json.dumps([layer.round(5).tolist() for layer in layers]).replace("], [", "],\n[")
        WEIGHTS_FILE.write_text(text + "\n")
        print(f"Fitted to {guesses:,} more guesses", flush=True)


if __name__ == "__main__":
    main()
