"""Whole games, played by a solver."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from minesweep.base.blocks import encode_blocks
from minesweep.base.secrets import without_secrets
from minesweep.base.statistics import wilson
from minesweep.kinds.games.adjusted import adjusted_columns, adjusted_field, adjusted_rate, adjusted_steps
from minesweep.kinds.games.losses import LOSSES, loss_rows, tally_losses
from minesweep.model.axes import DEAL_AXES, DECIDE_AXIS, KEEP_ROWS_AXIS, PRECISION_AXIS, SOLVER_AXES
from minesweep.model.crossing import CROSSING_AXES
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.sample import Sample, fraction_columns, mean_columns, rate_columns
from minesweep.model.table import (
    ASKED_DENSITY,
    BOOL,
    CPU_SECONDS,
    FLOAT,
    INT,
    PLAYED,
    TEXT,
    TRIAL,
    Column,
    Row,
    Table,
)
from minesweep.model.tally import Tally, Totals, TrialError, column_sums
from minesweep.model.topic import CardText
from minesweep.players.own.log import BEGUN, Log
from minesweep.players.own.opened import list_of
from minesweep.players.player import Own
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display

if TYPE_CHECKING:
    from minesweep_engine.play import games as engine

_TOKENS = (
    Column(
        "prompt_tokens", INT, "For `chat`: the tokens that the model read. Otherwise null.", added_later=True
    ),
    Column("completion_tokens", INT, "For `chat`: the tokens that it wrote.", added_later=True),
)

GAMES = Table(
    "games",
    "How a solver fares: one row per board, convention, click, solver and logic.",
    (
        *PLAYED,
        ASKED_DENSITY,
        Column("trials", INT, "Games played, those with errors included."),
        Column("wins", INT, "Games won."),
        *rate_columns("win_rate", "`wins` / `trials`."),
        *adjusted_columns("adjusted_win_rate", "The mean of `won - luck`: the same rate, with less noise."),
        Column("no_guess_wins", INT, "Games won without a guess."),
        *rate_columns("no_guess_rate", "`no_guess_wins` / `trials`."),
        *mean_columns("mean_guesses", "Guesses per game, won or lost."),
        *fraction_columns("win_rate", "no_guess_rate", "mean_guesses"),
        Column("inexact_games", INT, "Games in which a count passed its node budget and was estimated."),
        Column("errors", INT, "Games that a user's solver ended with an error. None of them is a win."),
        *(replace(column, meaning=f"The sum of `{column.name}` over the games.") for column in _TOKENS),
        CPU_SECONDS,
    ),
    Display(
        "Games",
        (
            *fields.DEAL_WITH_DENSITY,
            fields.SOLVER,
            fields.number("games", "trials"),
            fields.rate("won, %", "win_rate"),
            adjusted_field("adjusted_win_rate"),
            fields.rate("won with no guess, %", "no_guess_rate"),
            fields.mean("guesses", "mean_guesses", ".3f"),
            fields.count_if_any("inexact", "inexact_games"),
            fields.count_if_any("errors", "errors"),
            fields.count_if_any("tokens read", "prompt_tokens"),
            fields.count_if_any("tokens written", "completion_tokens"),
        ),
        fields.INTERVALS,
        headline=True,
    ),
)

GAME_RESULTS = Table(
    "game_results",
    "One game: one row per point of `games` and trial.",
    (
        *PLAYED,
        TRIAL,
        Column("won", BOOL, "Whether the game was won."),
        Column("guesses", pa.int32(), "Clicks after the first that the logic had not proved safe."),
        Column("first_opened", pa.int32(), "Cells opened by the first click; 0 if it hit a mine."),
        Column("three_bv", pa.int32(), "The layout's 3BV: the fewest clicks that clear it."),
        Column("inexact", BOOL, "Whether a count passed its node budget and was estimated."),
        Column(
            "error", TEXT, "What a user's solver did wrong, as `KIND: detail`. A dataset has only the kind."
        ),
        Column("luck", FLOAT, "What chance added to `won`. Its expectation is exactly 0.", added_later=True),
        Column("opened", pa.int32(), "Cells open at the end.", added_later=True),
        Column("last_risk", FLOAT, "The last guess's chance of a mine; null without one.", added_later=True),
        Column(
            "clicks",
            pa.list_(pa.int32()),
            "The cells that a user's solver opened after the first click, in order, each `row * cols + col`.",
            added_later=True,
        ),
        Column(
            "guesses_only",
            BOOL,
            "Whether the engine opened all that was provable, before and after each of `clicks`.",
            added_later=True,
        ),
        *_TOKENS,
    ),
    keys=("point_id", "trial"),
)


class Games(Kind):
    name = "games"
    unit = "games"
    axes = DEAL_AXES | SOLVER_AXES | PRECISION_AXIS | DECIDE_AXIS | CROSSING_AXES | KEEP_ROWS_AXIS
    point_columns = PLAYED
    point_fields = (*fields.DEAL, fields.SOLVER)
    trial_table = GAME_RESULTS
    summaries = (GAMES, LOSSES)
    suits_threads = True
    gives_up = True

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return *point.ready_player.engine_parts, "luck"

    def for_trials(self, point: Point, start: int, stop: int, run: Path) -> Point:
        if not isinstance(point.player, Own):
            return point
        folder = run.absolute() / BEGUN / point.id
        if not point.player.solver.repeatable:
            folder.mkdir(parents=True, exist_ok=True)  # a worker that sees it saves each answer there
        log = Log.read(folder, start, stop, list_of(run.absolute(), point.columns))
        log.secrets = point.secrets
        return replace(point, player=replace(point.player, log=log))

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        games, own = point.ready_player.play(point.deal, start, stop)
        if point.secrets:
            own = {
                **own,
                "error": [error and without_secrets(error, point.secrets) for error in own["error"]],
            }
        return self.from_rows(point, self.rows_of(start, games, own))

    def rows_of(self, start: int, games: "engine.GameResults", own: Mapping[str, Any]) -> pa.Table:
        """Build the rows of the trials from `start` on.

        `own` has the columns that only users' solvers fill.
        """
        count = len(games.won)
        last_risk = pa.array(games.last_risk.round(12), from_pandas=True)  # so that a half is exactly 0.5
        columns = {"trial": np.arange(start, start + count), **games._asdict(), "last_risk": last_risk, **own}
        unfilled = {at.name: pa.nulls(count, at.type) for at in self.trial_schema if at.name not in columns}
        return pa.table(columns | unfilled, schema=self.trial_schema)

    def from_rows(self, point: Point, rows: pa.Table) -> Computed:
        won, steps = np.packbits(rows["won"].to_numpy(), bitorder="little").tobytes(), adjusted_steps(rows)
        scores = None if steps.null_count else encode_blocks(rows["trial"][0].as_py(), steps.to_numpy())
        failed = rows.select(["trial", "error"]).drop_null().slice(0, 1).to_pylist()
        first_error = TrialError(*failed[0].values()) if failed else None
        return Computed(self.tally_rows(point, rows), rows, won, first_error, scores)

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        won, guesses = rows["won"].to_numpy(), rows["guesses"].to_numpy()
        return {
            "wins": int(won.sum()),
            "no_guess_wins": int((won & (guesses == 0)).sum()),
            **column_sums("guesses", rows["guesses"]),
            "inexact_games": int(rows["inexact"].to_numpy().sum()),
            "errors": len(rows) - rows["error"].null_count,
            **column_sums("adjusted", adjusted_steps(rows)),
            "losses": tally_losses(point, rows),
        } | _own_counts(rows)

    def half_width(self, point: Point, totals: Totals) -> float:
        return wilson(totals.tally["wins"], totals.trials).half_width

    def has_played(self, totals: Totals) -> bool:
        """Tell whether the solver has won any game or made any guess.

        If not, every game ended in an error or at the first click.
        """
        return bool(totals.tally.get("wins") or totals.tally.get("guesses"))

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        tally, sample = totals.tally, Sample.of(point, totals.trials)
        row = {
            "trials": totals.trials,
            **{name: tally[name] for name in ("wins", "no_guess_wins", "inexact_games", "errors")},
            **sample.rate("win_rate", tally["wins"]),
            **adjusted_rate(sample, tally),
            **sample.rate("no_guess_rate", tally["no_guess_wins"]),
            **sample.mean("mean_guesses", tally["guesses"], tally["guesses_squared"]),
            **{column.name: tally.get(column.name) for column in _TOKENS},
            "cpu_seconds": totals.cpu_seconds,
        }
        return {GAMES.name: [row], LOSSES.name: loss_rows(totals)}

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.games.figures import NO_GUESS_RATE, WIN_RATE, plot_losses
        from minesweep.kinds.games.phase import plot_phases
        from minesweep.present import curves
        from minesweep.present.charts import plots_of

        games = results[GAMES.name]
        yield from plot_phases(games)
        yield from plots_of(WIN_RATE, games)
        for sweep in curves.sweeps(NO_GUESS_RATE.attach(games)):
            if sweep.column in ("density", "_cells"):  # a solver's parameters only change how it guesses
                yield curves.plot(sweep, NO_GUESS_RATE)
        if LOSSES.name in results:
            yield from plot_losses(games, lambda ids: results.read(LOSSES.name, ids).to_pandas())

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        played, inexact, errors = results[GAMES.name][["trials", "inexact_games", "errors"]].sum()
        limits = [
            f"In {inexact:,} games a count was estimated, past its node budget, and {errors:,} ended with a "
            "solver's error. All of them are counted in the rates."
        ]
        if rows[GAME_RESULTS.name] < played:
            limits.append("Some games were played with `keep_rows=false`, and have no row in `game_results`.")
        return CardText(f"{played:,} games", tuple(limits))


def _own_counts(rows: pa.Table) -> Tally:
    """Count the games of a user's solver that have stored clicks, and sum their tokens.

    Return {} unless every row has clicks. Omit a token count that any row lacks.
    """
    if "clicks" not in rows.column_names or rows["clicks"].null_count:
        return {}
    counted = (column.name for column in _TOKENS if not rows[column.name].null_count)
    return {"games_with_clicks": len(rows)} | {name: int(rows[name].to_numpy().sum()) for name in counted}
