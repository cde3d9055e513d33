"""Every figure that the three sources publish, beside ours, with a computed verdict."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import pyarrow as pa

from minesweep.kinds.reproduction import article, fifty_fifty, first_click
from minesweep.kinds.reproduction.verdicts import Check
from minesweep.model.table import FLOAT, TEXT, Column, Table, fraction_text

MEASURING_KINDS = ("first_click", "fifty_fifty", "games")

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
)


def reproduce(tables: Mapping[str, pa.Table]) -> list[dict[str, Any]]:
    """A row for each figure that a point of these summary tables measures."""
    checks = (
        *first_click.checks(tables.get("first_click")),
        *fifty_fifty.checks(tables.get("fifty_fifty")),
        *article.checks(tables.get("games")),
    )
    return [_row(check) for check in checks]


def _row(check: Check) -> dict[str, Any]:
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
