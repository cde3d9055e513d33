"""The `review` experiment: what each guess of stored games cost in chance of winning.

A review is stored as a sweep point of its own. Its trials are the games of the point that it reviews.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from minesweep.analysis.mistakes import Mistake
from minesweep.analysis.pricing import STAGES
from minesweep.base.errors import InputError
from minesweep.base.ranges import Ranges
from minesweep.kinds.games.clicks import Recorded
from minesweep.kinds.review.guesses import priced_rows, reference_of, with_mistakes
from minesweep.kinds.review.regret import NO_GUESSES, Costliest, add_by, regret
from minesweep.kinds.review.tables import (
    ALL_STAGES,
    COSTLIEST,
    GUESS_COSTS,
    MISTAKES,
    POINT_FIELDS,
    REGRET,
    REVIEWED,
)
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import GAMES_ID, Point
from minesweep.model.table import PLAYED, Row, Table
from minesweep.model.tally import Tally, Totals
from minesweep.model.topic import CardText, Stored
from minesweep.players.player import Player
from minesweep.present.results import Plot, Results
from minesweep_engine.solvers.registry import Solver


class Review(Kind):
    name = "review"
    unit = "games"
    axes = {}  # noqa: RUF012
    point_columns = REVIEWED
    point_fields = POINT_FIELDS
    trial_table = GUESS_COSTS
    summaries = (MISTAKES, REGRET, COSTLIEST)
    replays_per_row = 0.03

    def points(self, values: Mapping[str, Any]) -> Iterator[tuple[Point, int]]:
        raise InputError("a review is of stored games. Run those, and then: minesweep review RUN")

    def point_for(
        self, games: Point, player: Player, against: Solver, rollouts: int, first_trial: int
    ) -> Point:
        own = {"against": against.name, "against_version": against.version, "rollouts": rollouts}
        return Point(
            self.name, {**games.columns, **own, "first_trial": first_trial, GAMES_ID: games.id}, player
        )

    def runnable(self, point: Point, stored: Stored) -> Point | None:
        if not point.has_own_solver:
            return point.runnable()
        games, stop = reviewed_point(point, stored), stored.totals[point.id].stored.stop
        return games and replace(point, player=Recorded.of(games, stored, stop))

    def for_trials(self, point: Point, start: int, stop: int, run: Path) -> Point:
        player = point.player
        return replace(point, player=player.between(start, stop)) if isinstance(player, Recorded) else point

    def engine_parts(self, point: Point) -> tuple[str, ...]:
        return *point.ready_player.engine_parts, reference_of(point).label, "rollouts"

    def missing(self, point: Point, goal: int, totals: Totals) -> Ranges:
        return totals.stored.gaps(goal) & Ranges([(point.columns["first_trial"], goal)])

    def compute(self, point: Point, start: int, stop: int) -> Computed:
        found = [row for trial in range(start, stop) for row in priced_rows(point, trial)]
        return self.from_rows(point, pa.Table.from_pylist(found, self.trial_schema))

    def tally_rows(self, point: Point, rows: pa.Table) -> Tally:
        tally = {stage: dict(NO_GUESSES) for stage in (ALL_STAGES, *STAGES)}
        add_by(tally, rows, [ALL_STAGES] * len(rows))
        add_by(tally, rows, rows["stage"].to_pylist())
        return tally

    def summarize(self, point: Point, totals: Totals) -> Mapping[str, list[Row]]:
        rows = self._regrets(point, totals, "stage", totals.tally, (ALL_STAGES, *STAGES))
        rows[0]["cpu_seconds"] = totals.cpu_seconds
        return {REGRET.name: rows}

    def summary_rows(self, table: Table, stored: Stored) -> Iterator[Row]:
        """Yield the rows of one summary table, for every stored review.

        `regret` comes from the stored totals. The other tables need the per-guess rows, which name the
        mistakes.
        """
        mistakes, costliest = defaultdict[str, Tally](dict), defaultdict[str, Costliest](Costliest)
        for point, rows in () if table is REGRET else self.published_rows(stored):
            if table is MISTAKES:
                add_by(mistakes[point.id], rows, rows["mistake"].to_pylist())
            else:
                costliest[point.id].add(rows)
        for point, totals in stored.results(self.name):
            if table is REGRET:
                found = self.summarize(point, totals)[REGRET.name]
            elif table is COSTLIEST:
                found = costliest[point.id].rows()
            elif None in mistakes[point.id]:  # 0.3.0 stored these rows, and their games are not at hand
                found = [{"mistake": mistake, "games": totals.trials} for mistake in Mistake]
            else:
                found = self._regrets(point, totals, "mistake", mistakes[point.id], Mistake)
                found.sort(key=lambda row: (not row["guesses"], -row.get("regret", 0)))
            yield from (point.row | row for row in found)

    def _regrets(
        self, point: Point, totals: Totals, column: str, tally: Tally, names: Iterable[str]
    ) -> list[Row]:
        rows = []
        for name in names:
            counts = tally.get(name, NO_GUESSES)
            row = {column: name, "games": totals.trials, "guesses": counts["guesses"]}
            is_fair = not self.is_cut_short(point, totals)
            estimate = regret(counts, totals.trials, point.exhaustive) if is_fair else {}
            rows.append(row | {"unpriced": counts["unpriced"]} | estimate)
        return rows

    def published_rows(self, stored: Stored) -> Iterator[tuple[Point, pa.Table]]:
        """Yield each review's per-guess rows, filling in `mistake` and `view` where release 0.3.0 stored
        none.
        """
        points = {point.id: point for point, _ in stored.results(self.name)}
        runnable = cache(lambda review_id: self.runnable(points[review_id], stored))
        for point, rows in super().published_rows(stored):
            ready = runnable(point.id) if rows["mistake"].null_count else None
            yield point, with_mistakes(ready, rows) if ready else rows

    def row_bytes(self, point: Point) -> int:
        return 400 + point.deal.board.cells

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.review.figures import plot_costliest, plot_regret

        for table, column in ((MISTAKES, "mistake"), (REGRET, "stage")):
            if (rows := results[table.name].query("guesses > 0"))["regret"].notna().any():
                yield plot_regret(rows, table.name, column)
        if COSTLIEST.name in results:
            yield plot_costliest(results[COSTLIEST.name])

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        return CardText(f"{rows[GUESS_COSTS.name]:,} priced guesses")


def reviewed_point(review: Point, stored: Stored) -> Point | None:
    """Return the stored `games` point whose games `review` examines, or None if it is missing."""
    columns = _games_columns(review)
    return next((point for point, _ in stored.results("games") if point.columns == columns), None)


def linked(point: Point, others: Iterable[Point] = ()) -> Point:
    """Return a review point with the id of the reviewed `games` point added, as release 0.3.0 stored none.

    Points of other kinds are returned unchanged. The id is taken from a matching point in `others` if there
    is one, because it cannot be computed from the columns when a solver's parameter was withheld.
    """
    if point.kind != Review.name:
        return point
    games = Point("games", _games_columns(point))
    found = (at.id for at in others if at.kind == games.kind and at.columns == games.columns)
    games_id = next(found, point.columns.get(GAMES_ID) or games.id)
    return replace(point, columns={**point.columns, GAMES_ID: games_id})


def _games_columns(review: Point) -> dict[str, Any]:
    return {column.name: review.columns[column.name] for column in PLAYED[1:]}
