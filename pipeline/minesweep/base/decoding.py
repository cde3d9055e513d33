"""The text in a file, whichever editor saved it."""

_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def decode(data: bytes) -> str:
    """Raises ValueError if the bytes are no text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # The library ranks by likeness to a language, which a board has none of.
    fitting = {encoding for match in matches for encoding in match.could_be_from_charset}
    texts = (data.decode(encoding) for encoding in _ENCODINGS if encoding in fitting)
    return min(texts, key=_oddness).removeprefix("\ufeff")


def _oddness(text: str) -> tuple[bool, float]:
    """A wrong encoding gives NULs, or few ASCII characters. One NUL in a long text is only a stray."""
    return text.count("\0") > (len(text) > 9), -len(text.encode("ascii", "ignore")) / (len(text) or 1)
