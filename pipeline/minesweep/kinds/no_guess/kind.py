"""The `no_guess` experiment: it generates boards, and checks each by clearing it without a guess."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from minesweep.base.errors import InputError
from minesweep.boards.text import layout_rows
from minesweep.kinds.no_guess.search import find
from minesweep.model.axes import ALL, DEAL_AXES, SOLVER_AXES, Axis, choice, deals
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.sample import Sample, mean_columns
from minesweep.model.table import (
    ASKED_DENSITY,
    CPU_SECONDS,
    DEALT,
    INT,
    LAYOUT,
    TEXT,
    THREE_BV,
    TRIAL,
    Column,
    Row,
    Table,
)
from minesweep.model.tally import Tally, Totals, column_sums
from minesweep.model.topic import CardText
from minesweep.present import fields
from minesweep.present.results import Results
from minesweep.present.sheet import Display
from minesweep_engine.game.rules import Convention, Logic

_LEVELS = [str(logic) for logic in Logic]
_METHODS = {"uniform": "uniform", "repair": "repair (not uniform)"}  # as tables show them
_POINT_COLUMNS = (
    *DEALT,
    Column("logic", TEXT, "The most that a player may need: `single`, `subset` or `exact`."),
    Column("method", TEXT, "`uniform`: every such board is equally likely. `repair`: not uniform."),
)
_POINT_FIELDS = (
    *fields.DEAL,
    fields.words("logic", "logic"),
    fields.custom("method", lambda row: _METHODS[row["method"]], is_number=False),
)

NO_GUESS_COUNTS = Table(
    "no_guess_counts",
    "What `no_guess` holds: one row per board, convention, click, logic and method.",
    (
        *_POINT_COLUMNS,
        ASKED_DENSITY,
        Column("trials", INT, "Boards made."),
        *(Column(level, INT, f"Those whose `logic_needed` is `{level}`.") for level in _LEVELS),
        *mean_columns("mean_three_bv", "Their mean 3BV."),
        CPU_SECONDS,
    ),
    Display(
        "Boards that need no guess",
        (
            *_POINT_FIELDS,
            fields.number("boards", "trials"),
            *(fields.number(f"need {level}", level) for level in _LEVELS),
            fields.mean("3BV", "mean_three_bv"),
        ),
        "± gives a 95% interval.",
    ),
)

NO_GUESS = Table(
    "no_guess",
    "One board that can be cleared from its first click without a guess.",
    (
        *_POINT_COLUMNS,
        TRIAL,
        LAYOUT,
        THREE_BV,
        Column("logic_needed", TEXT, "The least logic that clears it: `single`, `subset` or `exact`."),
    ),
    keys=("point_id", "trial"),
)


class NoGuess(Kind):
    name = "no_guess"
    unit = "boards"
    axes = {key: axis for key, axis in DEAL_AXES.items() if key != "exhaustive_limit"} | {
        "logic": SOLVER_AXES["logic"],
        "method": Axis(choice({method: method for method in _METHODS}), "uniform"),
    }
    point_columns = _POINT_COLUMNS
    point_fields = _POINT_FIELDS
    trial_table = NO_GUESS
    summaries = (NO_GUESS_COUNTS,)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        if values["trials"] == ALL:
            raise InputError("trials=all: no_guess makes as many boards as you ask for. Give trials a count.")
        if values["convention"] == Convention.RELOCATE:
            raise InputError(
                "convention=relocate moves a mine after the deal, and a no-guess board is fixed before its "
                "first click. Use convention=safe."
            )
        for deal in deals(values):
            if deal.board.mines == deal.board.cells:
                raise InputError(f"mines={deal.board.mines} leaves no cell to clear. Use fewer mines.")
            point = Point.dealt(self.name, deal, logic=str(values["logic"]), method=values["method"])
            yield point, values["trials"]

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return ("no_guess",)

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        logic, method = point.columns["logic"], point.columns["method"]
        boards = find(point.deal, Logic(logic), method == "repair", start, stop)
        columns = {
            "trial": np.arange(start, stop),
            "layout": ["\n".join(layout_rows(mines)) for mines in boards.layouts],
            "three_bv": boards.three_bv,
            "logic_needed": pa.array(_LEVELS).take(boards.level),
        }
        rows = pa.table(columns, schema=self.trial_schema)
        return Computed(self.tally_rows(point, rows), rows)

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        needed = rows["logic_needed"].to_pylist()
        return {level: needed.count(level) for level in _LEVELS} | column_sums("three_bv", rows["three_bv"])

    def row_bytes(self, point: Point) -> int:
        return super().row_bytes(point) + 2 * point.deal.board.cells

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        tally, sample = totals.tally, Sample.of(point, totals.trials)
        row = {
            "trials": totals.trials,
            **{level: tally[level] for level in _LEVELS},
            **sample.mean("mean_three_bv", tally["three_bv"], tally["three_bv_squared"]),
            "cpu_seconds": totals.cpu_seconds,
        }
        return {NO_GUESS_COUNTS.name: [row]}

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        repaired = "repair" in results.read(NO_GUESS_COUNTS.name)["method"].to_pylist()
        limit = "Boards made by `method` `repair` are not uniform among those that need no guess."
        return CardText(f"{rows[NO_GUESS.name]:,} boards that need no guess", (limit,) if repaired else ())
