"""The canonical names of boards and clicks."""

from minesweep_engine.game.rules import Board, Cell

STANDARD_BOARDS = {
    "beginner": Board(rows=9, cols=9, mines=10),
    "intermediate": Board(rows=16, cols=16, mines=40),
    "expert": Board(rows=16, cols=30, mines=99),
}
_BOARD_NAMES = {board: name for name, board in STANDARD_BOARDS.items()}


def named_clicks(board: Board) -> dict[str, Cell]:
    return {"corner": (0, 0), "edge": (0, board.cols // 2), "centre": (board.rows // 2, board.cols // 2)}


def board_label(board: Board) -> str:
    return _BOARD_NAMES.get(board) or f"{board.cols}x{board.rows}/{board.mines}"


def click_label(board: Board, click: Cell) -> str:
    """On a board so small that two names mean one cell, the earlier name wins."""
    names = (name for name, cell in named_clicks(board).items() if cell == click)
    return next(names, f"r{click[0]}c{click[1]}")
