"""The answers in tests/data, which were computed by programs that share no code with the engine."""

import csv
import json
from pathlib import Path

from minesweep_engine.game.rules import Board, Convention, Deal

BOARDS = {"beginner": Board(9, 9, 10), "intermediate": Board(16, 16, 40), "expert": Board(16, 30, 99)}


def reference_rows(name):
    lines = (Path(__file__).parents[1] / "data" / name).read_text().splitlines()
    return list(csv.DictReader(lines) if name.endswith(".csv") else map(json.loads, lines))


def reference_deal(row):
    board = BOARDS[row["board"]]
    clicks = {"corner": (0, 0), "edge": (0, board.cols // 2), "centre": (board.rows // 2, board.cols // 2)}
    return Deal(board, Convention(row["convention"]), clicks[row["click"]])


def label(row):
    return "-".join(row[key] for key in ("name", "board", "convention", "click", "logic") if key in row)
