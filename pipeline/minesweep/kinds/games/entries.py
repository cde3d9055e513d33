"""The entries of the comparisons and the leaderboard: one for each way of playing a set of boards."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from minesweep.kinds.games.kind import Games
from minesweep.model.point import Point
from minesweep.model.tally import Totals
from minesweep.model.topic import Stored
from minesweep.players.naming import playing_identity
from minesweep_engine.game.rules import Logic


class Entrant(NamedTuple):
    point: Point
    totals: Totals


def entrants(stored: Stored) -> list[list[Entrant]]:
    """Group the solvers' stored results by the boards played, keeping one of any that play identically.

    Results that were cut short are left out.

    Points of the solver `safest` that differ only in `logic` win the same games, so only one of them is kept.
    """
    groups: defaultdict[object, defaultdict[object, list[Entrant]]] = defaultdict(lambda: defaultdict(list))
    for point, totals in stored.results(Games.name):
        if not Games().is_cut_short(point, totals):
            groups[point.deal][playing_identity(point.columns)].append(Entrant(point, totals))
    return [[_fullest(alike, stored) for alike in group.values()] for group in groups.values()]


def _fullest(alike: Sequence[Entrant], stored: Stored) -> Entrant:
    """Choose one of several entrants that play identically.

    Prefer one that took part in a `decide` contest, then one with no gaps in its trials, then the most
    trials, then the strongest logic.
    """
    strength = {str(logic): place for place, logic in enumerate(Logic)}
    return max(
        alike,
        key=lambda at: (
            stored.contest_of(at.point.id, at.point.id) is not None,
            at.totals.stored.stop == at.totals.trials,
            at.totals.trials,
            strength.get(at.point.columns["logic"], -1),
        ),
    )
