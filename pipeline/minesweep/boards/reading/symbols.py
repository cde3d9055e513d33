"""The symbols that people and programs write for a cell."""

import re
import unicodedata
from functools import lru_cache

BLANK = ""
CLUES = frozenset("012345678")
UNSEEN_MINE = "unseen mine"  # the `m` of a Java .mine, which the player sees as any other hidden cell

# 10, 11, 12, 14, 15, 16 and 18 are ms_toollib's codes.
ALWAYS_HIDDEN = frozenset({"h", "u", "10", "hidden", UNSEEN_MINE})
MARKS = frozenset({"12", "18"})  # hidden, with no opinion on a mine
FLAGS = frozenset({"f", "m", "!", "11", "14", "15", "16", "flag", *"🚩⚑⛳💣💥❌"})

# Ambiguous symbols. Each tuple starts with the one that is likeliest to mean hidden.
USUALLY_HIDDEN = ("#", "?", "x", "-1", "-2")  # else a mine, as 9 and * usually are
HIDDEN_OR_ZERO = (*"■█▓▒🟦🟩🟫⬜⬛◻◼□▢░_-.·", BLANK)

ZEROS = frozenset({"0", *HIDDEN_OR_ZERO} - {BLANK})  # the visible symbols that can mean zero
NEVER_ZERO = ALWAYS_HIDDEN | {*USUALLY_HIDDEN}
KNOWN = CLUES | NEVER_ZERO | MARKS | FLAGS | {*HIDDEN_OR_ZERO, "9", "*", "true", "false"}

_SYNONYMS = {"❓": "?", "❔": "?", "nan": BLANK, "null": BLANK, "none": BLANK, "blank": BLANK}
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]?)([.,][0-9]{0,20})?(e[-+]0[01])?")
# Emoji digits are a digit, a variation selector and a keycap. The rest are invisible, or dashes for a minus.
_TIDY = dict.fromkeys(map(ord, "\ufe0e\ufe0f\u20e3\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\x1a"), "")
_TIDY |= dict.fromkeys(map(ord, "−–"), "-") | dict.fromkeys(map(ord, "│┃║"), "|")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def tidy(text: str) -> str:
    """Normalize Unicode and line ends, and remove colour codes and invisible characters."""
    text = unicodedata.normalize("NFKC", _COLOUR_CODE.sub("", text)).translate(_TIDY)
    return re.sub(r"\r\r?\n|\r", "\n", text)


def lacks_a_symbol(used: set[str]) -> bool:
    """Tell whether a board with these symbols has none for a zero or none for a hidden cell."""
    return not (used & ZEROS and len(used & {*ZEROS, *NEVER_ZERO, "9"}) > 1)


@lru_cache(1024)
def canonical(cell: str) -> str:
    """Reduce a symbol to one spelling: lower case, and `-1` for `-1.0`."""
    symbol = tidy(cell).strip().lower()
    if _WHOLE_NUMBER.fullmatch(symbol) and (number := float(symbol.replace(",", "."))).is_integer():
        return str(int(number))
    return _SYNONYMS.get(symbol, symbol)
