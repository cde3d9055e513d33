"""The fixed suite: the layouts of `games` written out, so that a solver in any language can play them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from minesweep.boards.identity import LAYOUT_ID, layout_id
from minesweep.boards.text import layout_rows
from minesweep.model.axes import DEAL_AXES, deals, trials_of
from minesweep.model.kind import Computed, Kind, Row
from minesweep.model.point import Point
from minesweep.model.sample import Sample
from minesweep.model.table import BOOL, DEAL_COLUMNS, FLOAT, INT, POINT_ID, TEXT, TRIAL, Column, Table
from minesweep.model.tally import Tally, Totals
from minesweep_engine.solvers.registry import Solver

BOARD_COUNTS = Table(
    "board_counts",
    "What the suite `boards` holds: one row per board, convention and click.",
    (
        POINT_ID,
        *DEAL_COLUMNS,
        Column("trials", INT, "Boards in the suite."),
        Column("no_guess_boards", INT, "Those that exact logic clears without a guess."),
        Column("mean_three_bv", FLOAT, "The mean 3BV of all of them."),
        Column("mean_three_bv_se", FLOAT, "The standard error of `mean_three_bv`."),
    ),
)


class Boards(Kind):
    name = "boards"
    unit = "boards"
    axes = DEAL_AXES
    point_columns = DEAL_COLUMNS
    trial_columns = (
        TRIAL,
        Column("layout", TEXT, "`*` for a mine and `.` for an empty cell; rows joined by newlines."),
        Column("three_bv", pa.int32(), "The layout's 3BV: the fewest clicks that clear it."),
        Column(
            "no_guess",
            BOOL,
            "Whether exact logic clears it from the first click; null if unknown, past the node budget.",
        ),
        LAYOUT_ID,
    )
    summaries = (BOARD_COUNTS,)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        for deal in deals(values):
            yield Point.dealt(self.name, deal), trials_of(deal, values)

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return (Solver("safest").label,)

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        from minesweep_engine.game.dealing import layout
        from minesweep_engine.play.games import play_games

        deal = point.deal
        # Whether a guess is needed does not depend on how one would guess, so no solver is named.
        games = play_games(deal, Solver("safest"), start, stop)
        no_guess = games.won & (games.guesses == 0)
        layouts = [layout(deal, trial) for trial in range(start, stop)]
        rows = pa.table(
            {
                "trial": np.arange(start, stop),
                "layout": ["\n".join(layout_rows(mines)) for mines in layouts],
                "three_bv": games.three_bv,
                "no_guess": pa.array(no_guess, mask=games.inexact & ~no_guess),
                "layout_id": [layout_id(mines) for mines in layouts],
            },
            schema=pa.schema([(column.name, column.type) for column in self.trial_columns]),
        )
        return Computed(self.tally_rows(rows), rows)

    def tally_rows(self, rows: pa.Table) -> Tally:
        three_bv = rows["three_bv"].to_numpy().astype(np.int64)
        return {
            "no_guess": rows["no_guess"].to_pylist().count(True),
            "three_bv": int(three_bv.sum()),
            "three_bv_squared": int((three_bv * three_bv).sum()),
        }

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        tally, sample = totals.tally, Sample.of(point, totals.trials)
        row = {
            "trials": totals.trials,
            "no_guess_boards": tally["no_guess"],
            **sample.mean("mean_three_bv", tally["three_bv"], tally["three_bv_squared"]),
        }
        return {BOARD_COUNTS.name: [row]}
