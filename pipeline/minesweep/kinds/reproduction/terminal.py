"""The reproduction table for the terminal: one block for each source, then what it comes to."""

from collections import Counter

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from minesweep.kinds.reproduction.points import Row
from minesweep.kinds.reproduction.verdicts import Verdict

_COLOURS = {Verdict.DIFFERS: "yellow", Verdict.IMPOSSIBLE: "bold yellow", Verdict.TOO_FEW_TRIALS: "dim"}


def render(table: list[Row]) -> RenderableType:
    blocks: list[RenderableType] = []
    for source in dict.fromkeys(row["source"] for row in table):
        rows = [row for row in table if row["source"] == source]
        tally = Counter(row["verdict"] for row in rows)
        counts = ", ".join(f"{verdict}: {count}" for verdict, count in tally.most_common())
        blocks += [
            Text(f"Reproduction of {source} ({counts})", "bold"),
            _table([_with_setting(row) for row in rows]),
            *(Text.assemble((f"{figure}: ", "bold"), text) for _, figure, text in findings_in(rows)),
            Text(),
        ]
    return Group(*blocks)


def _with_setting(row: Row) -> Row:
    claim, _, setting = row["claim"].partition(": ")
    return row | {"claim": claim, "setting": setting}


def _table(rows: list[Row]) -> Table:
    """The claim heads its rows instead of filling a column, so that 80 characters are enough."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("figure", overflow="fold")
    for heading in ("published", "ours", "z"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("verdict")
    for claim in dict.fromkeys(row["claim"] for row in rows):
        table.add_row(Text(claim, "bold"))
        for row in (row for row in rows if row["claim"] == claim):
            z = "" if row["z"] is None else f"{row['z']:+.1f}"
            verdict = Text(row["verdict"], _COLOURS.get(row["verdict"], ""))
            table.add_row(f" {row['setting']}", row["published_text"], like_published(row), z, verdict)
    return table


def like_published(row: Row) -> str:
    """Our value in the notation of theirs."""
    text, value = row["published_text"], row["measured"]
    decimals = len(text.rstrip("%").partition(".")[2].partition("e")[0])
    if "/" in text:
        return str(row["measured_fraction"])
    if "e" in text:
        return f"{value:.{decimals}e}".replace("+", "")
    return f"{value:.1%}" if text.endswith("%") else f"{value:.{decimals}f}"


def findings_in(rows: list[Row]) -> list[tuple[str, str, str]]:
    """The source, figure and notes of each figure that has any, without repeating what its rows share."""
    sentences: dict[tuple[str, str], dict[str, None]] = {}
    for row in (_with_setting(row) for row in rows if row["note"]):
        figure = row["source"], f"{row['setting'].split()[0]} {row['claim']}, {row['published_text']}"
        sentences.setdefault(figure, {}).update(dict.fromkeys(row["note"].rstrip(".").split(". ")))
    return [(*figure, ". ".join(said) + ".") for figure, said in sentences.items()]
