"""What the lines around a board say of its size and its mines."""

import re
from collections.abc import Iterable

from minesweep.boards.reading.grid import Header, MineCount

_NUMBER = r"(?<![\d.])(?<!\d,)(-?\d{1,3}(?:,\d{3})+|-?\d{1,9})(?!\d|\.\d*[1-9])"
_MINES = r"(?:mines|bombs|(?:mine|bomb)[ _-]?count)"
_LEFT = r"(?:left|remain(?:ing)?|to go)"
_IS = r"[\"'*]{0,3} ?(?:[:=,;|\t]|is|are)?[\"'*\s]{0,9}"
_PADDING = " \t,;|\"'#*"

_SIZE = re.compile(r"(\d{1,9}) ?[x×] ?(\d{1,9})(?: ?[x×/] ?(-?\d{1,9}))?", re.I)
_SIZE_IN_A_TITLE = re.compile(r"\b\d{1,3}[x×]\d{1,3}[x×/](\d{1,5})\b", re.I)
_SIDE = re.compile(rf"(rows|height|columns|cols|width){_IS}(\d{{1,9}})", re.I)
_COUNT_FIRST = re.compile(
    rf"(?P<before>\w{{1,12}} )?{_NUMBER}[ -](?:(?P<adjective>hidden|total|remaining|more) )?(?:mine|bomb)s?\b"
    rf"(?: (?:are |is )?(?P<after>{_LEFT}|\w+))?",
    re.I,
)
_COUNT_LAST = re.compile(
    rf"(?:(?P<before>[a-z]{{1,12}})[ _])?{_MINES}(?:[ _](?P<after>{_LEFT}|total))?{_IS}{_NUMBER}(?![x×]\d)",
    re.I,
)
# "2 mines flagged" and "touches 3 mines" are not the board's total.
_NOT_A_TOTAL = re.compile(
    r"found|flagged|marked|placed|touch\w*|adjacent|neighbou?r\w*|around|nearby|next", re.I
)
_LONGEST_SENTENCE = 2000


def is_size_line(line: str) -> bool:
    """Tell whether a line holds only a board size, such as `30x16x99`, `30x16/99` or `30x16`."""
    return _SIZE.fullmatch(line.strip(_PADDING)) is not None


def read_header(lines: Iterable[tuple[str, str]]) -> Header:
    """Read the size and the mine counts from the (place, text) of the lines around a board."""
    header = Header()
    counts: list[MineCount] = []
    sides: dict[bool, int] = {}
    for place, text in lines:
        line = text.strip(_PADDING)[:_LONGEST_SENTENCE]
        if match := _SIZE.fullmatch(line):
            if not header.size:
                header = header._replace(size=(int(match[2]), int(match[1])), size_place=place)
            if match[3]:
                header = header._replace(dialect="mine")
                counts.append(MineCount(int(match[3]), place))
        elif match := _SIDE.fullmatch(line):
            sides[match[1].lower() in ("rows", "height")] = int(match[2])
        elif not header.dialect:  # a .mine file's header has given the count, so ignore its free-text footer
            counts += _counts_in(line, place)
    size = header.size or ((sides[True], sides[False]) if len(sides) == 2 else None)
    return header._replace(size=size, counts=tuple(counts))


def _counts_in(line: str, place: str) -> list[MineCount]:
    counts = [MineCount(int(mines), place) for mines in _SIZE_IN_A_TITLE.findall(line)]
    # In "11 mines, 2 flags" the number before the word is the count, and the one after it is not.
    matches = [(match, match[2]) for match in _COUNT_FIRST.finditer(line)]
    labelled = [(match, match[3]) for match in _COUNT_LAST.finditer(line)]
    for match, number in (
        [found for found in labelled if re.search("[:=]", found[0][0])] or matches or labelled
    ):
        words = [word.strip() for word in match.groupdict().values() if word]
        if not any(_NOT_A_TOTAL.fullmatch(word) for word in words):
            left = any(re.fullmatch(f"{_LEFT}|more", word, re.I) for word in words)
            counts.append(MineCount(int(number.replace(",", "")), place, left))
    return counts
