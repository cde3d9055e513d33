"""Words that several commands print."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def printable(text: str) -> str:
    """Replace unprintable characters by their escape sequences, so that a terminal cannot act on them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def p_value_text(p_value: float) -> str:
    """Format a p-value. A tiny one is shown as a bound, since a long run's underflows to 0."""
    return "< 0.0001" if p_value < 1e-4 else f"{p_value:.2g}"
