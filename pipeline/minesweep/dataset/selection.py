"""Which of a run's points to publish."""

from collections.abc import Sequence

from minesweep.base.errors import InputError
from minesweep.kinds.review.kind import Review
from minesweep.model.point import GAMES_ID, Point
from minesweep.runs.choice import chosen
from minesweep.runs.plan.overrides import Overrides
from minesweep.runs.store import Store
from minesweep.runs.store.relabelled import Relabelled


def selected(store: Store, keys: Sequence[str], left_out: Sequence[Point]) -> list[Point]:
    """List the points that the key=value arguments `keys` select (all, if none), less `left_out`.

    A review is included if its games are. Raise `InputError` if a run folder's selected point is unfinished.
    """
    named = chosen(store, Overrides.parse(keys)) if keys else store.points.values()
    ids = {point.id for point in named if point.kind != Review.name} - {point.id for point in left_out}
    for review in (point for point in store.points.values() if point.kind == Review.name):
        games_id = review.columns[GAMES_ID]
        if games_id in ids or not (keys or games_id in store.points):
            ids.add(review.id)
    if store.points and not ids:
        raise InputError("those points are unfinished, and their code has changed since. Choose others.")
    view = Relabelled(store, {at: point for at, point in store.points.items() if at in ids})
    if not store.seal and (lack := view.unfinished or view.caveat):
        raise InputError(f"{lack}\nTo publish only some of its games, name them as for replay: solver=NAME.")
    return list(view.points.values())
