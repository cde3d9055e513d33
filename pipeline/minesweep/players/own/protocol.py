"""Our side of the line protocol that docs/own-solver.md describes."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from minesweep.players.own.process import Process, SolverError
from minesweep_engine.game.rules import Board, Cell

_GREETING = re.compile(r"hello\s+(\w[\w.+-]{0,63})\s+(\w[\w.+-]{0,63})", re.ASCII)
_CELLS = re.compile(r"open(\s+-?\d{1,18}\s+-?\d{1,18})+", re.ASCII)


class GaveUpError(SolverError):
    """The solver itself reported an error, so the conversation is still in step."""


def greeting(process: Process, opening_line: str | None, seconds: float) -> tuple[str, str]:
    """The name and version that a new process states."""
    with _limit(seconds, "no greeting (is the output flushed?)") as deadline:
        if opening_line:
            process.send(opening_line, deadline)
        line = _reply(process, deadline)
    match = _GREETING.fullmatch(line)
    if not match:
        raise _garbled(line, "hello NAME VERSION")
    return match[1], match[2]


def begin_game(process: Process, board: Board, seed: int, seconds: float) -> None:
    with _limit(seconds, "no input read") as deadline:
        process.send(f"game {board.rows} {board.cols} {board.mines} {seed}", deadline)


def ask_move(
    process: Process, rows: Sequence[str], odds: Callable[[], Iterable[float]], seconds: float
) -> list[Cell]:
    with _limit(seconds, "no move") as deadline:
        process.send("view " + " ".join(rows), deadline)
        answer = None
        while (line := _reply(process, deadline)) == "odds":
            if answer is None:
                asked = time.monotonic()
                answer = "odds " + " ".join(map(repr, odds()))
                deadline += time.monotonic() - asked  # our counting is not on the solver's clock
            process.send(answer, deadline)
    if not _CELLS.fullmatch(line):
        raise _garbled(line, "open ROW COL")
    numbers = [int(word) for word in line.split()[1:]]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def end_game(process: Process, won: bool, seconds: float) -> None:
    """The reply proves that no stray line is left over to spoil the next game."""
    with _limit(seconds, "no 'ok' after 'end'") as deadline:
        process.send("end won" if won else "end lost", deadline)
        line = process.receive(deadline)
    if line != "ok":
        raise _garbled(line, "ok")


def _reply(process: Process, deadline: float) -> str:
    line = process.receive(deadline)
    word, _, text = line.partition(" ")
    if word == "error":
        raise GaveUpError(text or "the solver gave up")
    return line


def _garbled(line: str, wanted: str) -> SolverError:
    return SolverError(f"garbled output: expected {wanted!r}, got {line[:60]!r}")


@contextmanager
def _limit(seconds: float, what: str) -> Iterator[float]:
    try:
        yield time.monotonic() + seconds
    except TimeoutError:
        raise SolverError(f"time limit: {what} within {seconds:g} s") from None
