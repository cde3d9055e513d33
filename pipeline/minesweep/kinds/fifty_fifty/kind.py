"""The fifty-fifty that is not one: two 1s over three cells, weighed by the rest of the board."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from minesweep.base.errors import InputError
from minesweep.model.axes import DEAL_AXES, Axis, whole
from minesweep.model.kind import Computed, Kind, Row
from minesweep.model.point import Point
from minesweep.model.table import FLOAT, INT, POINT_ID, SAMPLING, TEXT, Column, Table, fraction_text
from minesweep.model.tally import Totals
from minesweep_engine.game.rules import MAX_SIDE

_CLUED_CELLS = 3

_POINT_COLUMNS = (
    SAMPLING,
    Column("unknown", INT, "U: hidden cells besides the three beside the clues."),
    Column("mines", INT, "M: mines left among all U + 3 cells."),
    Column("density", FLOAT, "M / (U + 3)."),
)

FIFTY_FIFTY = Table(
    "fifty_fifty",
    "Two 1s over three hidden cells: either the middle is a mine, or both ends are. One row per U and M.",
    (
        POINT_ID,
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
        Column("cpu_seconds", FLOAT, "Processor time spent on the point."),
    ),
)


class FiftyFifty(Kind):
    name = "fifty_fifty"
    unit = "placements"
    axes = {  # noqa: RUF012
        "unknown": Axis(whole(0, MAX_SIDE**2)),
        "mines": Axis(whole(0)),
        "exhaustive_limit": DEAL_AXES["exhaustive_limit"],
    }
    point_columns = _POINT_COLUMNS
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
        yield Point(self.name, columns), _placements(unknown, mines, values["exhaustive_limit"])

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
        if _placements(unknown, mines, limit=totals.trials):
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


def _placements(unknown: int, mines: int, limit: int) -> int:
    """How many placements there are, or 0 if that is past the limit."""
    from minesweep_engine.census.fifty_fifty import placements

    if min(mines, unknown + _CLUED_CELLS - mines) > limit.bit_length():
        return 0  # C(n, k) is at least 2**k, and a huge one is slow to work out
    count = placements(unknown, mines)
    return count if count <= limit else 0
