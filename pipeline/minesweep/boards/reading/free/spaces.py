"""Boards that have spaces for their zeros or hidden cells, so that only alignment says where cells are."""

from math import gcd
from typing import NamedTuple

from minesweep.boards.reading.free.labels import counts_up
from minesweep.boards.reading.free.lines import Line
from minesweep.boards.reading.grid import Row
from minesweep.boards.reading.symbols import HIDDEN_OR_ZERO, KNOWN, NEVER_ZERO, ZEROS, canonical
from minesweep_engine.game.rules import MAX_SIDE

_COLUMNS_THAT_SHOW_THE_STEP = 5  # fewer clues could all stand two or three cells apart by chance


class Aligned(NamedTuple):
    rows: list[Row]
    is_framed: bool
    can_hide: bool  # the text shows how many spaces there are, as it must if they are hidden cells


def cut_by_column(lines: list[Line], size: tuple[int, int] | None) -> Aligned | None:
    """Cut lines into one-character cells at evenly spaced columns, or return None if they do not line up."""
    drawn = [line for line in lines if line.text.strip()]
    walled = {line: line.text.split("|")[1] for line in drawn if line.text.count("|") == 2}
    is_framed = bool(walled) and all(line in walled or counts_up(line.cells) for line in drawn)
    texts = walled if is_framed else {line: line.text for line in drawn}
    used = set("".join(texts.values()).lower()) - {" "}
    if not used or not used <= KNOWN:
        return None
    offsets = {offset for text in texts.values() for offset, mark in enumerate(text) if mark != " "}
    first, last, length = min(offsets), max(offsets), max(map(len, texts.values()))
    is_even = all(len(text) == length for text in texts.values())
    if is_even and not is_framed:
        texts |= {line: "" for line in lines if line.text == " " * length}

    stated_step = round(length / (size[1] or 1)) if is_framed and size else 0
    step = gcd(stated_step, *(offset - first for offset in offsets))  # 0 if one column says nothing of it
    cells_touch = any(canonical(word) not in KNOWN for text in texts.values() for word in text.split())
    if step == 1 and not (cells_touch or stated_step == 1 or (is_even and not used & (ZEROS | NEVER_ZERO))):
        return None  # cells between spaces, badly aligned
    is_column = not step and length == 1 + 2 * is_framed
    has_enough = bool(used & ZEROS or size or len(offsets) >= _COLUMNS_THAT_SHOW_THE_STEP)
    shows_step = is_column or step == 1 or (step > 1 and has_enough)
    step = length if is_column else step or 1

    width = (size[0] if len(texts) == size[1] else size[1]) if size else 0
    if is_framed:
        left = int(first > 0 and last < length - 1)  # a space inside each wall is no cell
        right = length - left
    elif size:
        left = 0 if last < width * step else first
        right = max(last + 1, left + min(width, MAX_SIDE) * step)
    else:  # an indent is a margin, unless spaces are the only symbol that can mean hidden
        left = 0 if is_even and not used & {*HIDDEN_OR_ZERO, *NEVER_ZERO} else first
        right = length if is_even else last + 1
    columns = range(left + (first - left) % step, right, step)
    cells = {line: [text[at : at + 1].strip() for at in columns] for line, text in texts.items()}
    rows = [Row(line.place, cells.get(line, [])) for line in lines if line in cells or line not in drawn]
    is_whole = bool(is_framed or size) or (is_even and columns[0] < step and not _may_be_stripped(lines))
    return Aligned(rows, is_framed, shows_step and is_whole and not used & {*NEVER_ZERO, "9"})


def _may_be_stripped(lines: list[Line]) -> bool:
    """Tell whether an editor that strips the ends of lines may have emptied hidden rows beside the board."""
    texts = [line.text for line in (lines if lines[-1].text else lines[:-1])]
    beside_a_gap = [next(filter(None, side)) for side in (texts, texts[::-1]) if not side[0]]
    return not any(text.endswith(" ") for text in texts) and any(map(ZEROS.isdisjoint, beside_a_gap))
