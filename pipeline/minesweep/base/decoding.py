"""The text in a user's file."""


def decode(data: bytes) -> str:
    """Decode UTF-8, Windows-1252, or what a byte order mark names. Raise ValueError if it is not text."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise ValueError("it holds NUL bytes, as binary files and UTF-16 without a byte order mark do")
    return text
