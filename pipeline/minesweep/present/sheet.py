"""A table is described once, as a `Display`. Filled with rows it is a `Sheet`, which any medium can draw."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from minesweep.base.wording import printable
from minesweep.present.fields import Field, Row


@dataclass(frozen=True)
class Display:
    title: str
    fields: Sequence[Field]
    note: str = ""
    headline: bool = False  # whether the dataset card (README) shows the table
    stands_out: Callable[[Row], bool] = lambda row: False
    # makes sentences that sum up all the rows
    findings: Callable[[Sequence[Row]], Sequence[str]] | None = None
    # makes lines to print in a terminal in place of the rows
    digest: Callable[[Sequence[Row]], Iterable[str]] | None = None


class Sheet:
    """A table's cells as plain text, which each medium escapes in its own way."""

    def __init__(self, name: str, about: str, display: Display, table: pa.Table, most_rows: int) -> None:
        rows = table.slice(0, most_rows).to_pylist()
        self.name, self.about, self.display, self.total = name, about.replace("`", ""), display, len(table)
        self.findings = display.findings(table.to_pylist()) if display.findings else ()
        self.stands_out = [display.stands_out(row) for row in rows]
        self.fields, columns, shared = [], [], []
        for field in display.fields:
            cells = field.cells(rows)
            if field.folds and len(set(cells)) == 1 and cells[0]:
                shared.append(cells[0])
            elif any(cells):
                self.fields.append(field)
                columns.append(cells)
        self.rows: list[Sequence[str]] = list(zip(*columns, strict=True))
        self.shared = ", ".join(shared)
        self._notes = [display.note, *dict.fromkeys(field.note(rows) for field in display.fields)]

    @property
    def note(self) -> str:
        cut = f"The first {len(self.rows):,} of {self.total:,} rows." if len(self.rows) < self.total else ""
        return " ".join(filter(None, (self.shared and f"Throughout: {self.shared}.", *self._notes, cut)))

    def for_terminal(self) -> Iterator[str]:
        """Yield the table's lines, padded into columns. Nothing is cut to fit the screen."""
        headings, *rows = ([*map(printable, row)] for row in ([f.heading for f in self.fields], *self.rows))
        widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
        yield self.name
        for cells in (headings, ["-" * width for width in widths], *rows):
            sized = zip(self.fields, cells, widths, strict=True)
            padded = (cell.rjust(w) if field.is_number else cell.ljust(w) for field, cell, w in sized)
            yield f"  {'  '.join(padded)}".rstrip()
        yield from (f"  {printable(line)}" for line in (self.note, *self.findings) if line)
