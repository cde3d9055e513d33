"""What it costs to work from Python: a measure, and `Game.play` beside the sweep, on classic expert.

    python benchmarks/from_python.py

Every time is CPU time. The exit status is 1 if any misses its target.
"""

import resource
import sys
import tempfile
import time

import numpy as np

import minesweep
from minesweep.players.own import pool
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.games import play_games
from minesweep_engine.solvers.registry import Solver

TRIALS, LEAST_TRIALS_A_SECOND = 500_000, 20_000
GAMES, ROUNDS, LEAST_SHARE = 1000, 7, 0.5
MOST_LOOP_MS = 2


def opened(game):
    return {"opened": (game.view >= 0).sum()}


def cpu_seconds() -> float:
    """Add up our CPU time and that of the measure's process, which counts once it has ended."""
    pool.close_all()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure_rate(trials: int) -> float:
    """Time a whole run, with its start, its stored rows and its report."""
    with tempfile.TemporaryDirectory() as out:
        before = cpu_seconds()
        minesweep.run(experiment="measure", measure=opened, board="expert", trials=trials, workers=0, out=out)
        return trials / (cpu_seconds() - before)


def play_rates() -> tuple[float, float]:
    """Time the sweep and `Game.play` in turns on the same games, and give each one's best round."""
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


def loop_ms() -> float:
    """Time the loop of the guide to measures: play up to each guess, and then choose it from the odds."""
    began = time.process_time()
    for trial in range(GAMES):
        game = minesweep.deal("expert", trial=trial)
        game.play("safest", until="guess")
        while not (game.won or game.lost):
            game.open(*divmod(np.nanargmin(game.probabilities()), 30))
            game.play("safest", until="guess")
    return 1000 * (time.process_time() - began) / GAMES


def main() -> int:
    measure_rate(1)  # compiles, if need be
    measured, (sweep, played) = measure_rate(TRIALS), play_rates()
    print(f"a measure that counts open cells: {measured:,.0f} trials (target {LEAST_TRIALS_A_SECOND:,})")
    print(
        f"deal and play('fast'): {played:,.0f} games, {played / sweep:.0%} of the sweep's {sweep:,.0f}",
        end="",
    )
    print(f" (target {LEAST_SHARE:.0%})")
    loop = min(loop_ms(), loop_ms())
    print(
        f"a loop over play(until='guess') and probabilities(): {loop:.2f} ms a game (target {MOST_LOOP_MS})"
    )
    return int(measured < LEAST_TRIALS_A_SECOND or played < LEAST_SHARE * sweep or loop > MOST_LOOP_MS)


if __name__ == "__main__":
    sys.exit(main())
