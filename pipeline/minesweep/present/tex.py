"""Text and tables as LaTeX. A table needs only the package booktabs."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from minesweep.base.wording import printable
from minesweep.present.sheet import Sheet

HEADER = "% Written by minesweep, which replaces it with each report. It needs \\usepackage{booktabs}.\n"

_NARROWEST_NOTE = 60  # letters
_SYMBOLS = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "→": r"$\to$",
    "…": r"\dots{}",
}
_MINUS = re.compile(r"(?<!\w)-")
_OGONEK = "\N{COMBINING OGONEK}"  # the one common accent that LaTeX's default font encoding lacks


def escape(text: str) -> str:
    """Escape text so that LaTeX shows it literally, on one line."""
    escaped = "".join(map(_escape_letter, unicodedata.normalize("NFC", printable(text))))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # or two would join into a dash or a quotation mark


def draw(sheet: Sheet) -> str:
    """Write a `tabular`, with the sheet's note as its last rows. The paper adds the float and caption."""
    headings = [field.heading for field in sheet.fields]
    width = sum(max(map(len, column)) + 2 for column in zip(headings, *sheet.rows, strict=True))
    notes = textwrap.wrap(sheet.note, max(width, _NARROWEST_NOTE))
    aligns = "".join("r" if field.is_number else "l" for field in sheet.fields)

    def line(cells: Sequence[str]) -> str:
        typed = zip(cells, sheet.fields, strict=True)
        texts = [escape(_MINUS.sub("−", cell) if field.is_number else cell) for cell, field in typed]
        # A row that began with [ or * would be read as an argument of the line before.
        return "{}" * texts[0].startswith(("[", "*")) + " & ".join(texts) + r" \\"

    lines = [
        rf"\begin{{tabular}}{{{aligns}}}",
        r"\toprule",
        line(headings),
        r"\midrule",
        *map(line, sheet.rows),
        r"\bottomrule",
        *(rf"\multicolumn{{{len(aligns)}}}{{l}}{{\footnotesize {escape(note)}}} \\" for note in notes),
        "\\end{tabular}\n",
    ]
    return HEADER + "\n".join(lines)


def _escape_letter(letter: str) -> str:
    """Escape one character. If pdfLaTeX has no font for it, make pdfLaTeX print its code point."""
    if letter in _SYMBOLS or letter.isascii():
        return _SYMBOLS.get(letter, letter)
    decomposed = unicodedata.normalize("NFD", letter)
    is_accented_latin = letter < "\u0180" and decomposed[0].isascii() and _OGONEK not in decomposed
    if is_accented_latin or letter in "ßæÆœŒøØłŁ":
        return letter
    return rf"\ifdefined\Umathcode {letter}\else[U+{ord(letter):04X}]\fi{{}}"
