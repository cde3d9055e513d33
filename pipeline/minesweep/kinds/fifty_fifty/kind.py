"""The `fifty_fifty` experiment: two 1s over three hidden cells.

Either the middle cell is a mine, or both end cells are. The odds look even, but depend on how many other
hidden cells and mines are left.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import comb
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import DEAL_AXES, Axis, whole
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.table import (
    CPU_SECONDS,
    FLOAT,
    INT,
    POINT_ID,
    SAMPLING,
    TEXT,
    Column,
    Row,
    Table,
    fraction_text,
)
from minesweep.model.tally import Totals
from minesweep.model.topic import CardText
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display
from minesweep_engine.game.rules import MAX_SIDE

_CLUED_CELLS = 3

_POINT_COLUMNS = (
    POINT_ID,
    SAMPLING,
    Column("unknown", INT, "U: hidden cells besides the three beside the clues."),
    Column("mines", INT, "M: mines left among all U + 3 cells."),
    Column("density", FLOAT, "M / (U + 3)."),
)
_POINT_FIELDS = (fields.number("U", "unknown"), fields.number("M", "mines"))

FIFTY_FIFTY = Table(
    "fifty_fifty",
    "Two 1s over three hidden cells: either the middle is a mine, or both ends are. One row per U and M.",
    (
        *_POINT_COLUMNS,
        Column("p_middle", FLOAT, "The chance that the middle cell is a mine, by formula."),
        Column("p_end", FLOAT, "The same for an end cell."),
        Column("p_rest", FLOAT, "The same for any other hidden cell; null if there is none."),
        Column("p_middle_fraction", TEXT, "`p_middle` as `n/d`."),
        Column("p_end_fraction", TEXT, "`p_end` as `n/d`."),
        Column("p_rest_fraction", TEXT, "`p_rest` as `n/d`."),
        Column("exhaustive_fraction", TEXT, "`p_middle` from visiting every placement; null past the limit."),
        Column("exhaustive_end_fraction", TEXT, "`p_end` from the same count."),
        Column("exhaustive_rest_fraction", TEXT, "`p_rest` from the same count."),
        Column("placements_counted", INT, "Placements visited, C(U + 3, M); null past the limit."),
        Column("placements_consistent", INT, "Those among them that fit both clues."),
        CPU_SECONDS,
    ),
    Display(
        "Fifty-fifty",
        (
            *_POINT_FIELDS,
            fields.number("density", "density", ".3f"),
            fields.number("middle is a mine", "p_middle", ".6f"),
            fields.number("an end is", "p_end", ".6f"),
            fields.number("middle, by formula", "p_middle_fraction", ""),
            fields.number("by exhaustive count", "exhaustive_fraction", ""),
            fields.number("placements", "placements_counted"),
        ),
        "The exhaustive count is blank where there are more placements than its limit.",
    ),
)


class FiftyFifty(Kind):
    name = "fifty_fifty"
    unit = "placements"
    suits_threads = True
    axes = {  # noqa: RUF012
        "unknown": Axis(whole(0, MAX_SIDE**2)),
        "mines": Axis(whole(0)),
        "exhaustive_limit": DEAL_AXES["exhaustive_limit"],
    }
    point_columns = _POINT_COLUMNS
    point_fields = _POINT_FIELDS
    summaries = (FIFTY_FIFTY,)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        unknown, mines = values["unknown"], values["mines"]
        if unknown is None or mines is None:
            raise InputError("fifty_fifty needs both unknown and mines, such as unknown=78 mines=10.")
        if not 1 <= mines <= unknown + 2:
            raise InputError(
                f"mines={mines}: no placement fits the two clues with unknown={unknown}. "
                f"Give mines from 1 to {unknown + 2}."
            )
        density = mines / (unknown + _CLUED_CELLS)
        columns = {"sampling": "exhaustive", "unknown": unknown, "mines": mines, "density": density}
        yield (
            Point(self.name, columns),
            placements_within(unknown + _CLUED_CELLS, mines, values["exhaustive_limit"]),
        )

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return ("fifty_fifty",)

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        from minesweep_engine.census.fifty_fifty import count_placements

        tally = count_placements(point.columns["unknown"], point.columns["mines"], start, stop)
        return Computed({name: int(count) for name, count in tally._asdict().items()})

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        from minesweep_engine.census.fifty_fifty import odds

        unknown, mines = point.columns["unknown"], point.columns["mines"]
        row: Row = {"cpu_seconds": totals.cpu_seconds}
        for cell, chance in odds(unknown, mines)._asdict().items():
            row[f"p_{cell}"] = None if chance is None else float(chance)
            row[f"p_{cell}_fraction"] = fraction_text(chance)
        if placements_within(unknown + _CLUED_CELLS, mines, limit=totals.trials):
            tally = totals.tally
            share = {cell: Fraction(tally[cell], tally["consistent"]) for cell in ("middle", "end", "rest")}
            row |= {
                "exhaustive_fraction": fraction_text(share["middle"]),
                "exhaustive_end_fraction": fraction_text(share["end"]),
                "exhaustive_rest_fraction": fraction_text(share["rest"] if unknown else None),
                "placements_counted": tally["visited"],
                "placements_consistent": tally["consistent"],
            }
        return {FIFTY_FIFTY.name: [row]}

    def contradictions(self, point: Point, totals: Totals) -> Iterator[str]:
        (row,) = self.summarize(point, totals)[self.name]
        for cell in ("", "_end", "_rest") if row.get("placements_counted") else ():
            if row[f"exhaustive{cell}_fraction"] != row[f"p{cell or '_middle'}_fraction"]:
                yield f"exhaustive{cell}_fraction differs from the formula"

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.fifty_fifty.figures import plot

        yield plot(results[self.name])

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"{rows[self.name]:,} fifty-fifty cases")


def placements_within(cells: int, mines: int, limit: int) -> int:
    """Count the ways to place the mines, or return 0 if there are more than `limit`."""
    if min(mines, cells - mines) > limit.bit_length():
        return 0  # C(n, k) is at least 2**k, and a huge one is slow to work out
    count = comb(cells, mines)
    return count if count <= limit else 0
