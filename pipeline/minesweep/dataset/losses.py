"""The published results that would be gone if one store took the place of another."""

from collections.abc import Iterator

from minesweep.base.wording import plural, printable
from minesweep.model.tally import Totals
from minesweep.runs.store import Store


def losses(published: Store, new: Store) -> Iterator[str]:
    """Describe, in a line each, the published points of which `new` lacks some results."""
    for point_id, had in published.totals.items():
        if (loss := _loss(had, new.totals.get(point_id))) is not None:
            yield printable(f"{published.points[point_id]}{loss}")


def _loss(had: Totals, has: Totals | None) -> str | None:
    if has is None:
        return ""
    if gone := had.trials - (had.stored & has.stored).count:
        return f": {gone:,} of its {had.trials:,} trials"
    if has.trials_with_rows < had.trials_with_rows:
        return f": the rows of {plural(had.trials_with_rows - has.trials_with_rows, 'trial')}"
    counts = [(had.tally.get(name), has.tally.get(name)) for name in ("wins", "guesses")]
    if has.trials == had.trials and any(old != new for old, new in counts):
        return ": its games, which went otherwise in this run"
    return None
