"""The table of board formats, and `read_grid`, which detects a source's format and reads it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from minesweep.base.errors import InputError, unknown
from minesweep.boards.reading import files
from minesweep.boards.reading.free.grids import text_grid
from minesweep.boards.reading.free.lines import has_words
from minesweep.boards.reading.grid import Grid
from minesweep.boards.reading.named import exercises, listings, packed, records
from minesweep.boards.reading.symbols import tidy

_FILE_NAME = re.compile(r"[^\n]{1,255}\.(mine|mbf|board|txt|csv|tsv|json|md|png|jpe?g|webp|gif|bmp)", re.I)
_FENCE_OR_COMMENT = re.compile(r"^ *(```[a-z]* *|// (?!.*(?i:mine|bomb)).*)$", re.M)


class Format(NamedTuple):
    recognise: Callable[[str], object]
    read: Callable[[str, bool], Grid]  # is told whether a layout is wanted, as a source may hold both
    layouts_only: bool = False  # tried only if a layout is wanted, since a position can look the same


def _link(pattern: re.Pattern[str], read: Callable[[str], Grid]) -> Format:
    """Make the `Format` of a board that is encoded in a link, which may be percent-encoded.

    It does not match a text that also holds a grid, so that the grid is read instead.
    """

    def recognise(text: str) -> object:
        lines = filter(str.strip, (plain := unquote(text)).split("\n"))
        return pattern.search(plain) and all(pattern.search(line) or has_words(line) for line in lines)

    return Format(recognise, lambda text, _: read(unquote(text)))


# The first that recognises a text reads it; any other text is a free-form `grid`.
# A new source gets an entry here, and never another rule in `free/`.
FORMATS = {
    "board": Format(listings.SECTION.search, listings.board_grid),
    "json": Format(records.is_json, records.json_grid),
    "table": Format(records.table_separator, records.table_grid),
    "mine": Format(listings.is_mine_file, lambda text, _: listings.mine_grid(text)),
    "mbf": Format(packed.is_hex_mbf, lambda text, _: packed.mbf_grid(packed.hex_bytes(text))),
    "tatham": _link(packed.TATHAM, packed.tatham_grid),
    "pttacg": _link(packed.PTTACG, packed.pttacg_grid),
    "jsminesweeper": _link(packed.JSMINESWEEPER, packed.jsminesweeper_grid),
    "hyperskill": Format(exercises.HYPERSKILL.search, lambda text, _: exercises.hyperskill_grid(text)),
    "contest": Format(exercises.is_contest, lambda text, _: exercises.contest_grid(text)),
    "exercism": Format(exercises.is_exercism, lambda text, _: exercises.exercism_grid(text), True),
    "coordinates": Format(listings.lists_coordinates, lambda text, _: listings.coordinates_grid(text)),
}


def read_grid(source: object, format: str | None, labels: bool | None, wants_layout: bool) -> Grid:
    """Read text, bytes, a file, an array or a record as a rectangle of symbols, or raise `InputError`."""
    if format not in (None, "grid", *FORMATS):
        raise unknown("format", format, [*FORMATS, "grid"])
    try:
        return _grid(source, format, labels, wants_layout).checked()
    except RecursionError:
        raise InputError("the input is nested too deeply to be a board. Give one grid of rows.") from None


def _grid(source: object, format: str | None, labels: bool | None, wants_layout: bool) -> Grid:
    if isinstance(source, os.PathLike):
        source = files.read_file(Path(source))
    elif isinstance(source, str) and _FILE_NAME.fullmatch(source):
        raise InputError(f"{source!r} looks like a file's name, not a board. Pass pathlib.Path({source!r}).")
    if not isinstance(source, str | bytes | bytearray):
        return records.value_grid(source, wants_layout)
    if not isinstance(source, str) and format in (None, "mbf") and not packed.mbf_fault(bytes(source)):
        return packed.mbf_grid(bytes(source))
    if not isinstance(source, str) and files.is_picture(source):
        if wants_layout:
            raise InputError("a picture is read as a position, never as a layout. Give it without --click.")
        from minesweep.boards.reading.screenshot.grids import screenshot_grid  # loads Pillow and SciPy

        return screenshot_grid(bytes(source))
    text = tidy(files.text_of(source))
    bare = _FENCE_OR_COMMENT.sub("", text)
    tried = {name: each for name, each in FORMATS.items() if wants_layout or not each.layouts_only}
    format = format or next((name for name, each in tried.items() if each.recognise(bare)), "grid")
    if format == "grid":
        return text_grid(text, labels, wants_layout)
    return FORMATS[format].read(bare, wants_layout)
