"""The `reproduction` table: published figures compared with the results of our own experiments."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import pyarrow as pa

from minesweep.kinds.fifty_fifty.kind import FiftyFifty
from minesweep.kinds.first_click.kind import OPENING_SIZES, FirstClick
from minesweep.kinds.games.kind import Games
from minesweep.kinds.reproduction import article, fifty_fifty, first_click
from minesweep.kinds.reproduction.agreement import Check
from minesweep.kinds.reproduction.display import DISPLAY
from minesweep.kinds.reproduction.published import BOARDS, CITATIONS
from minesweep.model.table import FLOAT, TEXT, Column, Row, Table, fraction_text
from minesweep.model.topic import CardText, Stored, Topic
from minesweep.present.results import Plot, Results

_MEASURING = (FirstClick(), FiftyFifty(), Games())

REPRODUCTION = Table(
    "reproduction",
    "Figures published by three sources, beside ours: one row per figure and setting.",
    (
        Column("source", TEXT, "Who published the figure."),
        Column("claim", TEXT, "What the figure is, and the setting in which we measured it."),
        Column("published", FLOAT, "Their value."),
        Column("measured", FLOAT, "Ours."),
        Column(
            "z",
            FLOAT,
            "Ours minus theirs, beyond their rounding, in standard errors; null if neither has one.",
        ),
        Column(
            "verdict",
            TEXT,
            "`matches` (exact, to every printed digit), `agrees` (within 3 standard errors), `differs`, "
            "`impossible` (above an exact bound) or `too few trials` (fewer than the source had).",
        ),
        Column("note", TEXT, "What the verdicts come to, where a figure is measured in several settings."),
        Column("published_text", TEXT, "Their value, with the digits they printed."),
        Column("published_se", FLOAT, "The standard error of their value; 0 if it is exact."),
        Column("measured_se", FLOAT, "The standard error of ours; 0 if it is exact."),
        Column("measured_fraction", TEXT, "Ours as `n/d`, where they give a fraction."),
        Column("point_ids", TEXT, "The `point_id` of each row that ours comes from, with spaces between."),
    ),
    DISPLAY,
    keys=("source", "claim"),
)


class Reproduction(Topic):
    summaries = (REPRODUCTION,)

    def summary_rows(self, table: Table, stored: Stored) -> list[Row]:
        tables = {}
        for kind in _MEASURING:
            rows = kind.summary_rows(kind.summaries[0], stored)
            tables[kind.name] = pa.Table.from_pylist(list(rows), kind.summaries[0].schema)
        sizes = [
            point.row | row
            for point, totals in stored.results(FirstClick.name)
            if point.exhaustive and point.columns["board"] in BOARDS
            for row in FirstClick().summarize(point, totals).get(OPENING_SIZES.name, ())
        ]
        return reproduce(tables | {OPENING_SIZES.name: pa.Table.from_pylist(sizes, OPENING_SIZES.schema)})

    def figures(self, results: Results) -> Iterator[Plot]:
        from minesweep.kinds.reproduction.figures import plot

        if (checks := results[REPRODUCTION.name])["z"].notna().any():
            yield plot(checks)

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        quoted = set(results.read(REPRODUCTION.name)["source"].to_pylist())
        return CardText(credits=tuple(text for source, text in CITATIONS.items() if source in quoted))


def reproduce(tables: Mapping[str, pa.Table]) -> list[Row]:
    """Build a row for each published figure that the given summary tables have a measurement of."""
    checks = (
        *first_click.checks(tables.get("first_click"), tables.get(OPENING_SIZES.name)),
        *fifty_fifty.checks(tables.get("fifty_fifty")),
        *article.checks(tables.get("games")),
    )
    return [_row(check) for check in checks]


def _row(check: Check) -> Row:
    return {
        "source": check.source,
        "claim": f"{check.claim}: {check.setting}",
        "published": float(check.published),
        "measured": float(check.measured),
        "z": check.z,
        "verdict": str(check.verdict),
        "note": check.note or None,
        "published_text": check.published_text,
        "published_se": check.published_se,
        "measured_se": check.measured_se,
        "measured_fraction": fraction_text(Fraction(check.measured)) if "/" in check.published_text else None,
        "point_ids": check.point_id,
    }
