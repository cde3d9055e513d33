"""The text in a file, whichever editor saved it."""

_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def decode(data: bytes) -> str:
    """Raises ValueError if the bytes are no text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # The library ranks by likeness to a language, which a board has none of, so the usual encodings go first.
    texts = sorted(matches, key=lambda match: (match.encoding != "utf_8", match.encoding != "cp1252"))
    return min(map(str, texts), key=lambda text: text.count("\0") > 1)  # NULs betray UTF-16
