"""Loads every kernel that a request can use. The process that workers are forked from imports this once."""

import gc
import signal

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the workers too: end without a traceback


def _warm_up() -> None:
    from minesweep.base.compiling import compile_engine
    from minesweep.web import app, games, positions, reviews  # noqa: F401

    compile_engine(["advice", "batch", "chances", "rollouts", "no_guess"])
    for no_guess in (True, False):
        deal = games.DealBody(mines=1, click=(0, 0), no_guess=no_guess, seed="0" * 15)
        games.open_cells(games.Clicks(deal=deal, rows=["H" * 9] * 9, cells=[(0, 0)]))
    actions = [reviews.ActionBody(cells=cells) for cells in ([(0, 0)], [(0, 1), (1, 0)])]  # ends in a chord
    reviews.start_chance(reviews.PlayedBody(layout=[".*.", "..."], actions=actions))
    positions.explain(positions.PositionBody(rows=["HH1HH"], mines=1))
    positions.explain(positions.PositionBody(rows=["1" + "H" * 29, *["H" * 30] * 15], mines=99, rollouts=2))


_warm_up()
gc.freeze()  # so that a worker's collector does not copy the memory that it shares
