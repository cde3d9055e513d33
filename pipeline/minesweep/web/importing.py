"""Reading a board that a player has pasted, dropped or chosen: text, a file or a screenshot."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from minesweep.analysis import analyzer, narration
from minesweep.base.errors import InputError
from minesweep.boards.reading.files import is_picture
from minesweep.boards.reading.puzzles import read_puzzle
from minesweep.boards.text import view_rows
from minesweep.web.bodies import Body

# The reader's messages name options of `minesweep analyze`. The page has a field for each but --format.
_AS_FIELDS = {
    r"(Try|, or name its) --format[^.]*\.?": "",
    r"--click (r\d+c\d+)": r"\1, under “First click”",
    r"--click": "the field “First click”",
    r"--hidden=(?:'(.+?)'|(-?\w+|\S))": r"\1\2 under “Hidden symbol”",
    r"--hidden": "the field “Hidden symbol”",
    r"--no-labels": "no under “Labels”",
    r"--labels": "yes under “Labels”",
    r"--mines": "the field “Mine total”",
    r"pass it to `minesweep review`": "drop it on the Review page",
}


class BoardFile(Body):
    """A file in any format that `analyze` reads, with the options that settle an ambiguous one."""

    content: bytes
    mines: NonNegativeInt | None = None
    click: str | None = None
    hidden: str | None = None
    labels: bool | None = None


def read(file: BoardFile) -> dict[str, Any]:
    """Read the position in a file. Doubtful cells and clashing clues are kept, for the player to correct."""
    try:
        return _read_picture(file) if is_picture(file.content) else _read_text(file)
    except InputError as error:
        raise InputError(_in_the_pages_words(str(error))) from None


def _read_picture(file: BoardFile) -> dict[str, Any]:
    from minesweep.boards.reading.screenshot import read_screenshot  # SciPy is slow to import

    shot = read_screenshot(file.content)
    found = {"rows": shot.rows, "mines": file.mines, "doubtful": shot.doubtful, "box": shot.box}
    return found | {"notes": _for_the_page(shot.notes)}


def _read_text(file: BoardFile) -> dict[str, Any]:
    puzzle = read_puzzle(file.content, **file.model_dump(exclude={"content"}))
    cells = np.where(puzzle.flags, "F", [list(row) for row in view_rows(puzzle.view)])
    notes = _for_the_page(puzzle.notes)
    if puzzle.layout:
        notes.append(narration.verdict(analyzer.analyze_puzzle(puzzle)))
    return {"rows": list(map("".join, cells)), "mines": puzzle.mines, "doubtful": [], "notes": notes}


def _for_the_page(notes: Iterable[str]) -> list[str]:
    """Reword the board reader's notes to name the page's fields in place of command-line options.

    Drop the note about `--mines`, because the page asks for the mine count itself.
    """
    return [_in_the_pages_words(note) for note in notes if "--mines" not in note]


def _in_the_pages_words(message: str) -> str:
    for option, field in _AS_FIELDS.items():
        message = re.sub(option, field, message)
    return message.rstrip()
