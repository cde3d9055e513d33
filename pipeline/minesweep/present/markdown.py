"""Text and tables as Markdown."""

import re
from collections.abc import Iterable, Sequence

from minesweep.present.sheet import Sheet

# The look-arounds catch what would become a link or an emoji with no markup at all.
_MARKUP = re.compile(r"[\\`*<>|&$~!@]|\[(?![+-]?\d)|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def escape(text: str) -> str:
    """Escape text so that Markdown shows it literally, on one line, even inside a table."""
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", text)


def table(headings: Sequence[str], rows: Iterable[Iterable[str]], numbers: Sequence[bool] = ()) -> str:
    """Lay out a table whose cells are Markdown already."""
    rule = ["---:" if number else "---" for number in numbers or [False] * len(headings)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows))


def draw(sheet: Sheet) -> str:
    headings, numbers = [field.heading for field in sheet.fields], [field.is_number for field in sheet.fields]
    return f"{table(headings, (map(escape, row) for row in sheet.rows), numbers)}\n\n{escape(sheet.note)}"
