"""Lists and numbers as they stand in sentences."""

from collections.abc import Sequence
from decimal import Decimal


def listed(items: Sequence[str], most: int | None = None, conjunction: str = "and") -> str:
    if most is not None and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def digits(number: int) -> str:
    """`str` refuses an integer of over 4,300 digits, and a large board has more layouts than that."""
    return f"{Decimal(number):f}"


def percent(chance: float) -> str:
    """Never 0% or 100%, unless it is certain."""
    if chance in (0, 1):
        return f"{chance:.0%}"
    return "under 0.01%" if chance < 0.0001 else "over 99.99%" if chance > 0.9999 else f"{chance:.2%}"
