"""A review is a point of its own, whose trials are the games of the point that it reviews."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import sqrt
from pathlib import Path
from typing import Any

import pyarrow as pa

from minesweep.analysis.pricing import STAGES, price, verdicts_in
from minesweep.base.errors import InputError
from minesweep.base.ranges import Ranges
from minesweep.base.statistics import Z95, mean_se
from minesweep.boards.text import view_rows
from minesweep.kinds.games.clicks import Recorded, played_record
from minesweep.kinds.review.tables import ALL_STAGES, COSTLIEST, GUESS_COSTS, POINT_FIELDS, REGRET, REVIEWED
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.table import PLAYED, Row, Table
from minesweep.model.tally import Tally, Totals
from minesweep.model.topic import CardText, Stored
from minesweep.players.player import Player
from minesweep.present.results import Plot, Results
from minesweep_engine.solvers.registry import Solver

MOST_COSTLIEST = 10  # of one point

_STEPS = 1 << 40  # costs are added up as whole numbers of these, so that the order does not matter
_WORTH_SHOWING = 0.01
_USUAL_COST = 0.5  # of a blunder, such as an error


class Review(Kind):
    name = "review"
    unit = "games"
    axes = {}  # noqa: RUF012
    point_columns = REVIEWED
    point_fields = POINT_FIELDS
    trial_table = GUESS_COSTS
    summaries = (REGRET, COSTLIEST)
    replays_per_row = 0.03

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        raise InputError("a review is of stored games. Run those, and then: minesweep review RUN")

    def point_for(
        self, games: Point, player: Player, against: Solver, rollouts: int, first_trial: int
    ) -> Point:
        own = {"against": against.name, "against_version": against.version, "rollouts": rollouts}
        return Point(self.name, {**games.columns, **own, "first_trial": first_trial}, player)

    def runnable(self, point: Point, stored: Stored) -> Point | None:
        if not point.has_own_solver:
            return point.runnable()
        games, stop = reviewed_point(point, stored), stored.totals[point.id].stored.stop
        return games and replace(point, player=Recorded.of(games, stored, stop))

    def for_trials(self, point: Point, start: int, stop: int, run: Path) -> Point:
        player = point.player
        return replace(point, player=player.between(start, stop)) if isinstance(player, Recorded) else point

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return *point.ready_player.engine_parts, _reference(point).label, "rollouts"

    def missing(self, point: Point, goal: int, totals: Totals) -> Ranges:
        return totals.stored.gaps(goal) & Ranges([(point.columns["first_trial"], goal)])

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        found = [row for trial in range(start, stop) for row in _priced(point, trial)]
        return self.from_rows(point, pa.Table.from_pylist(found, self.trial_schema))

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        counts = ("guesses", "unpriced", "cost", "cost_squared", "noise")
        tally = {stage: dict.fromkeys(counts, 0) for stage in (ALL_STAGES, *STAGES)}
        by_game: defaultdict[tuple[int, str], int] = defaultdict(int)
        for row in rows.select(["trial", "stage", "cost", "cost_se"]).to_pylist():
            for stage in (ALL_STAGES, row["stage"]):
                tally[stage]["guesses"] += 1
                tally[stage]["unpriced"] += row["cost"] is None
                tally[stage]["noise"] += round((row["cost_se"] or 0) * _STEPS) ** 2
                by_game[row["trial"], stage] += round((row["cost"] or 0) * _STEPS)
        for (_, stage), cost in by_game.items():
            tally[stage]["cost"] += cost
            tally[stage]["cost_squared"] += cost * cost
        return tally

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        rows = [
            {
                "stage": stage,
                "games": totals.trials,
                "guesses": counts["guesses"],
                "unpriced": counts["unpriced"],
            }
            | _regret(counts, totals.trials, point.exhaustive)
            for stage, counts in ((stage, totals.tally[stage]) for stage in (ALL_STAGES, *STAGES))
        ]
        rows[0]["cpu_seconds"] = totals.cpu_seconds
        return {REGRET.name: rows}

    def summary_rows(self, table: Table, stored: Stored) -> Iterator[Row]:
        if table is not COSTLIEST:
            yield from super().summary_rows(table, stored)
            return
        worst: defaultdict[str, list[Row]] = defaultdict(list)
        for point, rows in self.published_rows(stored):
            measured_again = rows.filter(rows["fresh_cost"].is_valid()).to_pylist()
            # Picked by the first measurement and shown with the second, which the picking cannot inflate.
            worst[point.id] = heapq.nlargest(
                MOST_COSTLIEST, worst[point.id] + measured_again, lambda at: at["cost"]
            )
        for point, _ in stored.results(self.name):
            for row in sorted(worst[point.id], key=lambda at: -at["fresh_cost"]):
                yield point.row | row | {"cost": row["fresh_cost"], "cost_se": row["fresh_cost_se"]}

    def row_bytes(self, point: Point) -> int:
        return 400 + point.deal.board.cells

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.review.figures import plot_costliest, plot_regret

        if (regret := results[REGRET.name])["regret"].notna().any():
            yield plot_regret(regret)
        if COSTLIEST.name in results:
            yield plot_costliest(results[COSTLIEST.name])

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"{rows[GUESS_COSTS.name]:,} priced guesses")


def reviewed_point(review: Point, stored: Stored) -> Point | None:
    """Find the point of `games` that a review is of."""
    columns = {column.name: review.columns[column.name] for column in PLAYED[1:]}
    return next((point for point, _ in stored.results("games") if point.columns == columns), None)


def _reference(point: Point) -> Solver:
    return Solver(point.columns["against"], version=point.columns["against_version"])


def _priced(point: Point, trial: int) -> Iterator[Row]:
    record, reference = played_record(point.ready_player, point.deal, trial), _reference(point)
    deal, rollouts = point.deal, point.columns["rollouts"]
    stream = (
        f"{deal.board.rows} {deal.board.cols} {deal.board.mines} {deal.convention} {deal.click} {deal.seed} "
        f"{trial}"
    )
    for verdict in (verdict for verdict in verdicts_in(record, reference) if verdict.mistake):
        guess = verdict.guess
        row = {"trial": trial, "move": guess.move, "cell": guess.cell, "risk": guess.cell and guess.risk}
        row |= {name: getattr(verdict, name) for name in ("stage", "reference_cell", "reference_risk")}
        if first := price(record, verdict, reference, rollouts, stream):
            row |= {"cost": first.cost, "cost_se": first.cost_se}
            if first.cost > max(_WORTH_SHOWING, 2 * first.cost_se):
                again = (
                    first if first.exact else price(record, verdict, reference, rollouts, f"{stream} again")
                )
                assert again
                row |= {"fresh_cost": again.cost, "fresh_cost_se": again.cost_se}
                row["view"] = "\n".join(view_rows(guess.view))
        yield row


def _regret(counts: Mapping[str, int], games: int, exhaustive: bool) -> Row:
    """Estimate the regret and its interval. If every layout was dealt, only the rollouts are random."""
    regret = counts["cost"] / (games * _STEPS)
    error = (
        sqrt(counts["noise"]) / games
        if exhaustive
        else mean_se(counts["cost"], counts["cost_squared"], games)
    )
    if error is None:
        return {"regret": regret}
    # As in Wilson's interval, a sample leaves 3.84 games of doubt about blunders that it has not met.
    reach = max(Z95 * error / _STEPS, 0.0 if exhaustive else Z95**2 * _USUAL_COST / games)
    low, high = max(regret - reach, -1.0), min(regret + reach, 1.0)
    return {"regret": regret, "regret_se": error / _STEPS, "regret_low": low, "regret_high": high}
