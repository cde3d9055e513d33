"""Read a board's file as bytes and decode it to text, within the size limits."""

import re
from pathlib import Path
from typing import BinaryIO

from minesweep.base.decoding import decode
from minesweep.base.errors import InputError
from minesweep.boards.reading.named.packed import mbf_fault

MAX_BYTES = 1_000_000
MAX_PICTURE_BYTES = 25_000_000

_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP|GIF8[79]a|BM....\0{4}.{4}.\0{3}", re.S)
_CONTROL = re.compile(r"[\x00-\x08]")
_OTHER_FILES = {
    (b"II*\0", b"MM\0*"): "a TIFF picture. Save it as PNG",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a workbook or an archive. Save the board as CSV or plain text",
    (b"\x93NUMPY",): "a NumPy file. Pass np.load(FILE) to minesweep.analyze, or save it with np.savetxt",
    (b"RawVF_",): "a replay as text (.rawvf). Pass the game's own replay file to `minesweep review`",
    (b"PAR1",): "a Parquet table. Pass one of its rows to minesweep.analyze, or save that row as JSON",
}


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_stream(file)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. Name a file that holds a board, or - for standard input."
        ) from None


def read_stream(stream: BinaryIO) -> bytes:
    """Read at most one byte past the limit, which is enough to refuse a stream of any length."""
    data = stream.read(MAX_BYTES + 1)
    return data + stream.read(MAX_PICTURE_BYTES - MAX_BYTES) if is_picture(data) else data


def is_picture(data: bytes | bytearray) -> bool:
    """Tell from its first bytes whether a file is a PNG, JPEG, WebP, GIF or BMP."""
    return bool(_PICTURE.match(data))


def text_of(data: str | bytes | bytearray) -> str:
    if not isinstance(data, str):
        _refuse_other_files(data)
    if len(data) > MAX_BYTES:
        raise InputError("the input is past the limit of 1 MB. Give a file that holds one board.")
    text = data if isinstance(data, str) else _decoded(bytes(data))
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"line {line} holds the control character {control[0]!r}. Remove it.")
    return text


def _refuse_other_files(data: bytes | bytearray) -> None:
    if data[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypavif"):
        raise InputError("the input is a HEIC or AVIF picture. Save it as PNG or JPEG.")
    for starts, description in _OTHER_FILES.items():
        if data.startswith(starts):
            raise InputError(f"the input is {description}.")


def _decoded(data: bytes) -> str:
    try:
        return decode(data)
    except ValueError as error:
        raise InputError(
            f"the input is not text ({error}), nor an .mbf layout ({mbf_fault(data)}). Save text as UTF-8. "
            "If it is a replay (.evf, .avf, .mvf or .rmv), pass it to `minesweep review`."
        ) from None
