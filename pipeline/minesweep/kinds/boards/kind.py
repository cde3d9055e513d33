"""The `boards` experiment: the layouts that `games` deals, stored so that any program can play them."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from minesweep.boards.identity import layout_id
from minesweep.boards.text import layout_rows
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.sample import Sample, mean_columns
from minesweep.model.table import (
    BOOL,
    DEALT,
    INT,
    LAYOUT,
    LAYOUT_ID,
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
from minesweep_engine.solvers.registry import Solver

BOARD_COUNTS = Table(
    "board_counts",
    "What the suite `boards` holds: one row per board, convention and click.",
    (
        *DEALT,
        Column("trials", INT, "Boards in the suite."),
        Column("no_guess_boards", INT, "Those that exact logic clears without a guess."),
        *mean_columns("mean_three_bv", "The mean 3BV of all of them."),
    ),
    Display(
        "Boards",
        (
            *fields.DEAL,
            fields.number("boards", "trials"),
            fields.number("need no guess", "no_guess_boards"),
            fields.mean("3BV", "mean_three_bv"),
        ),
        "± gives a 95% interval.",
    ),
)

BOARDS = Table(
    "boards",
    "The fixed suite: one row per board, with its layout.",
    (
        *DEALT,
        TRIAL,
        LAYOUT,
        THREE_BV,
        Column(
            "no_guess",
            BOOL,
            "Whether exact logic clears it from the first click; null if unknown, past the node budget.",
        ),
        LAYOUT_ID,
    ),
    keys=("point_id", "trial"),
)


class Boards(Kind):
    name = "boards"
    unit = "boards"
    trial_table = BOARDS
    summaries = (BOARD_COUNTS,)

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
            schema=self.trial_schema,
        )
        return Computed(self.tally_rows(point, rows), rows)

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        return {
            "no_guess": rows["no_guess"].to_pylist().count(True),
            **column_sums("three_bv", rows["three_bv"]),
        }

    def row_bytes(self, point: Point) -> int:
        return super().row_bytes(point) + 2 * point.deal.board.cells

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        tally, sample = totals.tally, Sample.of(point, totals.trials)
        row = {
            "trials": totals.trials,
            "no_guess_boards": tally["no_guess"],
            **sample.mean("mean_three_bv", tally["three_bv"], tally["three_bv_squared"]),
        }
        return {BOARD_COUNTS.name: [row]}

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"{rows[BOARDS.name]:,} boards with their layouts")
