"""This checkout beside another version, in one run.

    python benchmarks/beside.py OTHER/.venv/bin/python [WORK ...]

The sides take turns, and each is given its best round. Play is timed in CPU time, on classic expert, and the
last column says whether both sides gave the same rows. The works named `first-...` run a whole command from
an empty cache, once a side. They take minutes, so they run only when named. `small-run`, `long-run` and
`many-rows` are whole commands too, once all is compiled.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.play.games import play_games
from minesweep_engine.play.no_guess import find_boards
from minesweep_engine.solvers.registry import Solver

EXPERT = Board(16, 30, 99)
CLASSIC, MODERN = Deal(EXPERT, Convention.SAFE, (0, 0)), Deal(EXPERT, Convention.OPENING, (3, 3))


def games(name: str, trials: int) -> Iterable[ArrayLike]:
    played = play_games(CLASSIC, Solver(name), 0, trials)
    return played._replace(last_risk=played.last_risk.round(9))  # its last bits follow the order of a sum


def no_guess_boards(trials: int) -> Iterable[ArrayLike]:
    return find_boards(MODERN, Logic.EXACT, False, 0, trials, 2**62)


PLAY = {
    "safest": (partial(games, "safest"), 10_000),
    "fast": (partial(games, "fast"), 2000),
    "best": (partial(games, "best"), 400),
    "no-guess": (no_guess_boards, 1000),
}
POSITION = "0001?????\n0001?????\n1122?????\n2?2??????\n?233?????\n111??????\n"
GAMES = ["run", "experiment=games", "out=run"]
COMMANDS = {
    "first-analyze": ["analyze", "position.txt", "--mines", "11"],
    "first-sweep": [*GAMES, "solver=fast", "trials=100", "workers=0"],
    "small-run": [*GAMES, "board=expert", "trials=1000"],
    "long-run": [*GAMES, "board=expert", "trials=2e6"],
    "many-rows": [*GAMES, "board=beginner", "trials=1e7", "workers=0"],
}


def answer_requests() -> None:
    """One side: for each work named on standard input, print its rate and a hash of its rows."""
    for name in sys.stdin:
        work, trials = PLAY[name.strip()]
        start = time.process_time()
        columns = work(trials)
        rate = trials / (time.process_time() - start)
        rows = hashlib.sha256(b"".join(np.asarray(column).tobytes() for column in columns))
        print(rate, rows.hexdigest(), flush=True)


def ask(side: subprocess.Popen[str], name: str) -> tuple[float, str]:
    print(name, file=side.stdin, flush=True)
    rate, rows = side.stdout.readline().split()
    return float(rate), rows


def compare_play(pythons: list[str], name: str, rounds: int) -> None:
    start = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with start([pythons[0], __file__, "--side"]) as ours, start([pythons[1], __file__, "--side"]) as theirs:
        answers = [(ask(ours, name), ask(theirs, name)) for _ in range(rounds)]
    (rate, rows), (other_rate, other_rows) = map(max, zip(*answers, strict=True))
    sameness = "the same rows" if rows == other_rows else "OTHER ROWS"
    print(f"{name:14} {rate:9,.0f} against {other_rate:9,.0f} a second  {rate / other_rate:.2f}x  {sameness}")


def time_command(python: str, arguments: list[str], cold: bool) -> tuple[float, float]:
    """Seconds of CPU time, those of its child processes included, and seconds on the clock."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "position.txt").write_text(POSITION)
        command = [str(Path(python).absolute().with_name("minesweep")), *arguments]
        before = os.times()
        environment = {**os.environ, "MINESWEEP_CACHE_DIR": folder} if cold else None
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        spent = np.subtract(os.times(), before)
    return spent[2] + spent[3], spent[4]


def compare_command(pythons: list[str], name: str, rounds: int) -> None:
    cold = name.startswith("first-")
    turns = [
        [time_command(python, COMMANDS[name], cold) for python in pythons]
        for _ in range(1 if cold else rounds)
    ]
    times = np.min(turns, axis=0)
    for unit, ours, theirs in zip(("CPU-seconds", "on the clock"), *times, strict=True):
        print(f"{name:14} {ours:9.2f} against {theirs:9.2f} {unit}  {theirs / ours:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="the interpreter in which the other version is installed")
    parser.add_argument("works", nargs="*", default=[*PLAY, "small-run"], help=", ".join([*PLAY, *COMMANDS]))
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_intermixed_args()
    pythons = [sys.executable, arguments.python]
    if unknown := set(arguments.works) - {*PLAY, *COMMANDS}:
        parser.error(f"no work is called {unknown.pop()}")
    for name in arguments.works:
        if name in PLAY:
            compare_play(pythons, name, arguments.rounds)
        else:
            compare_command(pythons, name, arguments.rounds)


if __name__ == "__main__":
    answer_requests() if sys.argv[1:] == ["--side"] else main()
