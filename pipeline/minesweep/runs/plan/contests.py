"""Grouping the points that have `decide` into contests, in which solvers are compared on the same boards."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from minesweep.base.errors import InputError
from minesweep.model.contest import MOST_CONTESTANTS, Contest
from minesweep.model.request import Request
from minesweep.players.naming import logic_note, playing_identity


def with_rivals(requests: Sequence[Request]) -> list[Request]:
    """Return the requests with each contest's members filled in: the points with equal boards and margin."""
    groups: defaultdict[tuple[object, float], list[Request]] = defaultdict(list)
    for request in requests:
        if request.contest:
            groups[request.point.deal, request.contest.margin].append(request)
    contests: dict[str, Contest] = {}
    for (_, margin), group in groups.items():
        _check(group)
        contest = Contest(margin, tuple(sorted(request.point.id for request in group)))
        contests |= dict.fromkeys(contest.members, contest)
    return [replace(at, contest=contests[at.point.id]) if at.contest else at for at in requests]


def _check(group: Sequence[Request]) -> None:
    if group[0].point.exhaustive:
        raise InputError("decide has no meaning with trials=all, which is exact. Give only one of them.")
    if any(request.precision for request in group):
        raise InputError("decide and precision both say when to stop. Give only one of them.")
    if len({playing_identity(request.point.columns) for request in group}) == 1:
        raise InputError(
            f"decide needs two solvers on the same boards, and {group[0].point} has no rival. "
            f"Add one, as in solver=fast,best. {logic_note(each.point.columns for each in group)}".rstrip()
        )
    if len(group) > MOST_CONTESTANTS:
        raise InputError(
            f"decide takes up to {MOST_CONTESTANTS} solvers on the same boards, not {len(group):,}. "
            "Sweep fewer, or give trials instead."
        )
