"""Runs a Python solver as a program that speaks the line protocol of docs/own-solver.md.

In a process of its own, a solver cannot reach the mines, can be stopped at its time limit, and takes
no worker down when it crashes.
"""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.players.own.hosting import Hosted, Pipes, connect


class Turn:
    """What `choose` is given."""

    def __init__(self, rows: Sequence[str], mines: int, rng: np.random.Generator, referee: Pipes) -> None:
        symbols = np.frombuffer("".join(rows).encode(), np.int8).reshape(len(rows), -1)
        self.view: NDArray[np.int8] = np.where(symbols == ord("H"), -1, symbols - ord("0")).astype(np.int8)
        self.view.flags.writeable = False
        self.mines = mines
        self.rng = rng
        self._referee: Pipes | None = referee
        self._probabilities: NDArray[np.float64] | None = None

    def probabilities(self) -> NDArray[np.float64]:
        """Each cell's chance of holding a mine; NaN where it is revealed."""
        if self._probabilities is None:
            if self._referee is None:
                raise RuntimeError("ask for probabilities() during the move that the position belongs to")
            self._referee.say("odds")
            _, *words = self._referee.lines.readline().split()
            self._probabilities = np.array(words, np.float64).reshape(self.view.shape)
        return self._probabilities.copy()


def format_cells(choice: Any) -> str:
    try:
        several = isinstance(choice, np.ndarray) or not np.iterable(choice)
        cells = np.asarray(choice if several else list(choice))
    except ValueError:  # ragged
        cells = np.empty(0)
    if cells.dtype.kind not in "iu" or cells.ndim not in (1, 2) or cells.shape[-1] != 2 or not cells.size:
        raise TypeError(f"choose must return (row, col) or several, in whole numbers, not {choice!r:.60}")
    return " ".join(map(str, cells.ravel().tolist()))


def serve(referee: Pipes, code: Hosted) -> None:
    solver, mines, rng = None, 0, np.random.default_rng(0)
    for line in referee.lines:
        word, *rest = line.split()
        if word == "game":
            # Nothing carries over between games, so a result cannot depend on which shard it is in.
            solver, mines, seed = None, int(rest[2]), int(rest[3])
            rng = np.random.default_rng(seed)
            random.seed(seed)
            np.random.seed(seed)
        elif word == "view":
            position = Turn(rest, mines, rng, referee)
            try:
                solver = code.call() if solver is None else solver
                reply = "open " + format_cells(solver.choose(position))
            except (Exception, SystemExit) as error:
                reply = "error " + code.describe(error)
            position._referee = None
            referee.say(reply)
        elif word == "end":
            referee.say("ok")


def main() -> None:
    referee, code = connect()
    try:
        if not callable(getattr(code.call(), "choose", None)):
            raise TypeError("it has no method choose(position)")
    except (Exception, SystemExit) as error:
        referee.say("error " + code.describe(error))
        return
    referee.say("hello python 1")
    serve(referee, code)
