"""The `pattern` experiment: each hidden cell's chance of a mine in a pattern of clues.

The board has U further hidden cells and M mines in all. The chances come from a formula, and are checked by
visiting every placement of the mines if there are few enough.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from operator import not_
from typing import TYPE_CHECKING, Any

from more_itertools import padded, rstrip

from minesweep.base.errors import InputError
from minesweep.base.wording import plural
from minesweep.kinds.fifty_fifty.kind import FiftyFifty, placements_within
from minesweep.model.axes import Axis
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.table import FLOAT, INT, POINT_ID, SAMPLING, TEXT, Column, Row, Table, fraction_text
from minesweep.model.tally import Totals
from minesweep.model.topic import CardText
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display

if TYPE_CHECKING:
    from minesweep.kinds.pattern.odds import Pattern

_MOST_NAMED = 5

_POINT_COLUMNS = (
    POINT_ID,
    SAMPLING,
    Column("pattern", TEXT, "The view: `H` is hidden, and `/` ends a row."),
    Column("unknown", INT, "U: further hidden cells, which touch no clue."),
    Column("mines", INT, "M: mines among the pattern's hidden cells and those U."),
    Column("density", FLOAT, "M over all those cells."),
)
_POINT_FIELDS = (
    fields.words("pattern", "pattern", folds=True),
    fields.number("U", "unknown"),
    fields.number("M", "mines"),
)


def _misfits(rows: Sequence[fields.Row]) -> Iterator[str]:
    cases: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row in (row for row in rows if row["p_mine"] is None):
        cases[row["pattern"]][f"U={row['unknown']} M={row['mines']}"] = None
    for spelled, named in cases.items():
        held = " or ".join(map(str, _pattern(spelled).mine_counts))
        yield (
            f"{plural(len(named), 'point')} cannot fit {spelled}, whose clues touch {held} mines: "
            f"{', '.join(list(named)[:_MOST_NAMED])}{' and more' * (len(named) > _MOST_NAMED)}."
        )


PATTERN = Table(
    "pattern",
    "The chance of a mine on each hidden cell of a pattern: one row per pattern, U, M and cell.",
    (
        *_POINT_COLUMNS,
        Column("row", INT, "The cell's row in the pattern, from 0."),
        Column("col", INT, "Its column, from 0."),
        Column("p_mine", FLOAT, "The chance that it is a mine; null if U and M cannot fit the pattern."),
        Column("p_mine_fraction", TEXT, "`p_mine` as `n/d`."),
        Column(
            "p_rest_fraction", TEXT, "The same for a hidden cell that touches no clue; null if none does."
        ),
        Column("exhaustive_fraction", TEXT, "`p_mine` from visiting every placement; null past the limit."),
    ),
    Display(
        "Patterns",
        (
            *_POINT_FIELDS,
            fields.number("density", "density", ".3f"),
            fields.custom("cell", lambda row: f"r{row['row']}c{row['col']}", is_number=False),
            fields.number("is a mine", "p_mine", ".6f"),
            fields.custom("by formula", lambda row: row["p_mine_fraction"] or "cannot fit"),
            fields.number("by exhaustive count", "exhaustive_fraction", ""),
            fields.number("any other cell", "p_rest_fraction", ""),
        ),
        "The exhaustive count is blank where there are more placements than its limit.",
        findings=lambda rows: list(_misfits(rows)),
    ),
    keys=("point_id", "row", "col"),
)


def _read(key: str, text: str) -> str:
    from minesweep.kinds.pattern.reading import read_pattern  # the readers are slow to import

    return read_pattern(key, text)


def _pattern(spelled: str) -> "Pattern":
    from minesweep.kinds.pattern.reading import pattern_of

    return pattern_of(spelled)


class Patterns(Kind):
    name = "pattern"
    unit = FiftyFifty.unit
    axes = {"pattern": Axis(_read)} | FiftyFifty.axes
    point_columns = _POINT_COLUMNS
    point_fields = _POINT_FIELDS
    summaries = (PATTERN,)
    suits_threads = True

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        columns = {key: values[key] for key in ("pattern", "unknown", "mines")}
        if None in columns.values():
            raise InputError("pattern needs all three keys, such as pattern=HHHHH/H121H unknown=40 mines=10.")
        spelled, unknown, mines = columns.values()
        pattern = _pattern(spelled)
        others = len(pattern.hidden) - len(pattern.clued) + unknown
        fits = any(0 <= mines - held <= others for held in pattern.mine_counts)
        density = mines / (len(pattern.hidden) + unknown)
        point = Point(self.name, {"sampling": "exhaustive", **columns, "density": density})
        yield point, _placements(point, values["exhaustive_limit"]) if fits else 0

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return ("pattern",)

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        """Count the placements from `start` to `stop` that fit the clues, and each cell's mines in them.

        Cells beside the clues are numbered first, and the other hidden cells last.
        """
        from minesweep_engine.census.placements import count_fitting

        pattern = _pattern(point.columns["pattern"])
        order = list(dict.fromkeys(pattern.clued + pattern.hidden))
        clues = [(tuple(sorted(map(order.index, clue.cells))), clue.mines) for clue in pattern.clues]
        cells = len(order) + point.columns["unknown"]
        consistent, mined = count_fitting(clues, len(order), cells, point.columns["mines"], start, stop)
        by_cell = dict(zip(order, mined, strict=True))
        mined = list(rstrip((by_cell[cell] for cell in pattern.hidden), not_))
        return Computed({"consistent": consistent, "mined": mined})

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        pattern = _pattern(point.columns["pattern"])
        rows: list[Row] = [{"row": row, "col": col} for row, col in pattern.hidden]
        if odds := pattern.odds(point.columns["unknown"], point.columns["mines"]):
            for row, chance in zip(rows, odds.cells.values(), strict=True):
                row["p_mine"], row["p_mine_fraction"] = float(chance), fraction_text(chance)
                row["p_rest_fraction"] = fraction_text(odds.rest)
        if _placements(point, limit=totals.trials):
            for row, mined in zip(rows, padded(totals.tally["mined"], 0, len(rows)), strict=True):
                row["exhaustive_fraction"] = fraction_text(Fraction(mined, totals.tally["consistent"]))
        return {PATTERN.name: rows}

    def contradictions(self, point: Point, totals: Totals) -> Iterator[str]:
        for row in self.summarize(point, totals)[self.name]:
            if row.get("exhaustive_fraction") not in (None, row.get("p_mine_fraction")):
                yield f"exhaustive_fraction of r{row['row']}c{row['col']} differs from the formula"

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.pattern.figures import plots

        return plots(results[self.name].drop_duplicates("point_id"))

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"the odds of {plural(results[self.name]['pattern'].nunique(), 'pattern')}")


def _placements(point: Point, limit: int) -> int:
    spelled, unknown, mines = (point.columns[key] for key in ("pattern", "unknown", "mines"))
    return placements_within(spelled.count("H") + unknown, mines, limit)
