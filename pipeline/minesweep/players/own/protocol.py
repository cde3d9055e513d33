"""The messages between the referee and a user's solver: a list of positions, and an answer to each.

A Python solver's process (`host.py`) receives pickled requests and sends pickled replies. For any other
program, `text_protocol` sends the same positions as lines of text, one position at a time.
"""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from minesweep.players.own.process import Process, SolverError, time_limit
from minesweep_engine.game.rules import Board

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    # maps a position's index in the request to its mine probabilities
    Odds = Callable[[int], NDArray[np.float64]]


class Greeting(NamedTuple):
    """What a user's code says about itself once it has started."""

    name: str = ""  # Python code is named and versioned by us
    version: str = ""
    guesses_only: bool = False
    repeatable: bool = True
    takes_batches: bool = False
    opened: tuple[str, ...] = ()  # the files that Python code read as it started
    parameters: tuple[str, ...] = ()  # the names that a Python solver's constructor takes

    def plays_as(self, other: "Greeting") -> bool:
        return self._replace(opened=(), parameters=()) == other._replace(opened=(), parameters=())


class Fault(NamedTuple):
    """An exception that the user's Python code raised, sent in place of its reply."""

    message: str
    trace: str = ""


class SentPosition(NamedTuple):
    game: int  # a key that no other game in play has
    seed: int
    answers: int  # how many the solver has given in this game so far
    view: bytes
    is_new: bool  # the process has not seen this game, and must forget any other that had its key
    rng: Any = None  # for a game that is new but under way: the state of its generator


class SolverAnswer(NamedTuple):
    place: int  # in the request
    cells: Sequence[Sequence[int]] = ()
    error: str | None = None  # an answer that is no move. It ends the game
    fault: Fault | None = None  # the solver gave no answer, so the position may be asked again
    rng: Any = None  # the state of the game's generator, if the solver has used it
    tokens: tuple[int, int] | None = None  # that a language model read and wrote for this answer


def total_tokens(counts: Sequence[tuple[int, int] | None]) -> tuple[int, int] | None:
    """Add up pairs of tokens read and written. If one pair is unknown, so is the sum."""
    known = [count for count in counts if count]
    return (sum(at[0] for at in known), sum(at[1] for at in known)) if len(known) == len(counts) else None


def message_from(process: Process, deadline: float) -> Any:
    message = process.receive_message(deadline)
    if isinstance(message, Fault):
        raise SolverError(*message)
    return message


def greeting(process: Process, order: object, seconds: float) -> Greeting:
    with time_limit(seconds, "no start") as deadline:
        process.send(pickle.dumps(order), deadline)
        return Greeting(*message_from(process, deadline))


def ask(
    process: Process,
    board: Board,
    positions: Sequence[tuple[Any, ...]],
    odds: "Odds",
    seconds: float,
    all_odds: bytes = b"",
) -> Iterator[SolverAnswer]:
    """Send positions to a Python solver, and yield its answers as they come.

    Each position has the fields of `SentPosition`. `odds` computes a position's mine probabilities when the
    solver asks, unless `all_odds` already has those of every position as bytes. Raise `SolverError` if the
    process fails, or is silent for `seconds`.
    """
    request = pickle.dumps((board.rows, board.cols, board.mines, list(map(tuple, positions)), all_odds))
    left = len(positions)
    while left:
        with time_limit(seconds, "no move") as deadline:
            process.send(request, deadline)
            while isinstance(reply := message_from(process, deadline), int):
                asked = time.monotonic()
                counted = pickle.dumps(odds(reply).tobytes())
                deadline += time.monotonic() - asked  # our counting is not on the solver's clock
                process.send(counted, deadline)
        request, left = b"", left - len(reply)
        yield from map(SolverAnswer._make, reply)
