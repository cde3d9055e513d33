"""What taking the luck out saves, and how often `decide` is wrong.

    python benchmarks/contests.py

The contests are simulated from real paired differences. Their chances are tilted until the solvers are
exactly equal, or differ by exactly the margin: the two cases in which a verdict is likeliest to be wrong.
It takes about three minutes, and gives the same figures on any machine.
"""

from collections import Counter
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from minesweep.base.blocks import BlockSums, encode_blocks
from minesweep.base.sequential import decide
from minesweep.boards.names import STANDARD_BOARDS
from minesweep_engine.game.rules import LUCK_STEPS, Convention, Deal
from minesweep_engine.play.games import play_games
from minesweep_engine.solvers.registry import Solver

RULES = {"classic": (Convention.SAFE, (0, 0)), "modern": (Convention.OPENING, (3, 3))}
GAMES = {"safest": 100_000, "fast": 40_000, "best": 10_000}
PAIRS = [("beginner", "fast", "safest"), ("expert", "fast", "safest"), ("expert", "best", "fast")]
CONTESTS, CAP, MARGIN = 2000, 100_000, 0.005


@cache
def scores(board, rules, solver):
    """`won`, and `won - luck`."""
    deal = Deal(STANDARD_BOARDS[board], *RULES[rules], seed=14)
    games = play_games(deal, Solver(solver, version="1"), 0, GAMES[solver])
    return np.array([games.won, games.won - games.luck])


def differences(board, a, b):
    return scores(board, "classic", a) - scores(board, "classic", b)[:, : GAMES[a]]


def saving(both):
    return f"{both[0].var() / both[1].var():.1f}"


def sums_of(steps):
    sums = BlockSums()
    sums.add(0, len(steps), encode_blocks(0, steps))
    return sums


def simulate(real, truth, margin, rng):
    values, counts = np.unique(real, return_counts=True)
    tilt = brentq(lambda tilt: softmax(np.log(counts) + tilt * values) @ values - truth, -20, 20)
    chances = softmax(np.log(counts) + tilt * values)
    zero = sums_of(np.zeros(CAP))
    drawn = (rng.choice(values * LUCK_STEPS, CAP, p=chances) for _ in range(CONTESTS))
    return [decide(sums_of(steps), zero, margin) for steps in drawn]


def main():
    print("Times fewer games for the same interval")
    for board in STANDARD_BOARDS:
        for rules in RULES:
            print(f"  {board}, {rules}:", *(saving(scores(board, rules, at)) for at in ("safest", "fast")))
    rng = np.random.default_rng(0)
    for board, a, b in PAIRS:
        both = differences(board, a, b)
        print(f"{a} - {b}, classic {board}: {saving(both)} times fewer")
        # With next to no margin, a contest of equals is looked at all the way to the cap.
        for truth, margin, right in [(0, 1e-9, {None}), (0, MARGIN, {"level"}), (MARGIN, MARGIN, {"a"})]:
            decisions = simulate(both[1], truth, margin, rng)
            verdicts = Counter(decision.verdict for decision in decisions)
            wrong = sum(count for verdict, count in verdicts.items() if verdict not in {None, *right})
            median = np.median([min(decision.trials, CAP) for decision in decisions])
            outcome = f"{wrong / CONTESTS:.2%} wrong, {verdicts[None] / CONTESTS:.0%} undecided"
            print(f"  difference {truth}, margin {margin}: {outcome}, median {median:,.0f} games", flush=True)


if __name__ == "__main__":
    main()
