"""How a table is declared, and the columns that say which point a row belongs to."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import pyarrow as pa

from minesweep.present.sheet import Display

Row = dict[str, Any]

TEXT, INT, FLOAT, BOOL = pa.string(), pa.int64(), pa.float64(), pa.bool_()
CATEGORY = pa.dictionary(pa.int32(), TEXT)  # text that repeats, with each value held once


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    added_later: bool = False  # if so, the column is null in rows that an earlier release stored


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]
    display: Display | None = None  # None if it is too long to show
    keys: tuple[str, ...] = ("point_id",)  # the columns that tell its rows apart

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])


def repeated(value: object, arrow_type: pa.DataType, length: int) -> pa.Array:
    """Make a column that has one value in every row. `arrow_type` may be `CATEGORY`."""
    if value is not None and arrow_type == CATEGORY:
        return pa.DictionaryArray.from_arrays(
            pa.repeat(pa.scalar(0, pa.int32()), length), [value], safe=False
        )
    return pa.repeat(pa.scalar(value, arrow_type), length)


def conform(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """Select the schema's columns from `rows`, in its order, and fill any missing column with nulls."""
    held = rows.column_names
    columns = [rows[at.name] if at.name in held else pa.nulls(len(rows), at.type) for at in schema]
    return pa.table(columns, schema=schema)


def id_column(names: Container[str]) -> str:
    """Return the name of the column, among `names`, that holds `Point.id`.

    A review's tables use `review_id`, because their `point_id` identifies the reviewed games.
    """
    return "review_id" if "review_id" in names else "point_id"


def named_points(rows: pa.Table) -> Iterator[list[str]]:
    """Yield, for each row of a summary table, the ids of the points that the row is about."""
    columns = (rows[name].to_pylist() for name in rows.column_names if name.startswith("point_"))
    return (" ".join(row).split() for row in zip(*columns, strict=True))


def fraction_text(value: Fraction | None) -> str | None:
    """Format a fraction as `n/d`, even if it is a whole number. Return None for None."""
    return None if value is None else f"{value.numerator}/{value.denominator}"


POINT_ID = Column("point_id", TEXT, "A hash of all that decides the point's results.")
SAMPLING = Column("sampling", TEXT, "`random`, or `exhaustive` for every layout exactly once.")

DEAL_COLUMNS = (
    SAMPLING,
    Column("board", TEXT, "`beginner`, `intermediate`, `expert`, or WIDTHxHEIGHT/MINES."),
    Column("rows", INT, "The board's height."),
    Column("cols", INT, "The board's width."),
    Column("mines", INT, "Mines on the board."),
    Column("density", FLOAT, "Mines per cell."),
    Column("convention", TEXT, "The first click's rule: `safe`, `opening`, `unprotected` or `relocate`."),
    Column("click", TEXT, "The first click: `corner`, `edge`, `centre`, or rROWcCOL."),
    Column("click_row", INT, "The first click's row, from 0."),
    Column("click_col", INT, "The first click's column, from 0."),
    Column("seed", INT, "The seed of the layouts; null when sampling is exhaustive."),
)

ASKED_DENSITY = Column(
    "asked_density", FLOAT, "The sweep's `density`, before it was rounded to whole mines; else null."
)

SOLVER_COLUMNS = (
    Column("solver", TEXT, "The solver's name."),
    Column("solver_version", TEXT, "Changes whenever the solver's play does."),
    Column("solver_params", TEXT, "The solver's parameters, as JSON."),
    Column(
        "logic",
        TEXT,
        "What counts as deduction: `single`, `subset` or `exact`. It limits the play of `naive`. For "
        "`safest` it changes only what counts as a guess.",
    ),
)

# What a table of dealt boards, or of played games, begins with.
DEALT = (POINT_ID, *DEAL_COLUMNS)
PLAYED = (*DEALT, *SOLVER_COLUMNS)

TRIAL = Column("trial", INT, "The trial's number, from 0. With the point, it decides the layout.")
LAYOUT = Column("layout", TEXT, "`*` for a mine and `.` for an empty cell; rows joined by newlines.")
THREE_BV = Column("three_bv", pa.int32(), "The layout's 3BV: the fewest clicks that clear it.")
LAYOUT_ID = Column("layout_id", TEXT, "A hash of the layout, shared with its rotations and mirror images.")
CPU_SECONDS = Column(
    "cpu_seconds", FLOAT, "Processor time spent on the point, a user's code included. Waiting is not."
)
