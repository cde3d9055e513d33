"""The process that runs a user's Python solver.

In its own process the solver cannot read the mines, can be stopped at its time limit, and cannot crash a
worker. The process replies to each request of `protocol` with lists of answers. It may first send an integer,
which asks for the mine probabilities of the position at that index in the request.
"""

import inspect
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minesweep.players.own.hosting import Hosted, Pipes, connect
from minesweep.players.own.protocol import Fault, Greeting, SentPosition, SolverAnswer

_PAUSE = 0.01  # seconds between replies. Each one gives the next move its own time limit


class Seat:
    """The state of one game in this process: the solver's instance, and its random generator."""

    def __init__(self, seed: int, rng_state: Any) -> None:
        self.seed, self._rng_state = seed, rng_state  # as it was after the last answer
        self.solver: Any = None

    @cached_property
    def rng(self) -> np.random.Generator:
        rng = np.random.default_rng(self.seed)
        if self._rng_state:
            rng.bit_generator.state = self._rng_state
        return rng

    def keep_rng(self) -> Any:
        if "rng" in vars(self):
            self._rng_state = self.rng.bit_generator.state
        return self._rng_state

    def rewind_rng(self) -> None:
        """Put the generator back as it was after the last answer, so that a retry draws the same numbers."""
        self.rng.bit_generator.state = self._rng_state or np.random.default_rng(self.seed).bit_generator.state


class Turn:
    """The position that a solver's `choose` is given."""

    def __init__(
        self,
        view: NDArray[np.int8],
        mines: int,
        asked: SentPosition,
        seat: Seat,
        place: int,
        odds: memoryview,
    ) -> None:
        self.view, self.mines = view, mines
        self._asked, self._seat, self._place, self._odds = asked, seat, place, odds
        self._referee: Pipes | None = None

    @cached_property
    def rng(self) -> np.random.Generator:
        return self._seat.rng

    def probabilities(self) -> NDArray[np.float64]:
        """Return each cell's exact chance of holding a mine, with NaN where the cell is revealed."""
        if not self._odds:
            if self._referee is None:
                raise RuntimeError("ask for probabilities() during the move that the position belongs to")
            self._referee.send(self._place)
            self._odds = self._referee.receive()
        return np.ndarray(self.view.shape, np.float64, self._odds).copy()

    def _seed_globals(self) -> None:
        seed = (self._seat.seed + self._asked.answers * 0x9E3779B1) % 2**32
        random.seed(seed)
        np.random.seed(seed)

    def _failure(self, fault: Fault) -> SolverAnswer:
        self._seat.rewind_rng()
        return SolverAnswer(self._place, fault=fault)

    def _answer(self, choice: Any) -> SolverAnswer:
        if isinstance(choice, SolverAnswer):  # the chat solver returns a whole answer, with its token counts
            return choice._replace(place=self._place)
        try:
            several = isinstance(choice, np.ndarray) or not np.iterable(choice)
            cells = np.asarray(choice if several else list(choice))
        except ValueError:  # ragged
            cells = np.empty(0)
        if cells.dtype.kind not in "iu" or cells.ndim not in (1, 2) or cells.shape[-1] != 2 or not cells.size:
            wanted = "choose must return (row, col) or several, in whole numbers"
            return SolverAnswer(self._place, error=f"illegal move: {wanted}, not {choice!r:.60}")
        return SolverAnswer(self._place, cells.reshape(-1, 2).tolist(), rng=self._seat.keep_rng())


def rounds(referee: Pipes) -> Iterator[list[Turn]]:
    """Yield a list of `Turn`s for each request. A new game gets a fresh `Seat`, even if its key is reused."""
    seats: dict[int, Seat] = {}
    for rows, cols, mines, positions, all_odds in referee.requests():
        turns, odds, size = [], memoryview(all_odds), len(all_odds) // len(positions)
        for place, asked in enumerate(map(SentPosition._make, positions)):
            if asked.is_new:
                seats[asked.game] = Seat(asked.seed, asked.rng)
            view = np.ndarray((rows, cols), np.int8, asked.view)  # read-only, as the bytes are
            turns.append(
                Turn(view, mines, asked, seats[asked.game], place, odds[place * size : (place + 1) * size])
            )
            turns[-1]._referee = referee
        yield turns
        for turn in turns:
            turn._referee = None


def choose(code: Hosted, turn: Turn) -> SolverAnswer:
    """Ask the game's own instance of the solver for a move, so that no game depends on another."""
    seat = turn._seat
    try:
        seat.solver = code.call() if seat.solver is None else seat.solver
        return turn._answer(seat.solver.choose(turn))
    except (Exception, SystemExit) as error:
        return turn._failure(code.fault(error))


def serve_singly(referee: Pipes, code: Hosted, interleaved: bool) -> None:
    for turns in rounds(referee):
        answers, replied = [], time.monotonic()
        for turn in turns:
            if interleaved or turn._asked.is_new:
                turn._seed_globals()
            answers.append(tuple(choose(code, turn)))
            if turn is turns[-1] or time.monotonic() > replied + _PAUSE:
                referee.send(answers)
                answers, replied = [], time.monotonic()


def serve_side_by_side(referee: Pipes, code: Hosted) -> None:
    """Answer each request's positions in parallel threads, for a solver that only waits for a server."""
    for turns in rounds(referee):
        with ThreadPoolExecutor(len(turns)) as threads:
            for done in as_completed([threads.submit(choose, code, turn) for turn in turns]):
                referee.send([tuple(done.result())])


def _single_cells(turns: list[Turn], choices: list[Any]) -> list[SolverAnswer]:
    """Convert all choices to answers in one step if each is a single cell. Otherwise return []."""
    if not all(type(choice) in (tuple, list, np.ndarray) for choice in choices):
        return []
    try:
        cells = np.array(choices)
    except ValueError:  # ragged
        return []
    if cells.dtype.kind not in "iu" or cells.shape[1:] != (2,):
        return []
    pairs = zip(turns, cells.tolist(), strict=True)
    return [SolverAnswer(turn._place, [cell], None, None, turn._seat.keep_rng()) for turn, cell in pairs]


def serve_batches(referee: Pipes, code: Hosted, choose_batch: Callable[[list[Turn]], Any]) -> None:
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it would give a
    # batch's megabytes back to the system after every request, which was a third of this process's time.
    np.empty(16 << 20, np.uint8)
    for turns in rounds(referee):
        turns[0]._seed_globals()
        try:
            choices = list(choose_batch(list(turns)))
            if len(choices) != len(turns):
                raise ValueError(f"choose_batch returned {len(choices)} moves for {len(turns)} positions")
            answers = _single_cells(turns, choices) or list(map(Turn._answer, turns, choices))
        except (Exception, SystemExit) as error:
            fault = code.fault(error)
            answers = [turn._failure(fault) for turn in turns]
            if len(turns) > 1:  # the referee will try fewer, so no row may ever show this
                print(f"choose_batch failed on {len(turns)} positions: {fault.message}")
        referee.send(list(map(tuple, answers)))


def _parameters(code: Hosted) -> tuple[str, ...]:
    """Name the parameters of the solver's class, and of the bases that it passes `**kwargs` on to."""
    names: list[str] = []
    for target in getattr(code.target, "__mro__", [code.target]):
        with suppress(TypeError, ValueError):  # compiled code may have no signature
            parameters = inspect.signature(target).parameters.values()
            names += [each.name for each in parameters]
            if all(each.kind is not each.VAR_KEYWORD for each in parameters):
                break
    return tuple(names)


def main() -> None:
    referee, code = connect()
    try:
        solver = code.call()
        takes_batches = callable(getattr(solver, "choose_batch", None))
        if not (takes_batches or callable(getattr(solver, "choose", None))):
            raise TypeError("it has no method choose(position) or choose_batch(positions)")
        guesses_only = bool(getattr(solver, "guesses_only", False))
        repeatable = bool(getattr(solver, "repeatable", True))
    except (Exception, SystemExit) as error:
        referee.send(code.fault(error))
        return
    referee.send(Greeting("", "", guesses_only, repeatable, takes_batches, code.started(), _parameters(code)))
    if takes_batches:
        serve_batches(referee, code, solver.choose_batch)
    elif getattr(solver, "_waits_for_a_server", False):
        serve_side_by_side(referee, code)
    else:
        del solver  # each game gets its own
        serve_singly(referee, code, interleaved=guesses_only)
