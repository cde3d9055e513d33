"""Positions from real play, labelled exactly. docs/positions.md describes the sampling."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import pyarrow as pa

from minesweep.base.errors import InputError
from minesweep.boards.identity import LAYOUT_ID
from minesweep.kinds.positions import LEVELS, STAGES
from minesweep.model.axes import DEAL_AXES, deals, trials_of
from minesweep.model.kind import Computed, Kind, Row
from minesweep.model.point import Point
from minesweep.model.table import (
    DEAL_COLUMNS,
    FLOAT,
    INT,
    POINT_ID,
    SOLVER_COLUMNS,
    TEXT,
    TRIAL,
    Column,
    Table,
)
from minesweep.model.tally import Tally, Totals
from minesweep.players.player import BuiltIn
from minesweep_engine.game.rules import Convention
from minesweep_engine.solvers.registry import Solver

# Added to `seed`. With the seed itself, these would be the very boards that solvers are tested on.
SEED_OFFSET = 10**9

_PLAYER = BuiltIn(Solver("safest"))
_CELLS = pa.list_(pa.list_(INT))
_LEVEL = Column(
    "logic_needed",
    TEXT,
    "The least logic that proves a cell safe: `single`, `subset`, `exact`, or `guess` if none does.",
)
_STAGE = Column("stage", TEXT, "`early`, `middle` or `late`: in which third of the safe cells the game is.")

POSITION_COUNTS = Table(
    "position_counts",
    "How many positions were sampled, before repeated views are dropped: one row per point and level.",
    (
        POINT_ID,
        *DEAL_COLUMNS,
        *SOLVER_COLUMNS,
        Column("trials", INT, "Games sampled from."),
        _LEVEL,
        Column("positions", INT, "Positions that need this level."),
        *(Column(stage, INT, f"Those among them whose `stage` is `{stage}`.") for stage in STAGES),
    ),
)


class Positions(Kind):
    name = "positions"
    unit = "games"
    axes = DEAL_AXES
    point_columns = (*DEAL_COLUMNS, *SOLVER_COLUMNS)
    trial_columns = (
        TRIAL,
        Column("move", INT, "Clicks made so far, the first included."),
        Column("view", TEXT, "What the player sees: `H` hidden, else a digit; rows joined by newlines."),
        Column(
            "probability",
            pa.list_(FLOAT),
            "Each cell's exact chance of a mine, row-major; null where revealed.",
        ),
        Column("safe", _CELLS, "Every hidden cell that is certainly safe, as [row, col] from 0."),
        Column("certain_mines", _CELLS, "Every cell that is certainly a mine, as [row, col] from 0."),
        _LEVEL,
        _STAGE,
        LAYOUT_ID,
        Column("split", TEXT, "`train`, `validation` or `test`, as `layout_id` decides."),
    )
    summaries = (POSITION_COUNTS,)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        if values["convention"] == Convention.RELOCATE:
            raise InputError(
                "convention=relocate makes some layouts likelier than others, so the probabilities of "
                "positions would not be exact. Use convention=safe."
            )
        for deal in deals({**values, "seed": (values["seed"] + SEED_OFFSET) % 2**63}):
            yield Point.dealt(self.name, deal, _PLAYER), trials_of(deal, values)

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return (*_PLAYER.engine_parts, "positions")

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        from minesweep.kinds.positions.sampling import sample_game

        if not isinstance(point.player, BuiltIn):
            raise ValueError(f"{point} was read from storage: take `at_hand()` before computing it")
        deal, solver = point.deal, point.player.solver
        found = [row for trial in range(start, stop) for row in sample_game(deal, solver, trial)]
        rows = pa.table(
            {  # from_pandas reads the NaN of a revealed cell as null
                column.name: pa.array([row[column.name] for row in found], column.type, from_pandas=True)
                for column in self.trial_columns
            }
        )
        return Computed(self.tally_rows(rows), rows)

    def tally_rows(self, rows: pa.Table) -> Tally:
        counts = Counter(zip(rows["logic_needed"].to_pylist(), rows["stage"].to_pylist(), strict=True))
        return {f"{level}_{stage}": counts[level, stage] for level, stage in product(LEVELS, STAGES)}

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        rows = []
        for level in LEVELS:
            stages = {stage: totals.tally[f"{level}_{stage}"] for stage in STAGES}
            rows.append(
                {"trials": totals.trials, "logic_needed": level, "positions": sum(stages.values()), **stages}
            )
        return {POSITION_COUNTS.name: rows}
