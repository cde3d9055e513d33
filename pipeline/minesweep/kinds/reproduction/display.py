"""How the `reproduction` table is shown: its columns, and sentences that sum up the verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from textwrap import wrap

from minesweep.kinds.reproduction.agreement import Agreement
from minesweep.present import fields
from minesweep.present.fields import Row
from minesweep.present.sheet import Display

_AT_ODDS = (Agreement.DIFFERS, Agreement.IMPOSSIBLE)
_WIDTH = 78


def _like_published(row: Row) -> str:
    """Write our value in the notation of the published one."""
    text, value = row["published_text"], row["measured"]
    decimals = len(text.rstrip("%").partition(".")[2].partition("e")[0])
    if "/" in text:
        return str(row["measured_fraction"])
    if "e" in text:
        return f"{value:.{decimals}e}".replace("+", "")
    return f"{value:.1%}" if text.endswith("%") else f"{value:.{decimals}f}"


def _findings(rows: Sequence[Row]) -> list[str]:
    """List the counts of verdicts, and then each figure's notes, with every sentence said once."""
    sentences: dict[str, dict[str, None]] = {}
    for row in (row for row in rows if row["note"]):
        figure = f"{row['source']}, {_figure(row)}"
        sentences.setdefault(figure, {}).update(dict.fromkeys(row["note"].rstrip(".").split(". ")))
    notes = (f"{figure}: {'. '.join(said)}." for figure, said in sentences.items())
    return [f"Verdicts: {_verdicts(rows)}.", *notes]


def _digest(rows: Sequence[Row]) -> Iterator[str]:
    """Yield lines that say, for each source, which figures were reproduced and which were not."""
    for source, group in groupby(rows, itemgetter("source")):
        checks = list(group)
        yield f"{source} ({_verdicts(checks)})"
        notes: defaultdict[str, list[str]] = defaultdict(list)
        for row in checks:
            if row["note"]:
                notes[_figure(row)].append(row["note"])
            elif row["verdict"] in _AT_ODDS:
                notes[f"{row['claim']} ({row['published_text']})"].append("Not reproduced.")
        figures: defaultdict[str, list[str]] = defaultdict(list)
        for figure, said in notes.items():
            figures[min(said, key=len)].append(figure)  # the longer notes go on to a proof
        if all(row["verdict"] in (Agreement.MATCHES, Agreement.AGREES) for row in checks):
            yield "  Every figure is reproduced."
        for finding, named in figures.items():
            yield from wrap(finding, _WIDTH, initial_indent="  ", subsequent_indent="  ")
            yield from wrap(", ".join(named), _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 4)


def _figure(row: Row) -> str:
    claim, _, setting = row["claim"].partition(": ")
    return f"{setting.split()[0]} {claim} ({row['published_text']})"


def _verdicts(rows: Sequence[Row]) -> str:
    return ", ".join(
        f"{name}: {count}" for name, count in Counter(row["verdict"] for row in rows).most_common()
    )


DISPLAY = Display(
    "Reproduction",
    (
        fields.words("source", "source"),
        fields.words("figure", "claim"),
        fields.number("published", "published_text", ""),
        fields.custom("ours", _like_published),
        fields.number("z", "z", "+.1f"),
        fields.words("verdict", "verdict"),
    ),
    "z is ours minus theirs, in standard errors of the difference.",
    stands_out=lambda row: row["verdict"] in _AT_ODDS,
    findings=_findings,
    digest=_digest,
)
