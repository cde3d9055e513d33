"""A solver's answers in games that are not stored yet, so that an interrupted game can be continued.

In a run folder they wait in `begun/POINT/START-STOP.jsonl`, a line for each answer, until those trials are
stored.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from minesweep.base.secrets import without_secrets

BEGUN = "begun"


class Entry(NamedTuple):
    trial: int
    number: int  # of the answer, within its game
    clicks: list[int]
    error: str | None
    rng: Any
    tokens: tuple[int, int] | None


@dataclass
class Log:
    games: dict[int, list[Entry]] = field(default_factory=dict)  # by trial
    folder: Path | None = None
    opened_list: Path | None = None  # where the run folder lists the files that the solver opens
    faults: dict[int, str] = field(default_factory=dict)  # by trial: the fault that ended its game
    secrets: Mapping[str, str] = field(default_factory=dict)  # kept out of the errors that are saved
    trace: str = ""  # the first traceback among those faults

    @classmethod
    def read(cls, folder: Path, start: int, stop: int, opened_list: Path) -> Self:
        log = cls(folder=folder, opened_list=opened_list)
        files = [file for file, first, last in saved_in(folder) if first < stop and start < last]
        entries = {
            entry[:2]: entry for file in files for entry in _entries(file) if start <= entry.trial < stop
        }
        for _, entry in sorted(entries.items()):
            if entry.number == len(game := log.games.setdefault(entry.trial, [])):
                game.append(entry)
        return log

    def save(self, entries: Iterable[Entry], start: int, stop: int) -> None:
        """Append answers to the log file of trials `start` to `stop`.

        Do nothing if this machine cannot see the run folder.
        """
        entries = (at._replace(error=at.error and without_secrets(at.error, self.secrets)) for at in entries)
        if self.folder and (lines := "".join(f"\n{json.dumps(entry)}" for entry in entries)):
            with suppress(FileNotFoundError), (self.folder / f"{start}-{stop}.jsonl").open("a") as file:
                file.write(lines)

    def forget(self, start: int, stop: int) -> None:
        for trial in range(start, stop):
            self.games.pop(trial, None)
            self.faults.pop(trial, None)
        if self.folder:
            (self.folder / f"{start}-{stop}.jsonl").unlink(missing_ok=True)


def saved_in(folder: Path) -> Iterator[tuple[Path, int, int]]:
    """Yield each file of answers in a point's folder, with the range of trials that it may hold."""
    for file in folder.glob("*-*.jsonl"):
        start, _, stop = file.stem.partition("-")
        if start.isdecimal() and stop.isdecimal():
            yield file, int(start), int(stop)


def _entries(file: Path) -> Iterator[Entry]:
    for line in file.read_bytes().splitlines():
        with suppress(ValueError):  # a kill may have cut it short
            yield Entry(*json.loads(line))
