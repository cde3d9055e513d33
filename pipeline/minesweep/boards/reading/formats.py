"""The table of formats, and the way from any source to its grids."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from minesweep.base.errors import InputError, unknown
from minesweep.boards.reading import files
from minesweep.boards.reading.free.grids import text_grids
from minesweep.boards.reading.free.lines import has_words
from minesweep.boards.reading.grid import Grid, sound
from minesweep.boards.reading.named import listings, packed, records
from minesweep.boards.reading.symbols import tidy

_FILE_NAME = re.compile(r"[^\n]{1,255}\.(mine|mbf|board|txt|csv|tsv|json|md)", re.I)
_FENCE_OR_COMMENT = re.compile(r"^ *(```[a-z]* *|// (?!.*(?i:mine|bomb)).*)$", re.M)


class Format(NamedTuple):
    recognise: Callable[[str], object]
    read: Callable[[str, bool], list[Grid]]  # also told whether a layout is wanted, as a source may hold both


def _alone(pattern: re.Pattern[str]) -> Callable[[str], object]:
    """A link that stands beside a grid is not the board."""

    def recognise(text: str) -> object:
        lines = filter(str.strip, text.split("\n"))
        return pattern.search(text) and all(pattern.search(line) or has_words(line) for line in lines)

    return recognise


# The first that recognises a text reads it. What none does is a free-form `grid`.
FORMATS = {
    "board": Format(listings.SECTION.search, lambda text, layout: [listings.board_grid(text, layout)]),
    "json": Format(records.is_json, records.json_grids),
    "table": Format(records.table_separator, records.table_grids),
    "mine": Format(listings.is_mine_file, lambda text, _: [listings.mine_grid(text)]),
    "mbf": Format(packed.is_hex_mbf, lambda text, _: [packed.mbf_grid(packed.hex_bytes(text))]),
    "tatham": Format(_alone(packed.TATHAM), lambda text, _: [packed.tatham_grid(text)]),
    "pttacg": Format(_alone(packed.PTTACG), lambda text, _: [packed.pttacg_grid(text)]),
    "coordinates": Format(listings.lists_coordinates, lambda text, _: [listings.coordinates_grid(text)]),
}


def read_grids(source: object, format: str | None, labels: bool | None, wants_layout: bool) -> list[Grid]:
    """Every sound way to cut `source` into cells, the most usual first."""
    if format not in (None, "grid", *FORMATS):
        raise unknown("format", format, [*FORMATS, "grid"])
    if isinstance(source, os.PathLike):
        source = files.read_file(Path(source))
    elif isinstance(source, str) and _FILE_NAME.fullmatch(source):
        raise InputError(f"{source!r} looks like a file's name, not a board. Pass pathlib.Path({source!r}).")
    if not isinstance(source, str | bytes | bytearray):
        return sound(records.value_grids(source, wants_layout))
    if not isinstance(source, str) and format in (None, "mbf") and not packed.mbf_fault(bytes(source)):
        return [packed.mbf_grid(bytes(source))]
    text = tidy(files.text_of(source))
    bare = _FENCE_OR_COMMENT.sub("", text)
    format = format or next((name for name, each in FORMATS.items() if each.recognise(bare)), "grid")
    return sound(text_grids(text, labels) if format == "grid" else FORMATS[format].read(bare, wants_layout))
