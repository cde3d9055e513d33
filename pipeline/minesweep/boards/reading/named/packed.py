"""Boards packed into bytes or a link: `.mbf`, Tatham's game ids, PTTACG and JSMinesweeper's positions."""

import hashlib
import re
import string
from itertools import groupby

import numpy as np

from minesweep.base.errors import InputError
from minesweep.boards.names import STANDARD_BOARDS, cell_name
from minesweep.boards.reading.grid import Grid, Header, Mask, MineCount, around, check_sides, grid_of
from minesweep.boards.reading.layouts import layout_grid

HEX = re.compile(r"\s*+(?:(?:0x)?[0-9a-f]{2}[ ,]*+){4,}+(?:(?:0x)?[0-9a-f]{2}|[\s,])*+", re.I)
TATHAM = re.compile(r"(?<![a-z\d])(\d{1,9})x(\d{1,9})(?:n(\d{1,9}))?a?(?:#\d+|:([\w,]{2,}))")
PTTACG = re.compile(r"\bb=(\d{1,18})&(?:amp;)?m=(\w+)")
JSMINESWEEPER = re.compile(r"\banalysis=([a-zA-Z0-9]{9,})")
_TATHAM_LAYOUT = re.compile(r"(?:(\d{1,9}),(\d{1,9}),)?([mu]?)([0-9a-fA-F]+)")

_BASE_62 = string.ascii_lowercase + string.ascii_uppercase + string.digits
# JSMinesweeper shares those 62 digits out among its symbols, in this order.
_RUN_BASES = dict(zip("012345678IHFO", (10, 7, 5, 5, 4, 3, 3, 1, 1, 4, 10, 8, 1), strict=True))
_RUN_DIGITS = [(symbol, value) for symbol, base in _RUN_BASES.items() for value in range(base)]


def mbf_fault(data: bytes) -> str | None:
    """Return the reason why `data` is not a valid `.mbf` file, or None if it is valid.

    Each pair of bytes places a mine, so ordinary text of the right length fails by placing one twice.
    """
    if len(data) < 4 or not (data[0] and data[1]):
        return "it does not start with a width, a height and a mine count"
    mines = int.from_bytes(data[2:4], "big")
    if len(data) != 4 + 2 * mines:
        return f"its {mines} mines would take {4 + 2 * mines} bytes, not {len(data)}"
    seen = set()
    for offset in range(4, len(data), 2):
        row, col = cell = data[offset + 1], data[offset]
        if col >= data[0] or row >= data[1]:
            return f"byte {offset} puts a mine on {cell_name(cell)}, off a {data[0]}x{data[1]} board"
        if cell in seen:
            return f"byte {offset} puts a second mine on {cell_name(cell)}"
        seen.add(cell)
    return None


def mbf_grid(data: bytes) -> Grid:
    if fault := mbf_fault(data):
        raise InputError(f"the input is no .mbf layout: {fault}. Copy it again, or name its --format.")
    layout = np.zeros((data[1], data[0]), bool)
    layout[list(data[5::2]), list(data[4::2])] = True
    return layout_grid(layout, Header())


def hex_bytes(text: str) -> bytes:
    return bytes.fromhex(re.sub(r"0[xX]|[\s,]", "", text)) if HEX.fullmatch(text) else b""


def is_hex_mbf(text: str) -> bool:
    """Tell whether the text is an `.mbf` file written in hexadecimal.

    Without spaces between the bytes it could be rows of cells, so it must then be a valid `.mbf`.
    """
    data = hex_bytes(text)
    is_spaced = re.match(r"\s*(?:0x)?\w\w[ ,]+(?:0x)?\w\w[ ,]+(?:0x)?0", text)
    return bool(data and (is_spaced or (not mbf_fault(data) and set(text) - set("01 \n"))))


def tatham_grid(text: str) -> Grid:
    """Read `WIDTHxHEIGHT:COL,ROW,mHEX`: a first click, then the layout, which is masked after an `m`."""
    cols, rows, mines, description = _only(TATHAM, text, "game id, such as 9x9:4,4,m1f...").groups()
    if not (match := _TATHAM_LAYOUT.fullmatch(description or "")):
        raise InputError(
            "this id of Tatham's Mines holds a random seed, not a layout. Make the first click there, then "
            "copy the game id."
        )
    col, row, masked, digits = match.groups()
    layout = _unpack(digits, 4, int(rows), int(cols))
    if masked == "m":
        _unmask(layout.reshape(-1))
    counts = (MineCount(int(mines), "the game id"),) if mines else ()
    return layout_grid(layout, Header(counts=counts, click=(int(row), int(col)) if row else None))


def _unmask(bits: Mask) -> None:
    """Undo the mask, which XORs each half of the bytes in turn with a SHA-1 stream seeded by the other."""
    middle = (len(bits) + 7) // 16 * 8
    for seed, target in ((bits[:middle], bits[middle:]), (bits[middle:], bits[:middle])):
        key = np.packbits(seed).tobytes()
        stream = b"".join(hashlib.sha1(b"%s%d" % (key, n)).digest() for n in range(len(target) // 160 + 1))
        target ^= np.unpackbits(np.frombuffer(stream, np.uint8), count=len(target)).astype(bool)


def pttacg_grid(text: str) -> Grid:
    """Read a link whose `b` is a standard board's number or a width and height, and `m` the layout."""
    size, digits = _only(PTTACG, text, "PTTACG string, such as b=1&m=40g...").groups()
    half = len(size) // 2
    rows, cols = int(size[half:]), int(size[:half] or 0)
    if board := dict(zip("123", STANDARD_BOARDS.values(), strict=True)).get(size):
        rows, cols = board.rows, board.cols
    return layout_grid(_unpack(digits, 5, rows, cols), Header())


def jsminesweeper_grid(text: str) -> Grid:
    """Read the width, height and mines in 2, 2 and 4 digits of base 62, then run-length coded cells.

    A clue is stored less its neighbours that are F, a flag, or I, an unflagged mine. O is any other flag.
    """
    code = _only(JSMINESWEEPER, text, "link with analysis=")[1]
    digits = [_BASE_62.index(digit) for digit in code]
    cols, rows, mines = (_number(part, 62) for part in (digits[:2], digits[2:4], digits[4:8]))
    check_sides(rows, cols)
    symbols = ""
    for symbol, run in groupby((_RUN_DIGITS[digit] for digit in digits[8:]), key=lambda pair: pair[0]):
        values, base = [value for _, value in run], _RUN_BASES[symbol]
        symbols += symbol * (len(values) if base == 1 else _number(values, base, most=rows * cols + 1))
        if len(symbols) > rows * cols:
            break
    if len(symbols) != rows * cols:
        raise InputError(f"the link does not hold the cells of a {cols}x{rows} board. Copy all of it again.")
    cells = np.array(list(symbols), "U2").reshape(rows, cols)
    is_clue = np.char.isdigit(cells)
    clues = cells[is_clue].astype(int) + around(np.isin(cells, ["F", "I"]))[is_clue]
    if (clues > 8).any():
        raise InputError("the link holds a clue above 8. Copy all of it again.")
    cells[is_clue] = clues
    cells[cells == "I"], cells[cells == "O"] = "H", "F"
    return grid_of(cells, Header("mine", counts=(MineCount(mines, "the link"),)))


def _number(digits: list[int], base: int, most: int = 62**4) -> int:
    """Compute the value of `digits`, capped so that a damaged link cannot ask for a huge run."""
    value = 0
    for digit in digits:
        value = min(value * base + digit, most)
    return value


def _only(pattern: re.Pattern[str], text: str, what: str) -> re.Match[str]:
    matches = {match[0]: match for match in pattern.finditer(text)}
    if len(matches) != 1:
        raise InputError(f"expected one {what}, but found {len(matches)}. Give one board.")
    return matches.popitem()[1]


def _unpack(digits: str, bits: int, rows: int, cols: int) -> Mask:
    """Unpack a layout in reading order, with `bits` cells to a digit, from its highest bit down."""
    check_sides(rows, cols)
    alphabet, length = "0123456789abcdefghijklmnopqrstuv"[: 2**bits], -(-rows * cols // bits)
    if len(digits) != length or set(digits.lower()) - set(alphabet):
        raise InputError(
            f"the layout of a {cols}x{rows} board takes {length} digits from 0 to {alphabet[-1]}, and these "
            f"{len(digits)} are not that. Copy the whole of it again."
        )
    cells = [bit == "1" for digit in digits.lower() for bit in f"{alphabet.index(digit):0{bits}b}"]
    return np.array(cells[: rows * cols]).reshape(rows, cols)
