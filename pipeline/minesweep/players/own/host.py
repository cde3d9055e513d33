"""Runs a Python solver as a program.

In a process of its own, a solver cannot reach the mines, can be stopped at its time limit, and takes
no worker down when it crashes.

Each line that it reads is a turn in one or more games: their views in base64, then JSON with the board and
each game's key, seed and answers so far. It replies in JSON with each game's cells, or with `error TEXT`
for them all. Before that, `odds N` asks for the probabilities of game N.
"""

import json
import random
from base64 import b64decode
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.players.own.hosting import Hosted, Pipes, connect


class Dice:
    """A game's generator, which is made only if the solver uses it."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)


class Turn:
    """What `choose` is given."""

    def __init__(self, view: NDArray[np.int8], mines: int, dice: Dice, place: int, referee: Pipes) -> None:
        self.view, self.mines = view, mines
        self._dice, self._place = dice, place
        self._referee: Pipes | None = referee
        self._probabilities: NDArray[np.float64] | None = None

    @cached_property
    def rng(self) -> np.random.Generator:
        return self._dice.rng

    def probabilities(self) -> NDArray[np.float64]:
        """Each cell's chance of holding a mine; NaN where it is revealed."""
        if self._probabilities is None:
            if self._referee is None:
                raise RuntimeError("ask for probabilities() during the move that the position belongs to")
            self._referee.say(f"odds {self._place}")
            odds = np.frombuffer(b64decode(self._referee.lines.readline()))
            self._probabilities = odds.reshape(self.view.shape)
        return self._probabilities.copy()


def cells_of(choice: Any) -> Any:
    """A list of cells, or the text of an error."""
    try:
        several = isinstance(choice, np.ndarray) or not np.iterable(choice)
        cells = np.asarray(choice if several else list(choice))
    except ValueError:  # ragged
        cells = np.empty(0)
    if cells.dtype.kind not in "iu" or cells.ndim not in (1, 2) or cells.shape[-1] != 2 or not cells.size:
        shown = " ".join(f"{choice!r:.60}".split())
        return f"TypeError: choose must return (row, col) or several, in whole numbers, not {shown}"
    return cells.reshape(-1, 2).tolist()


def serve(referee: Pipes, code: Hosted, batched: Any) -> None:
    """`batched` is the one instance that plays every game, if the class has `choose_batch`."""
    solver, dice = None, dict[int, Dice]()
    for line in referee.lines:
        encoded, _, turn = line.partition(" ")
        rows, cols, mines, games = json.loads(turn)
        views = np.frombuffer(b64decode(encoded), np.int8).reshape(-1, rows, cols)
        dice = {key: dice[key] if answers else Dice(seed) for key, seed, answers in games}
        if new_seeds := [seed for _, seed, answers in games if not answers]:
            # Nothing carries over between games, so a result cannot depend on which shard it is in.
            solver = None
            random.seed(new_seeds[0])
            np.random.seed(new_seeds[0])
        positions = [Turn(_own(views[at]), mines, each, at, referee) for at, each in enumerate(dice.values())]
        try:
            if batched is None:
                solver = code.call() if solver is None else solver
                choices = [solver.choose(positions[0])]
            elif len(choices := list(batched.choose_batch(list(positions)))) != len(positions):
                raise ValueError(f"choose_batch returned {len(choices)} moves for {len(positions)} positions")
            reply = json.dumps([cells_of(choice) for choice in choices])
        except (Exception, SystemExit) as error:
            reply = "error " + code.describe(error)
            if len(positions) > 1:  # the referee will try fewer, so no row may ever show this
                print(f"choose_batch failed on {len(positions)} positions: {code.describe(error)}")
        for position in positions:
            position._referee = None
        referee.say(reply)


def _own(view: NDArray[np.int8]) -> NDArray[np.int8]:
    """A read-only copy, so that nothing a solver does to one view reaches another."""
    view = view.copy()
    view.flags.writeable = False
    return view


def main() -> None:
    referee, code = connect()
    try:
        solver = code.call()
        takes_batches = callable(getattr(solver, "choose_batch", None))
        if not (takes_batches or callable(getattr(solver, "choose", None))):
            raise TypeError("it has no method choose(position) or choose_batch(positions)")
        guesses_only = bool(getattr(solver, "guesses_only", False))
    except (Exception, SystemExit) as error:
        referee.say("error " + code.describe(error))
        return
    referee.say("hello python 1" + " guesses_only" * guesses_only + " choose_batch" * takes_batches)
    solver = solver if takes_batches else None  # frees what the instance holds
    serve(referee, code, solver)
