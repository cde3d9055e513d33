"""How the cost of a game grows with the board and its density, and the slowest expert game.

    python benchmarks/scaling.py [--games 100000]

Cost is CPU time per cell that a game opens, since a game that is lost early has little to do.
"""

import argparse
import time

import numpy as np

from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.solvers.registry import Solver

SOLVERS = ("safest", "fast", "best")
SECONDS_PER_FIGURE = 1.5
BLOCK = 10  # games; few enough that most blocks take less time than the slowest game


def cpu_seconds(deal: Deal, solver: Solver, start: int, stop: int) -> float:
    before = time.process_time()
    play_games(deal, solver, start, stop)
    return time.process_time() - before


def mean_opened(deal: Deal, solver: Solver, games: int) -> float:
    opened = 0
    for trial in range(games):
        game = Playfield(layout(deal, trial))
        opened += sum(game.open(move.cell) for move in trace_game(deal, solver, trial))
    return opened / games


def cost(board: Board, solver: Solver) -> str:
    deal, games = Deal(board, Convention.OPENING, (3, 3)), 50
    while (seconds := cpu_seconds(deal, solver, 0, games)) < SECONDS_PER_FIGURE / 2:
        games *= 3
    per_game = seconds / games
    return f"{per_game * 1e6:,.0f} µs, {per_game * 1e9 / mean_opened(deal, solver, min(games, 150)):,.0f} ns"


def slowest_game(solver: Solver, games: int) -> tuple[float, int]:
    """Time blocks of games, then single games in every block that could still hold the slowest."""
    deal = Deal(Board(16, 30, 99), Convention.SAFE, (0, 0))
    blocks = np.array([cpu_seconds(deal, solver, start, start + BLOCK) for start in range(0, games, BLOCK)])
    slowest = (0.0, 0)
    for block in np.argsort(-blocks).tolist():
        if blocks[block] <= slowest[0]:
            break
        trials = range(block * BLOCK, (block + 1) * BLOCK)
        slowest = max(slowest, *((cpu_seconds(deal, solver, trial, trial + 1), trial) for trial in trials))
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--games", type=int, default=100_000, help="among which to find the slowest")
    games, solvers = parser.parse_args().games, [Solver(name) for name in SOLVERS]
    for solver in solvers:  # compile
        play_games(Deal(Board(1, 1, 0), Convention.SAFE, (0, 0)), solver, 0, 1)
    sizes = [
        Board(rows, cols, round(rows * cols * 99 / 480)) for rows, cols in [(16, 30), (50, 50), (100, 100)]
    ]
    densities = [Board(16, 30, 480 * percent // 100) for percent in (5, 10, 15, 25, 30, 40)]
    print("| Board | " + " | ".join(f"`{name}`" for name in SOLVERS) + " |\n" + "| --- " * 4 + "|")
    for board in sizes + densities:
        label = f"{board.cols}x{board.rows}, {board.mines / board.cells:.0%}"
        print(f"| {label} | " + " | ".join(cost(board, solver) for solver in solvers) + " |", flush=True)
    for solver in solvers:
        seconds, trial = slowest_game(solver, games)
        print(f"Slowest of {games:,} for {solver.name}: {seconds * 1e3:,.1f} ms (trial {trial})", flush=True)


if __name__ == "__main__":
    main()
