"""From bytes to text, or to the layout in an `.mbf` file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from minesweep.base.decoding import decode
from minesweep.base.errors import InputError
from minesweep.boards.reading.grid import Dialect, Grid, Header, Row

MAX_BYTES = 1_000_000

_OTHER_FILES = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): "a picture. Type the board as text, one row a line",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a workbook or an archive. Save the board as CSV or plain text",
    (b"\x93NUMPY",): "a NumPy file. Pass np.load(FILE) to minesweep.analyze, or save it with np.savetxt",
    (b"PAR1",): "a Parquet table. Pass one of its rows to minesweep.analyze, or save that row as JSON",
}


def read_stream(stream: BinaryIO) -> bytes:
    """One byte past the limit is enough to refuse, however long the stream."""
    return stream.read(MAX_BYTES + 1)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(file)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. Name a file that holds a board, or - for standard input."
        ) from None


def check_length(data: bytes | str) -> None:
    if len(data) > MAX_BYTES:
        raise InputError("the input is past the limit of 1 MB. Give a file that holds one board.")


def mbf_grid(data: bytes) -> Grid | None:
    """The layout, if `data` is a sound `.mbf`. Text never is: its pairs of bytes repeat."""
    if _mbf_fault(data):
        return None
    cells = np.full((data[1], data[0]), ".")
    cells[list(data[5::2]), list(data[4::2])] = "*"
    return Grid([Row(f"row {r}", row) for r, row in enumerate(cells.tolist())], Header(Dialect.LAYOUT))


def _mbf_fault(data: bytes) -> str | None:
    if len(data) < 4 or not (data[0] and data[1]):
        return "it does not start with a width, a height and a mine count"
    mines = int.from_bytes(data[2:4], "big")
    if len(data) != 4 + 2 * mines:
        return f"its {mines} mines would take {4 + 2 * mines} bytes, not {len(data)}"
    seen = set()
    for offset in range(4, len(data), 2):
        col, row = place = data[offset : offset + 2]
        if col >= data[0] or row >= data[1]:
            return f"byte {offset} puts a mine on r{row}c{col}, off a {data[0]}x{data[1]} board"
        if place in seen:
            return f"byte {offset} puts a second mine on r{row}c{col}"
        seen.add(place)
    return None


def text_of(data: bytes) -> str:
    for starts, description in _OTHER_FILES.items():
        if data.startswith(starts):
            raise InputError(f"the input is {description}.")
    with suppress(ValueError):
        if not re.search(r"[\x00-\x08]", text := decode(data)):
            return text
    raise InputError(f"the input is not text, nor an .mbf layout ({_mbf_fault(data)}). Save the board again.")
