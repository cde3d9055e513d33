"""Reading a dataset card (README.md).

The dataset's owner may write between `<!-- yours -->` and `<!-- /yours -->`. No checksum covers that text.
"""

import hashlib
import re

from minesweep.base.decoding import decode
from minesweep.base.errors import DamageError
from minesweep.runs.store.files import Files
from minesweep.runs.store.index import CARD

_YOURS = re.compile(r"<!-- yours -->(.*?)<!-- /yours -->\n*", re.DOTALL)
_METADATA = re.compile(r"\A---\n.*?^---$", re.DOTALL | re.MULTILINE)


def card_of(files: Files) -> str:
    try:
        return re.sub(r"\r\n?", "\n", decode(files.fetch(CARD).read_bytes())) if files.has(CARD) else ""
    except ValueError as error:
        raise DamageError(f"{CARD} is not text: {error}. Save it as UTF-8.") from None


def card_body(card: str) -> str:
    """Strip a card of its owner's text, and of the blank lines and trailing spaces that editors change."""
    return "\n".join(filter(None, (line.rstrip() for line in _YOURS.sub("", card).split("\n"))))


def card_checksum(card: str) -> str:
    return hashlib.sha256(card_body(card).encode()).hexdigest()


def card_fits(card: str, sha256: str) -> bool:
    """Tell whether a card has this checksum. Dataset formats 1 and 2 hashed its white space too."""
    return sha256 in (card_checksum(card), hashlib.sha256(_YOURS.sub("", card).encode()).hexdigest())


def owners_text(card: str, is_ours: bool) -> str:
    """Return the text that the dataset's owner wrote between the `yours` marks.

    If the card has no marks and minesweep did not write it, return everything but the YAML metadata.
    """
    pieces = _YOURS.findall(card) if is_ours or _YOURS.search(card) else [_METADATA.sub("", card)]
    return "\n\n".join(piece.strip("\n") for piece in pieces).strip("\n")


def licence_in(card: str) -> str | None:
    line = re.search(r"^license:[\s\['\"-]*([\w.+-]+)", card, re.MULTILINE)
    return line[1] if line else None
