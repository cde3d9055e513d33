"""Players' replay files: those of Arbiter, Viennasweeper, Metasweeper and Minesweeper Clone."""

import json
import subprocess
import sys
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
from more_itertools import last

from minesweep.base.errors import InputError, MinesweepError
from minesweep.base.wording import printable
from minesweep_engine.game.record import Action, Record
from minesweep_engine.game.rules import HIDDEN

SUFFIXES = (".avf", ".rmv", ".evf", ".mvf")
MOST_BYTES = 4_000_000  # a game of expert takes under 100 kB
_MOST_SECONDS = 30
_CHILD = Path(__file__).with_name("replay_child.py")
_KNOWN = "Arbiter (.avf), Viennasweeper (.rmv), Metasweeper (.evf) and Minesweeper Clone 0.97 (.mvf)"
# By the number that a file gives as its mode. Standard play is 0.
_VARIANTS = {1: "a board that was seen before", 2: "cheats on", 4: "a first click that always opens an area"}
_VARIANTS |= dict.fromkeys((5, 6, 7, 8), "a board that needs no guess")
_VARIANTS |= dict.fromkeys((9, 10), "mines that move away from guesses")


class RecordedGame(NamedTuple):
    record: Record  # its clock starts at the first click
    won: bool
    three_bv: int
    three_bv_cleared: int  # less than `three_bv` in a lost game

    @property
    def facts(self) -> dict[str, Any]:
        """Return the board's size and mines, and the game's 3BV, time, 3BV per second and outcome."""
        layout, seconds = self.record.layout, self.record.actions[-1].seconds
        return {
            "rows": layout.shape[0],
            "cols": layout.shape[1],
            "mines": int(layout.sum()),
            "three_bv": self.three_bv,
            "seconds": seconds,
            "three_bv_per_second": self.three_bv_cleared / seconds if seconds else None,
            "won": self.won,
        }


def read_replay(path: Path) -> RecordedGame:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the replay {printable(str(path))}: {error.strerror}.") from None
    return parse_replay(str(path), data)


def parse_replay(name: str, data: bytes) -> RecordedGame:
    """Read a replay file's bytes, in the format that its name ends with. Raise `InputError` if that fails."""
    try:
        return _played_through(_parsed(PurePath(name).suffix.lower(), data))
    except InputError as error:
        raise InputError(f"cannot review the replay {printable(name)}: {error}") from None


def _parsed(suffix: str, data: bytes) -> dict[str, Any]:
    if suffix == ".rawvf":
        raise InputError("a .rawvf is a transcript, which is not read. Give the file that it was made from.")
    if suffix not in SUFFIXES:
        raise InputError(f"only the files of {_KNOWN} are read, and they are told by their suffix.")
    if len(data) > MOST_BYTES:
        raise InputError(f"it is past the limit of {MOST_BYTES // 1_000_000} MB.")
    command = [sys.executable, "-P", str(_CHILD), suffix]  # -P: our own modules must not shadow Python's
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"reading it takes more than the limit of {_MOST_SECONDS} s.") from None
    if b"ModuleNotFoundError" in child.stderr:
        raise MinesweepError("replay files need the package ms-toollib. Install minesweep again.")
    if child.returncode:
        old = ", or from a Minesweeper Clone before 0.97" if suffix == ".mvf" else ""
        raise InputError(f"it is cut short, damaged, or no {suffix} file at all{old}.")
    game: dict[str, Any] = json.loads(child.stdout)
    if mode := game["mode"]:
        variant = _VARIANTS.get(mode, f"mode {mode}")
        raise InputError(f"it is of a variant of the game ({variant}), where the usual odds need not hold.")
    return game


def _played_through(game: dict[str, Any]) -> RecordedGame:
    """Replay a parsed file's clicks in our engine, and return the game.

    Raise `InputError` if the game is unfinished, or if it opens other cells than ms_toollib says it does.
    """
    from minesweep_engine.play.walk import Walk, walk

    start = next((seconds for _, flag, seconds in game["actions"] if not flag), None)
    if start is None:
        raise InputError("no cell is opened in it.")
    actions = [
        Action([(row, col) for row, col in cells], flag, round(max(seconds - start, 0.0), 3))
        for cells, flag, seconds in game["actions"]
    ]
    record = Record(np.array(game["layout"]), actions)
    try:
        three_bv, turn = Walk(record.layout).three_bv, last(walk(record))
    except ValueError as error:
        raise InputError(f"it is damaged: {error}.") from None
    if not np.array_equal(turn.after != HIDDEN, game["opened"]):
        raise InputError("its clicks open other cells than they do under the standard rules.")
    won = record.is_won(turn.after)
    if not (won or record.hits_a_mine):
        raise InputError("it stops before the end of the game: the file is cut short, or the game was left.")
    return RecordedGame(record, won, three_bv, game["three_bv_cleared"])
