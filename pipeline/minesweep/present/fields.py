"""The columns of a table as a reader sees them: each a heading, and a way to word its cells."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from minesweep.base.statistics import Z95
from minesweep.players.naming import logic_note, solver_names

Row = Mapping[str, Any]

INTERVALS = "Brackets and ± give 95% intervals."
EXACT = "A fraction in parentheses is exact."


class Field(NamedTuple):
    """A column as it is shown. A field whose cells are all empty is left out."""

    heading: str
    cells: Callable[[Sequence[Row]], list[str]]
    is_number: bool = True
    folds: bool = False  # if all rows have the same value, state it once in a note and drop the column
    note: Callable[[Sequence[Row]], str] = lambda rows: ""  # what a reader of these cells must be told


def custom(heading: str, text: Callable[[Row], str], is_number: bool = True, folds: bool = False) -> Field:
    return Field(heading, lambda rows: [text(row) for row in rows], is_number, folds)


def words(heading: str, column: str, folds: bool = False) -> Field:
    return custom(heading, lambda row: "" if row[column] is None else str(row[column]), False, folds)


def number(heading: str, column: str, form: str = ",") -> Field:
    return custom(heading, lambda row: "" if row[column] is None else format(row[column], form))


def count_if_any(heading: str, column: str) -> Field:
    return custom(heading, lambda row: f"{row[column]:,}" if row[column] else "")


def _exact_note(column: str) -> Callable[[Sequence[Row]], str]:
    return lambda rows: EXACT if any(row.get(f"{column}_fraction") for row in rows) else ""


def rate(heading: str, column: str, form: str = ".2f") -> Field:
    """Make a field that shows a rate in percent, with its interval, or with its fraction if it is exact."""

    def text(row: Row) -> str:
        if row[column] is None:
            return ""
        shown, low = format(100 * row[column], form), row.get(f"{column}_low")
        if exact := row.get(f"{column}_fraction"):
            return f"{shown} ({exact})"
        return shown if low is None else f"{shown} [{100 * low:{form}}, {100 * row[f'{column}_high']:{form}}]"

    return custom(heading, text)._replace(note=_exact_note(column))


def mean(heading: str, column: str, form: str = ".2f") -> Field:
    def text(row: Row) -> str:
        if row[column] is None:
            return ""
        shown, error = format(row[column], form), row[f"{column}_se"]
        if exact := row.get(f"{column}_fraction"):
            return f"{shown} ({exact})"
        return shown if error is None else f"{shown} ± {Z95 * error:{form}}"

    return custom(heading, text)._replace(note=_exact_note(column))


def layouts_dealt(seed: int | None) -> str:
    return "every layout" if seed is None else f"seed {seed}"


def _densities(rows: Sequence[Row]) -> list[str]:
    """Format each row's density as a percentage, or leave all blank if no size has two mine counts."""
    boards = {(row["rows"], row["cols"], row["mines"]) for row in rows}
    is_swept = len({board[:2] for board in boards}) < len(boards)
    return [f"{100 * row['density']:.1f}" if is_swept else "" for row in rows]


DENSITY = Field("density, %", _densities)
DEAL = (
    words("board", "board"),
    words("convention", "convention", folds=True),
    words("click", "click", folds=True),
    custom("layouts", lambda row: layouts_dealt(row["seed"]), is_number=False, folds=True),
)
DEAL_WITH_DENSITY = (DEAL[0], DENSITY, *DEAL[1:])
SOLVER = Field("solver", solver_names, is_number=False, note=logic_note)
