"""The keys that a sweep can vary, and how one value of each is read."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from minesweep.base.errors import InputError, unknown
from minesweep.boards.names import board_label, click_cell, click_label, parse_click, parse_size
from minesweep.players.own.identity import BATCH
from minesweep_engine.game.rules import Board, Cell, Convention, Deal, Logic, most_mines

ALL = "all"
_NUMBER = re.compile(r"[+-]?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d{1,3})?")
_LARGEST = 2**63 - 1


class Axis(NamedTuple):
    """A key that a sweep can vary. `read(key, text)` gives one hashable value, or raises `InputError`."""

    read: Callable[[str, str], Any]
    default: str | None = None  # None leaves the key unset


def number(text: str) -> Decimal | None:
    """Read `12`, `1e6`, `1_000` or `20%` exactly. Return None for any other text."""
    digits = text.lower().removesuffix("%").strip()
    if not _NUMBER.fullmatch(digits):
        return None
    return Decimal(digits) / 100 if text.endswith("%") else Decimal(digits)


def refuse_dotted_thousands(key: str, text: str) -> None:
    """Refuse a number such as 10.000, which much of the world writes for ten thousand."""
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", text):
        raise InputError(
            f"{key}={text}: a point starts the decimals. For thousands write {text.replace('.', '')}."
        )


def whole(low: int, high: int = _LARGEST, also: str = "") -> Callable[[str, str], int]:
    def read(key: str, text: str) -> int:
        refuse_dotted_thousands(key, text)
        value = None if text.endswith("%") else number(text)
        if value is None or not low <= value <= high or value != int(value):
            too_high = value is not None and value > high
            bounds = f"from {low} to {high:,}" if too_high or high < _LARGEST else f"of {low} or more"
            raise InputError(f"{key}={text}: give a whole number {bounds}{also}.")
        return int(value)

    return read


def positive(key: str, text: str) -> float:
    value = number(text)
    if value is None or not 0 < float(value) < float("inf"):
        raise InputError(f"{key}={text}: give a number above 0.")
    return float(value)


def _margin(key: str, text: str) -> float:
    value = number(text)
    if value is None or not 0 < float(value) < 1:
        raise InputError(f"{key}={text}: give a margin in win rate between 0 and 1, such as 0.005 or 0.5%.")
    return float(value)


def boolean(key: str, text: str) -> bool:
    if text.lower() not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise InputError(f"{key}={text}: give true or false.")
    return text.lower() in ("true", "yes", "on", "1")


def choice(options: Mapping[str, Any]) -> Callable[[str, str], Any]:
    def read(key: str, text: str) -> Any:
        if text.lower() not in options:
            raise unknown(key, text, options)
        return options[text.lower()]

    return read


def _trials(key: str, text: str) -> int | str:
    return ALL if text.lower() == ALL else whole(1, also=", such as 1e6, or `all`")(key, text)


def _density(key: str, text: str) -> Decimal:
    value = number(text)
    if value is None or not 0 <= value <= 1:
        raise InputError(f"{key}={text}: give a share from 0 to 1, such as 0.2 or 20%.")
    return value


DEAL_AXES = {
    "board": Axis(lambda key, text: parse_size(text), "beginner,intermediate,expert"),
    "mines": Axis(whole(0)),
    "density": Axis(_density),
    "convention": Axis(choice({str(each): each for each in Convention}), "safe"),
    "click": Axis(lambda key, text: parse_click(text, also=(ALL,)), "corner"),
    "seed": Axis(whole(0), "0"),
    "trials": Axis(_trials, "1e4"),
    "exhaustive_limit": Axis(whole(0), "2e9"),
}

# The planner combines these keys, and any `solver.NAME.PARAM`, into one `Player` under the key `solver`.
SOLVER_AXES = {
    "solver": Axis(lambda key, text: text, "safest"),
    "logic": Axis(choice({str(each): each for each in Logic}), "exact"),
    "move_seconds": Axis(positive, "10"),
    "batch": Axis(whole(1, 65_536), str(BATCH)),
}

MEASURE_AXIS = {"measure": Axis(lambda key, text: text)}  # the planner turns the text into a `Measure`
CODE_KEYS = ("solver", "measure")  # each may name a user's code, whose parameters are KEY.NAME.PARAM

PRECISION_AXIS = {"precision": Axis(positive)}
DECIDE_AXIS = {"decide": Axis(_margin)}
KEEP_ROWS_AXIS = {"keep_rows": Axis(boolean, "true")}


def deals(values: Mapping[str, Any]) -> Iterator[Deal]:
    """Yield the `Deal` (board, first-click rule, click and seed) for one value of each of `DEAL_AXES`.

    With `click=all`, yield one for each cell. Raise `InputError` if the mines do not fit.
    """
    board, convention = _board(values), values["convention"]
    seed = None if values["trials"] == ALL else values["seed"]
    for click in _clicks(board, values["click"]):
        most = most_mines(board, convention, click)
        if board.mines > most:
            raise InputError(
                f"{_mines_setting(values)}: convention={convention} with click={click_label(board, click)} "
                f"leaves room for at most {most} mines on {board.cols}x{board.rows}, not {board.mines}. "
                "Use fewer mines or another convention."
            )
        yield Deal(board, convention, click, seed)


def trials_of(deal: Deal, values: Mapping[str, Any]) -> int:
    if values["trials"] != ALL:
        return int(values["trials"])
    layouts, limit = deal.layouts, values["exhaustive_limit"]
    if layouts > limit:
        raise InputError(
            f"trials=all: board={board_label(deal.board)} has {Decimal(layouts):.4g} layouts, past the limit "
            f"of {limit:,}. Give trials a count, take a smaller board, or raise exhaustive_limit."
        )
    return layouts


def mines_at(density: Decimal, cells: int) -> int:
    return int((density * cells).to_integral_value(ROUND_HALF_UP))


def _board(values: Mapping[str, Any]) -> Board:
    rows, cols, mines = values["board"]
    if values["mines"] is not None and values["density"] is not None:
        raise InputError("mines and density both set the mine count. Give only one of them.")
    if values["mines"] is not None:
        mines = values["mines"]
    elif values["density"] is not None:
        mines = mines_at(values["density"], rows * cols)
    elif mines is None:
        raise InputError(
            f"board={cols}x{rows} has no mine count. Write {cols}x{rows}/MINES, or give mines or density."
        )
    if mines > rows * cols:
        raise InputError(
            f"{_mines_setting(values)}: {mines} mines do not fit in the {rows * cols} cells of "
            f"{cols}x{rows}. Use fewer mines or a larger board."
        )
    return Board(rows, cols, mines)


def _mines_setting(values: Mapping[str, Any]) -> str:
    """Spell the `KEY=VALUE` that decided the mine count, for a message."""
    rows, cols, mines = values["board"]
    given = (f"{key}={values[key]}" for key in ("mines", "density") if values[key] is not None)
    return next(given, f"board={cols}x{rows}/{mines}")


def _clicks(board: Board, click: str | Cell) -> list[Cell]:
    if click == ALL:
        return [(row, col) for row in range(board.rows) for col in range(board.cols)]
    return [click_cell(click, board.rows, board.cols)]
