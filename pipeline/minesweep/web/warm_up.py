"""Loads every kernel that a request can use. The process that workers are forked from imports this once."""

import gc
import signal

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the workers too: end without a traceback


def _warm_up() -> None:
    from minesweep.base.compiling import compile_engine
    from minesweep.web import games, positions, reviews, sources  # noqa: F401

    compile_engine(["advice", "batch", "rollouts", "no_guess"])
    for no_guess in (True, False):
        games.deal(games.NewGame(board="beginner", no_guess=no_guess, cell=(0, 0))).three_bv  # noqa: B018
    actions = [reviews.ActionBody(cells=cells) for cells in ([(0, 0)], [(0, 1), (1, 0)])]  # ends in a chord
    reviews.start_chance(reviews.PlayedBody(layout=[".*.", "..."], actions=actions))
    positions.explain(positions.PositionBody(rows=["HH1HH"], mines=1))
    positions.explain(positions.PositionBody(rows=["1" + "H" * 29, *["H" * 30] * 15], mines=99))


_warm_up()
gc.freeze()  # so that a worker's collector does not copy the memory that it shares
