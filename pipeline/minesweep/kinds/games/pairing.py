"""Which pairs of the solvers that played the same boards are compared."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from minesweep.kinds.games.adjusted import adjusted_rate
from minesweep.kinds.games.entries import Entrant, entrants
from minesweep.kinds.games.kind import Games
from minesweep.model.contest import MOST_CONTESTANTS
from minesweep.model.point import Point
from minesweep.model.sample import Sample
from minesweep.model.topic import Stored
from minesweep.players.naming import playing_identity, swept_parameters

Pair = tuple[Point, Point]

MOST_FOR_ALL_PAIRS = MOST_CONTESTANTS  # past this, each is compared with the leader only
_FEWEST_VALUES = 3  # of a parameter that count as a sweep; two are one pair anyway


def pairs_to_compare(stored: Stored, earlier: Iterable[Sequence[str]] = ()) -> list[Pair]:
    """List the pairs of solvers to compare, as pairs of `games` points that played the same boards.

    `earlier` has the point ids of pairs to keep. Those pairs come first.
    """
    games = {point.id: point for point, _ in stored.results(Games.name)}
    kept = ((games[a], games[b]) for a, b in earlier if a in games and b in games)
    pairs = {frozenset((a.id, b.id)): (a, b) for a, b in kept if a.deal == b.deal}
    for group in entrants(stored):
        for a, b in _pairs(group, stored):
            pairs.setdefault(frozenset((a.id, b.id)), (a, b))
    return list(pairs.values())


def _pairs(group: Sequence[Entrant], stored: Stored) -> Iterator[Pair]:
    """Yield the pairs to compare among solvers that played the same boards.

    Usually that is every pair. Settings of one solver that differ in a single parameter are compared only
    with the best of them, unless `decide` ran them against each other. In a group larger than
    `MOST_FOR_ALL_PAIRS`, each solver is compared only with the leader.
    """
    if len(group) > MOST_FOR_ALL_PAIRS:
        leader = max(group, key=lambda at: at.totals.tally["wins"] / at.totals.trials)
        yield from ((leader.point, other.point) for other in group if other is not leader)
        return
    best_of: dict[str, Point] = {}
    for sweep in _sweeps(group):
        best_of |= dict.fromkeys((at.point.id for at in sweep), max(sweep, key=_rate).point)
    for (a, _), (b, _) in combinations(group, 2):
        best = best_of.get(a.id)
        if best is None or best is not best_of.get(b.id) or best is a or stored.contest_of(a.id, b.id):
            yield a, b
        elif best is b:
            yield b, a


def _sweeps(group: Sequence[Entrant]) -> Iterator[list[Entrant]]:
    """Yield the results of each solver that ran with three or more values of one parameter."""
    by_solver: defaultdict[object, list[Entrant]] = defaultdict(list)
    for entrant in group:
        by_solver[playing_identity({**entrant.point.columns, "solver_params": ""})].append(entrant)
    for settings in by_solver.values():
        columns = settings[0].point.columns
        versions, params = [columns["solver_version"]] * len(settings), [at.point.params for at in settings]
        if (
            len(settings) >= _FEWEST_VALUES
            and len(swept_parameters(columns["solver"], versions, params)) == 1
        ):
            yield settings


def _rate(entrant: Entrant) -> float:
    """Return an entrant's luck-adjusted win rate, or its plain one if no luck is stored."""
    point, totals = entrant
    adjusted = adjusted_rate(Sample.of(point, totals.trials), totals.tally)
    return float(adjusted.get("adjusted_win_rate", totals.tally["wins"] / totals.trials))
