"""Paired comparisons between solvers that played the same boards."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from minesweep.base.sequential import Verdict, decide
from minesweep.base.statistics import mean_se, paired_interval, paired_p_value
from minesweep.base.wording import p_value_text
from minesweep.kinds.games.adjusted import adjusted_columns, adjusted_difference, adjusted_field
from minesweep.kinds.games.kind import GAMES, Games
from minesweep.kinds.games.outcomes import Outcomes
from minesweep.kinds.games.pairing import Pair, pairs_to_compare
from minesweep.model.point import Point
from minesweep.model.sample import Sample
from minesweep.model.table import (
    DEAL_COLUMNS,
    FLOAT,
    INT,
    SOLVER_COLUMNS,
    TEXT,
    Column,
    Row,
    Table,
    fraction_text,
)
from minesweep.model.topic import CardText, Stored, Topic
from minesweep.players.naming import IDENTITY, logic_note, solver_names
from minesweep.present import fields
from minesweep.present.results import Plot, Results
from minesweep.present.sheet import Display

_ADJUSTED = adjusted_columns("adjusted_difference", "`difference` with `won - luck` in place of `won`.")


def _side(side: str) -> fields.Field:
    def cells(rows: Sequence[fields.Row]) -> list[str]:
        both = [{name: row[f"{name}_{each}"] for name in IDENTITY} for row in rows for each in "ab"]
        return solver_names(both)["ab".index(side) :: 2]

    return fields.Field(side, cells, is_number=False, note=logic_note)


def _verdict_text(row: fields.Row) -> str:
    if row["verdict"] == Verdict.LEVEL:
        return f"level within {100 * row['margin']:g}"
    return f"{row['verdict']} is better" if row["verdict"] else "undecided" if row["margin"] else ""


COMPARISONS = Table(
    "comparisons",
    "The paired difference in win rate between two solvers, or two settings of one, on the same boards.",
    (
        Column("point_a", TEXT, "The `point_id` of side a, in `games`."),
        Column("point_b", TEXT, "The `point_id` of side b."),
        *DEAL_COLUMNS,
        *(
            Column(f"{column.name}_{side}", column.type, f"`{column.name}` of side {side}.")
            for side in "ab"
            for column in SOLVER_COLUMNS
        ),
        Column("trials", INT, "Boards that both played."),
        Column("win_rate_a", FLOAT, "The share of those that a won."),
        Column("win_rate_b", FLOAT, "The share of those that b won."),
        Column("only_a", INT, "Boards that a won and b did not."),
        Column("only_b", INT, "Boards that b won and a did not."),
        Column("difference", FLOAT, "`win_rate_a` less `win_rate_b`."),
        Column("difference_se", FLOAT, "The standard error of `difference`."),
        Column("difference_low", FLOAT, "The low end of its 95% interval (Tango's score interval)."),
        Column("difference_high", FLOAT, "The high end of that interval."),
        Column("difference_fraction", TEXT, "`difference` as `n/d`, once both have played every layout."),
        Column("p_value", FLOAT, "McNemar's exact test, two-sided; null when sampling is exhaustive."),
        *_ADJUSTED,
        Column("verdict", TEXT, "Under `decide`: the better side, `a` or `b`, or `level`; null until known."),
        Column("margin", FLOAT, "That of `decide`: `level` win rates differ by less. Null without it."),
        Column("contestants", INT, "The solvers in that contest, whose verdicts are all right at 95%."),
    ),
    Display(
        "Comparisons",
        (
            *fields.DEAL_WITH_DENSITY,
            _side("a"),
            _side("b"),
            fields.number("games", "trials"),
            fields.number("only a won", "only_a"),
            fields.number("only b won", "only_b"),
            fields.rate("a - b", "difference", "+.2f"),
            fields.custom("p", lambda row: "" if row["p_value"] is None else p_value_text(row["p_value"])),
            adjusted_field("adjusted_difference", "+.2f"),
            fields.custom("verdict", _verdict_text, is_number=False),
        ),
        "Differences are in percentage points, with paired 95% intervals. "
        "p (McNemar's exact test) is for the plain difference, a - b, not the luck-adjusted one.",
        headline=True,
    ),
    keys=("point_a", "point_b"),
)


class Comparisons(Topic):
    summaries = (COMPARISONS,)

    def summary_rows(self, table: Table, stored: Stored) -> Iterator[Row]:
        return comparison_rows(stored, pairs_to_compare(stored))

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.games.figures import plot_differences

        yield plot_differences(results[COMPARISONS.name], results[GAMES.name])

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        stopped = (
            "Some contests stopped as soon as they were decided. Their verdicts allow for that, and their "
            "intervals do not: a winner's lead may be overstated."
        )
        pairs = results[COMPARISONS.name]
        return CardText(limits=(stopped,) if "margin" in pairs and pairs["margin"].notna().any() else ())


def comparison_rows(stored: Stored, pairs: Sequence[Pair]) -> Iterator[Row]:
    """Yield a row for each pair of points that has played some of the same boards."""
    if not pairs:
        return
    stops = {point.id: stored.totals[point.id].stored.stop for pair in pairs for point in pair}
    with Outcomes(stops, stored.shards(Games.name)) as outcomes:
        for a, b in pairs:
            if shared := outcomes.known[a.id] & outcomes.known[b.id]:
                row = comparison(a, b, shared.count, *outcomes.wins(a.id, b.id, shared))
                if contest := stored.contest_of(a.id, b.id):
                    row |= {"margin": contest.margin, "contestants": len(contest.members)}
                yield row | _adjusted(a, row, outcomes)


def comparison(a: Point, b: Point, trials: int, both: int, only_a: int, only_b: int) -> Row:
    """Build the `comparisons` row for two points that played the same `trials` boards.

    `both`, `only_a` and `only_b` count the boards won by both, by a alone and by b alone.
    """
    difference = Fraction(only_a - only_b, trials)
    row = {
        "point_a": a.id,
        "point_b": b.id,
        **{column.name: a.columns[column.name] for column in DEAL_COLUMNS},
        **{f"{column.name}_a": a.columns[column.name] for column in SOLVER_COLUMNS},
        **{f"{column.name}_b": b.columns[column.name] for column in SOLVER_COLUMNS},
        "trials": trials,
        "win_rate_a": (both + only_a) / trials,
        "win_rate_b": (both + only_b) / trials,
        "only_a": only_a,
        "only_b": only_b,
        "difference": float(difference),
    }
    if not a.exhaustive:
        row["difference_se"] = mean_se(only_a - only_b, only_a + only_b, trials)
        row["difference_low"], row["difference_high"] = paired_interval(only_a, only_b, trials)
        row["p_value"] = paired_p_value(only_a, only_b)
    else:
        row["difference_low"] = row["difference_high"] = float(difference)
        row |= {"difference_se": 0.0, "difference_fraction": fraction_text(difference)}
    return row


def _adjusted(a: Point, row: Row, outcomes: Outcomes) -> Row:
    scores = outcomes.scores(row["point_a"]), outcomes.scores(row["point_b"])
    verdict = decide(*scores, row["margin"], row["contestants"]).verdict if row.get("margin") else None
    return adjusted_difference(Sample.of(a, row["trials"]), row["difference"], *scores) | {"verdict": verdict}
