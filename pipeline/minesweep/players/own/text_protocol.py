"""Our side of the line protocol for programs, which docs/reference/own-code.md describes."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from minesweep.boards.text import view_rows
from minesweep.players.own.process import Process, SolverError, time_limit
from minesweep.players.own.protocol import Fault, Greeting, SentPosition, SolverAnswer
from minesweep_engine.game.rules import Board

if TYPE_CHECKING:
    from minesweep.players.own.protocol import Odds

_GREETING = re.compile(
    r"hello\s+(\w[\w.+-]{0,63})\s+(\w[\w.+-]{0,63})((?:\s+(?:guesses_only|unrepeatable))*)", re.ASCII
)
_CELLS = re.compile(r"open(\s+-?\d{1,18}\s+-?\d{1,18})+", re.ASCII)


def greeting(process: Process, seconds: float) -> Greeting:
    with time_limit(seconds, "no greeting (is the output flushed?)") as deadline:
        line = process.receive(deadline)
    if not (match := _GREETING.fullmatch(line)):
        raise _garbled(line, "hello NAME VERSION")
    return Greeting(match[1], match[2], "guesses_only" in match[3], "unrepeatable" not in match[3])


def ask(
    process: Process, board: Board, positions: Sequence[SentPosition], odds: "Odds", seconds: float
) -> Iterator[SolverAnswer]:
    (position,) = positions
    if position.is_new:
        end_game(process, False, seconds)
    view = np.frombuffer(position.view, np.int8).reshape(board.rows, board.cols)
    written_odds = cache(lambda: "odds " + " ".join(map(repr, odds(0).ravel().tolist())))
    with time_limit(seconds, "no move") as deadline:
        if position.is_new:
            process.in_game = True
            process.send(f"game {board.rows} {board.cols} {board.mines} {position.seed}", deadline)
        process.send("view " + " ".join(view_rows(view)), deadline)
        while (line := process.receive(deadline)) == "odds":
            if not written_odds.cache_info().currsize:  # our counting is not on the solver's clock
                asked, _ = time.monotonic(), written_odds()
                deadline += time.monotonic() - asked
            process.send(written_odds(), deadline)
    word, _, text = line.partition(" ")
    if word == "error":
        yield SolverAnswer(0, fault=Fault(f"gave up: {text}"))
    elif _CELLS.fullmatch(line):
        numbers = [int(word) for word in line.split()[1:]]
        yield SolverAnswer(0, list(zip(numbers[::2], numbers[1::2], strict=True)))
    else:
        raise _garbled(line, "open ROW COL")


def end_game(process: Process, won: bool, seconds: float) -> None:
    """Tell a program that its game is over, and wait for its `ok`.

    Waiting ensures that no stray line of output is taken for a move in the next game.
    """
    if process.in_game:
        with time_limit(seconds, "no 'ok' after 'end'") as deadline:
            process.send("end won" if won else "end lost", deadline)
            line = process.receive(deadline)
        if line != "ok":
            raise _garbled(line, "ok")
        process.in_game = False


def _garbled(line: str, wanted: str) -> SolverError:
    return SolverError(f"garbled output: expected {wanted!r}, got {line[:60]!r}")
