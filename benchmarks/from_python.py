"""What it costs to work from Python: a measure, and `Game.play` beside the sweep, on classic expert.

    python benchmarks/from_python.py

Each figure is per CPU-second. The exit status is 1 if either misses its target.
"""

import resource
import sys
import tempfile
import time

import minesweep
from minesweep.players.own import pool
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.games import play_games
from minesweep_engine.solvers.registry import Solver

TRIALS, LEAST_TRIALS_A_SECOND = 500_000, 20_000
GAMES, ROUNDS, LEAST_SHARE = 1000, 7, 0.5


def opened(game):
    return {"opened": (game.view >= 0).sum()}


def cpu_seconds() -> float:
    """With those of the measure's process, which count once it has ended."""
    pool.close_all()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure_rate(trials: int) -> float:
    """Of a whole run: its start, its stored rows and its report included."""
    with tempfile.TemporaryDirectory() as out:
        before = cpu_seconds()
        minesweep.run(experiment="measure", measure=opened, board="expert", trials=trials, workers=0, out=out)
        return trials / (cpu_seconds() - before)


def play_rates() -> tuple[float, float]:
    """The two take turns on the same games, and each is given its best round."""
    deal, in_sweep, from_python = Deal(Board(16, 30, 99), Convention.SAFE, (0, 0)), [], []
    for _ in range(ROUNDS):
        began = time.process_time()
        play_games(deal, Solver("fast"), 0, GAMES)
        between = time.process_time()
        for trial in range(GAMES):
            minesweep.deal("expert", trial=trial).play("fast")
        in_sweep.append(between - began)
        from_python.append(time.process_time() - between)
    return GAMES / min(in_sweep), GAMES / min(from_python)


def main() -> int:
    measure_rate(1)  # compiles, if need be
    measured, (sweep, played) = measure_rate(TRIALS), play_rates()
    print(f"a measure that counts open cells: {measured:,.0f} trials (target {LEAST_TRIALS_A_SECOND:,})")
    print(
        f"deal and play('fast'): {played:,.0f} games, {played / sweep:.0%} of the sweep's {sweep:,.0f}",
        end="",
    )
    print(f" (target {LEAST_SHARE:.0%})")
    return int(measured < LEAST_TRIALS_A_SECOND or played < LEAST_SHARE * sweep)


if __name__ == "__main__":
    sys.exit(main())
