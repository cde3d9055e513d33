"""Maintaining a run's `begun/` folder, which saves a solver's answers in games that are not stored yet.

The next attempt at those games continues from the saved answers.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from minesweep.base.ranges import Ranges
from minesweep.model.tally import Totals
from minesweep.players.own.log import BEGUN, Log, saved_in


def keep_begun(log: Log, start: int, stop: int) -> None:
    """Save the answers that a solver gave in the trials that a worker could not finish."""
    entries = [entry for trial in range(start, stop) for entry in log.games.get(trial, ())]
    if log.folder and entries:
        log.folder.mkdir(parents=True, exist_ok=True)
        log.save(entries, start, stop)


def clear_begun(root: Path, committed: Mapping[str, Totals], tidy: bool) -> None:
    """Delete the saved answers of games that are now stored. With `tidy`, delete empty folders too."""
    folders = list((root / BEGUN).glob("*"))
    for folder in (folder for folder in folders if folder.name in committed):
        for file, start, stop in saved_in(folder):
            if (committed[folder.name].stored & Ranges([(start, stop)])).count == stop - start:
                file.unlink()
    for folder in (*folders, root / BEGUN) if tidy else ():
        with suppress(OSError):
            folder.rmdir()
