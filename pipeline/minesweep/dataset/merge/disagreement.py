"""The error for merge sources that hold different results for the same trials."""

from minesweep.base.errors import InputError
from minesweep.model.point import Point


def disagreement(
    point: Point, trials: str, what: str, one: tuple[str, object], other: tuple[str, object]
) -> InputError:
    """Make the error for two sources that differ. `one` and `other` each pair a source with its value."""
    values = " and ".join(f"{value!r:.80} in {source}" for source, value in (one, other))
    mend = (
        "Your own code may have changed without a new version, or may not repeat its results."
        if point.has_own_code
        else "`minesweep verify SOURCE --sample all` shows which is wrong."
    )
    return InputError(
        f"the sources disagree about {trials} of {point}: {what} is {values}. Nothing was changed. {mend}"
    )
