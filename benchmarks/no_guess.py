"""Time the repair of dense boards until they need no guess, in CPU time on one core, as rows of a sweep.

    python benchmarks/no_guess.py

Uniform boards are timed in peers.py, beside ms_toollib's.
"""

import time

from minesweep.kinds import KINDS
from minesweep.model.point import Point
from minesweep_engine.game.rules import Board, Convention, Deal

KIND = KINDS["no_guess"]


def point_on(board: Board, method: str) -> Point:
    deal = Deal(board, Convention.OPENING, (board.rows // 2, board.cols // 2))
    point = Point.dealt(KIND.name, deal, logic="exact", method=method)
    KIND.compute(point, 0, 1)  # compiles, and runs the pilot
    return point


def main() -> None:
    for board in (Board(9, 9, 35), Board(16, 16, 99), Board(16, 30, 170)):
        point, seconds = point_on(board, "repair"), []
        for trial in range(500):
            start = time.process_time()
            KIND.compute(point, trial, trial + 1)
            seconds.append(time.process_time() - start)
        mean, slowest = 1e3 * sum(seconds) / len(seconds), 1e3 * max(seconds)
        print(f"repair, {point.columns['board']}: {mean:.2f} ms a board, the slowest of 500 {slowest:.1f} ms")


if __name__ == "__main__":
    main()
