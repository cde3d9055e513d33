"""Parse and format the names of boards, first clicks and cells."""

import re
from typing import NamedTuple

from minesweep.base.errors import InputError, unknown
from minesweep_engine.game.rules import MAX_SIDE, Board, Cell

STANDARD_BOARDS = {
    "beginner": Board(rows=9, cols=9, mines=10),
    "intermediate": Board(rows=16, cols=16, mines=40),
    "expert": Board(rows=16, cols=30, mines=99),
}
_BOARD_NAMES = {board: name for name, board in STANDARD_BOARDS.items()}
_USUAL_MINES = {(board.rows, board.cols): board.mines for board in STANDARD_BOARDS.values()}
_USUAL_MINES |= {(8, 8): 10, (30, 16): 99}  # the first beginner board, and expert on a phone
_SIZE = re.compile(r"(\d{1,9})[x×*](\d{1,9})(?:[x×*/](\d{1,9}))?")
_CELL = re.compile(r"r(\d{1,9})c(\d{1,9})")
_CLICKS = ("corner", "edge", "centre")


class Size(NamedTuple):
    """A board whose mine count may be left to `mines` or `density`."""

    rows: int
    cols: int
    mines: int | None


def usual_mines(rows: int, cols: int) -> int | None:
    """Give the mine count that games commonly deal on a board of this size, if there is one."""
    return _USUAL_MINES.get((rows, cols))


def parse_size(text: str) -> Size:
    """Read a board written as `expert`, `30x16/99` or `30x16`."""
    compact = "".join(text.lower().split())
    if board := STANDARD_BOARDS.get(compact):
        return Size(board.rows, board.cols, board.mines)
    if not (match := _SIZE.fullmatch(compact)):
        raise unknown("board", text, [*STANDARD_BOARDS, "WIDTHxHEIGHT/MINES"])
    cols, rows = int(match[1]), int(match[2])
    if not (1 <= rows <= MAX_SIDE and 1 <= cols <= MAX_SIDE):
        raise InputError(f"board={text}: each side must be from 1 to {MAX_SIDE}.")
    return Size(rows, cols, int(match[3]) if match[3] else None)


def parse_board(text: str) -> Board:
    rows, cols, mines = parse_size(text)
    if mines is None or mines > rows * cols:
        raise InputError(f"board={text}: write {cols}x{rows}/MINES, with at most {rows * cols} mines.")
    return Board(rows, cols, mines)


def parse_click(click: str | Cell, also: tuple[str, ...] = ()) -> str | Cell:
    """Read a first click as a cell or as a name such as `corner`. `also` are further names to accept."""
    is_pair = not isinstance(click, str) and hasattr(click, "__len__") and len(click) == 2
    text = "r{}c{}".format(*click) if is_pair else str(click).strip().lower().replace("center", "centre")
    if text in (*_CLICKS, *also):
        return text
    if match := _CELL.fullmatch(text):
        return int(match[1]), int(match[2])
    if is_pair or re.fullmatch(r"[\d\s,()-]+", text):
        raise InputError(f"click={click}: write a cell as rROWcCOL, counted from 0, such as r3c3.")
    raise unknown("click", click, [*_CLICKS, *also, "rROWcCOL"])


def click_cell(click: str | Cell, rows: int, cols: int) -> Cell:
    """Find the cell that a click means on a board of this size."""
    parsed, board = parse_click(click), Board(rows, cols, mines=0)
    cell = named_clicks(board)[parsed] if isinstance(parsed, str) else parsed
    if cell not in board:
        raise InputError(
            f"click={cell_name(cell)} is off the board: the cells of {cols}x{rows} run from r0c0 to "
            f"{cell_name((rows - 1, cols - 1))}."
        )
    return cell


def named_clicks(board: Board) -> dict[str, Cell]:
    return {"corner": (0, 0), "edge": (0, board.cols // 2), "centre": (board.rows // 2, board.cols // 2)}


def cell_name(cell: Cell) -> str:
    return f"r{cell[0]}c{cell[1]}"


def board_label(board: Board) -> str:
    return _BOARD_NAMES.get(board) or f"{board.cols}x{board.rows}/{board.mines}"


def click_label(board: Board, click: Cell) -> str:
    """Return a first click's name, such as `corner` or `r3c3`.

    If a tiny board gives a cell two names, prefer `corner`, then `edge`.
    """
    return next((name for name, cell in named_clicks(board).items() if cell == click), cell_name(click))
