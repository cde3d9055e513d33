"""Formatting of lists, counts and percentages for use in sentences."""

from collections.abc import Sequence
from decimal import Decimal


def listed(items: Sequence[str], most: int | None = None, conjunction: str = "and") -> str:
    if most is not None and len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def digits(number: int) -> str:
    """Write an integer in full. `str` refuses one of over 4,300 digits, which a count of layouts can be."""
    return f"{Decimal(number):f}"


def percent(chance: float) -> str:
    """Write an exact chance as a percentage, which is 0% or 100% only for a certainty."""
    if chance in (0, 1):
        return f"{chance:.0%}"
    return "under 0.01%" if chance < 0.0001 else "over 99.99%" if chance > 0.9999 else f"{chance:.2%}"


def rough_percent(chance: float) -> str:
    """Write an estimate of unknown error in whole percents, and never as a certainty."""
    whole = round(100 * chance)
    return "under 1%" if whole < 1 else "over 99%" if whole > 99 else f"about {whole}%"


def measured_points(value: float, error: float, unit: str = "") -> str:
    """Write a measured chance in percentage points, down to the first digit of its standard error."""
    places = next((places for places in (0, 1) if error >= 0.0095 / 10**places), 2)
    return f"{100 * value:z.{places}f}{unit} ± {max(100 * error, 0.01):.{places}f}"
