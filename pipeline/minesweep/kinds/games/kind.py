"""Whole games, played by a solver."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from minesweep.base.statistics import wilson
from minesweep.model.axes import DEAL_AXES, KEEP_ROWS_AXIS, PRECISION_AXIS, SOLVER_AXES, deals, trials_of
from minesweep.model.kind import Computed, Kind, Row
from minesweep.model.point import Point
from minesweep.model.sample import Sample
from minesweep.model.table import (
    BOOL,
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
from minesweep.model.tally import Tally, Totals, TrialError
from minesweep.players.player import Player

_IF_EXHAUSTIVE = "as `n/d`, once every layout is played."

GAMES = Table(
    "games",
    "How a solver fares: one row per board, convention, click, solver and logic.",
    (
        POINT_ID,
        *DEAL_COLUMNS,
        *SOLVER_COLUMNS,
        Column("trials", INT, "Games played, those with errors included."),
        Column("wins", INT, "Games won."),
        Column("win_rate", FLOAT, "`wins` / `trials`."),
        Column("win_rate_se", FLOAT, "The standard error of `win_rate`."),
        Column("win_rate_low", FLOAT, "The low end of its 95% Wilson interval."),
        Column("win_rate_high", FLOAT, "The high end of that interval."),
        Column("no_guess_wins", INT, "Games won without a guess."),
        Column("no_guess_rate", FLOAT, "`no_guess_wins` / `trials`."),
        Column("no_guess_rate_se", FLOAT, "The standard error of `no_guess_rate`."),
        Column("no_guess_rate_low", FLOAT, "The low end of its 95% Wilson interval."),
        Column("no_guess_rate_high", FLOAT, "The high end of that interval."),
        Column("mean_guesses", FLOAT, "Guesses per game, won or lost."),
        Column("mean_guesses_se", FLOAT, "The standard error of `mean_guesses`."),
        Column("win_rate_fraction", TEXT, f"`win_rate` {_IF_EXHAUSTIVE}"),
        Column("no_guess_rate_fraction", TEXT, f"`no_guess_rate` {_IF_EXHAUSTIVE}"),
        Column("mean_guesses_fraction", TEXT, f"`mean_guesses` {_IF_EXHAUSTIVE}"),
        Column("inexact_games", INT, "Games in which a count passed its node budget and was estimated."),
        Column("errors", INT, "Games that a user's solver ended with an error. None of them is a win."),
        Column("cpu_seconds", FLOAT, "Processor time spent on the point."),
    ),
)


class Games(Kind):
    name = "games"
    unit = "games"
    axes = DEAL_AXES | SOLVER_AXES | PRECISION_AXIS | KEEP_ROWS_AXIS
    point_columns = (*DEAL_COLUMNS, *SOLVER_COLUMNS)
    trial_columns = (
        TRIAL,
        Column("won", BOOL, "Whether the game was won."),
        Column("guesses", pa.int32(), "Clicks after the first that the logic had not proved safe."),
        Column("first_opened", pa.int32(), "Cells opened by the first click; 0 if it hit a mine."),
        Column("three_bv", pa.int32(), "The layout's 3BV: the fewest clicks that clear it."),
        Column("inexact", BOOL, "Whether a count passed its node budget and was estimated."),
        Column("error", TEXT, "What a user's solver did wrong; otherwise null."),
    )
    summaries = (GAMES,)

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        for deal in deals(values):
            yield Point.dealt(self.name, deal, values["solver"]), trials_of(deal, values)

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return _player(point).engine_parts

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        games, errors = _player(point).play(point.deal, start, stop)
        messages = [errors.get(trial) for trial in range(start, stop)] if errors else None
        rows = pa.table(
            {
                "trial": np.arange(start, stop),
                **games._asdict(),
                "error": messages or pa.nulls(stop - start, TEXT),
            },
            schema=pa.schema([(column.name, column.type) for column in self.trial_columns]),
        )
        won = np.packbits(games.won, bitorder="little").tobytes()
        first_error = TrialError(*min(errors.items())) if errors else None
        return Computed(self.tally_rows(rows), rows, won, first_error)

    def tally_rows(self, rows: pa.Table) -> Tally:
        won, guesses = rows["won"].to_numpy(), rows["guesses"].to_numpy().astype(np.int64)
        return {
            "wins": int(won.sum()),
            "no_guess_wins": int((won & (guesses == 0)).sum()),
            "guesses": int(guesses.sum()),
            "guesses_squared": int((guesses * guesses).sum()),
            "inexact_games": int(rows["inexact"].to_numpy().sum()),
            "errors": len(rows) - rows["error"].null_count,
        }

    def half_width(self, totals: Totals) -> float:
        return wilson(totals.tally["wins"], totals.trials).half_width

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        tally, sample = totals.tally, Sample.of(point, totals.trials)
        row = {
            "trials": totals.trials,
            **{name: tally[name] for name in ("wins", "no_guess_wins", "inexact_games", "errors")},
            **sample.rate("win_rate", tally["wins"]),
            **sample.rate("no_guess_rate", tally["no_guess_wins"]),
            **sample.mean("mean_guesses", tally["guesses"], tally["guesses_squared"]),
            "cpu_seconds": totals.cpu_seconds,
        }
        return {GAMES.name: [row]}


def _player(point: Point) -> Player:
    if point.player is None:
        raise ValueError(f"{point} was read from storage: take `at_hand()` before computing it")
    return point.player
