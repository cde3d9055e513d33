"""The report as one HTML file that needs nothing else: no script, font or picture is fetched."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib import resources

from minesweep.present.sheet import Sheet

_MOST_UNFOLDED = 150  # a table with more rows scrolls in a box of its own
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True)
class Picture:
    name: str
    table: str
    title: str
    caption: str
    png: bytes


@dataclass(frozen=True)
class Heading:
    title: str
    facts: Mapping[str, str]
    warnings: Sequence[str]


def render(heading: Heading, tables: Sequence[Sheet], pictures: Sequence[Picture]) -> str:
    stylesheet = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    lines = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(heading.title)}</title>\n<style>\n{stylesheet}</style>\n</head>\n<body>",
        f"<header>\n<h1>{escape(heading.title)}</h1>\n<nav>",
        *(f'<a href="#{escape(table.name)}">{escape(table.display.title)}</a>' for table in tables),
        '<a href="#about">About this run</a>\n</nav>',
        *(f'<p class="warning">{escape(warning)}</p>' for warning in heading.warnings),
        "</header>\n<main>",
    ]
    number = 0
    for table in tables:
        lines.append(f'<section id="{escape(table.name)}">\n<h2>{escape(table.display.title)}</h2>')
        lines.append(f"<p>{escape(table.about)}</p>")
        for picture in pictures:
            if picture.table == table.name:
                number += 1
                lines.append(_figure(picture, number))
        lines += _table(table)
        lines += [*(f"<p>{escape(finding)}</p>" for finding in table.findings), "</section>"]
    lines.append('<section id="about">\n<h2>About this run</h2>\n<dl>')
    lines += [f"<dt>{escape(name)}</dt><dd>{escape(fact)}</dd>" for name, fact in heading.facts.items()]
    lines.append("</dl>\n</section>\n</main>\n</body>\n</html>\n")
    return "\n".join(lines)


def _figure(picture: Picture, number: int) -> str:
    source = "data:image/png;base64," + base64.b64encode(picture.png).decode()
    title = escape(picture.title)
    return (
        f'<figure id="figure-{escape(picture.name)}">\n<img alt="{title}" src="{source}">\n'
        f"<figcaption><b>Figure {number}. {title}.</b> {escape(picture.caption)}</figcaption>\n</figure>"
    )


def _table(table: Sheet) -> Iterator[str]:
    kind = "scroll long" if len(table.rows) > _MOST_UNFOLDED else "scroll"
    title = escape(table.display.title)
    yield f'<div class="{kind}" tabindex="0" role="region" aria-label="{title}">\n<table>'
    aligns = ["number" if field.is_number else "words" for field in table.fields]

    def cells(tag: str, texts: Iterable[str]) -> str:
        aligned = zip(aligns, texts, strict=True)
        return "".join(f'<{tag} class="{align}">{escape(text)}</{tag}>' for align, text in aligned)

    yield f"<thead><tr>{cells('th', (field.heading for field in table.fields))}</tr></thead>\n<tbody>"
    for row, stands_out in zip(table.rows, table.stands_out, strict=True):
        yield ('<tr class="stands-out">' if stands_out else "<tr>") + cells("td", row) + "</tr>"
    yield "</tbody>\n</table>\n</div>"
    yield f'<p class="note">{escape(table.note)} All of it is in summary/{escape(table.name)}.csv.</p>'
