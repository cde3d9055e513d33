"""The solvers that played the same boards, ranked.

Entries are put in order of their luck-adjusted win rates. Going down the list, an entry ties with those just
above it unless one of them beats it, which means that the paired 95% interval of their difference is above 0.
Only entries that `verify` can check get a rank.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from minesweep.kinds.games.adjusted import adjusted_columns, adjusted_difference, adjusted_rate
from minesweep.kinds.games.comparisons import comparison
from minesweep.kinds.games.kind import Games
from minesweep.kinds.games.outcomes import Outcomes
from minesweep.model.point import Point
from minesweep.model.sample import Sample, rate_columns
from minesweep.model.table import BOOL, INT, PLAYED, TEXT, Column, Row, Table
from minesweep.model.tally import Totals
from minesweep.model.topic import CardText, Stored, Topic
from minesweep.players.naming import solver_names
from minesweep.present import fields
from minesweep.present.results import Results
from minesweep.present.sheet import Display

_MOST_RIVALS = 16  # an entry meets only the best of a tie, or a sweep of many settings would cost its square
_MOST_IN_A_LINE = 8
_WITH_INTERVAL = ("", "_se", "_low", "_high")


class Checked(StrEnum):
    REPLAYED = "replayed"
    CLICKS = "clicks"
    NO = "no"


def _rank_text(row: fields.Row) -> str:
    return "unranked" if row["rank"] is None else f"{'=' * row['tied']}{row['rank']}"


def _digest(rows: Sequence[fields.Row]) -> Iterator[str]:
    """Yield a line of standings for each set of boards on which solvers met."""
    contested = [row for row in rows if row["rank"] and row["ranked"] > 1]
    deals = zip(*(field.cells(contested) for field in fields.DEAL), strict=True)
    entries = zip(deals, contested, solver_names(contested), strict=True)
    for deal, group in groupby(entries, key=lambda entry: entry[0]):
        places = [(row["ranked"], f"{_rank_text(row)}. {name}") for _, row, name in group]
        shown = "  ".join(place for _, place in places[:_MOST_IN_A_LINE])
        yield f"{', '.join(deal)}, of {places[0][0]}:  {shown}"


LEADERBOARD = Table(
    "leaderboard",
    "The solvers that played the same boards, best first. Those that cannot be checked come last, unranked.",
    (
        *PLAYED,
        Column("rank", INT, "From 1, shared by a tie. Null if `checked` is `no`, or if trials are left out."),
        Column("tied", BOOL, "Whether the rank is shared: no entry of a tie was shown to beat another."),
        Column("ranked", INT, "How many entries have a rank on these boards."),
        Column("trials", INT, "Games played."),
        *rate_columns("win_rate", "The share of games won."),
        *adjusted_columns(
            "adjusted_win_rate", "As in `games`. It decides the order; where null, `win_rate`."
        ),
        *adjusted_columns("behind", "The leader's rate less this one's, on the boards that both played."),
        Column(
            "checked",
            TEXT,
            "What `verify` can do: play the games again (`replayed`), make the stored clicks (`clicks`), or "
            "only add up (`no`).",
        ),
    ),
    Display(
        "Leaderboard",
        (
            *fields.DEAL,
            fields.custom("rank", _rank_text),
            fields.SOLVER,
            fields.number("games", "trials"),
            fields.rate("won, luck-adjusted, %", "adjusted_win_rate"),
            fields.rate("won, %", "win_rate"),
            fields.rate("behind the leader", "behind"),
            fields.words("checked", "checked"),
        ),
        "= marks a tie. Brackets give 95% intervals; the gap to the leader is paired, in percentage points.",
        headline=True,
        digest=_digest,
    ),
)


class _Entry(NamedTuple):
    point: Point
    row: Row
    has_gaps: bool

    @property
    def rate(self) -> float:
        """Games of the first release have no luck stored, so only their plain rate is known."""
        return float(self.row["adjusted_win_rate" if "adjusted_win_rate" in self.row else "win_rate"])

    @property
    def is_ranked(self) -> bool:
        """An entry with gaps in its trials could have left out the games that it lost."""
        return self.row["checked"] != Checked.NO and not self.has_gaps


class Leaderboard(Topic):
    summaries = (LEADERBOARD,)

    def summary_rows(self, table: Table, stored: Stored) -> list[Row]:
        groups: defaultdict[object, list[_Entry]] = defaultdict(list)
        stops = {}
        for point, totals in stored.results(Games.name):
            if not Games().is_cut_short(point, totals):
                groups[point.deal].append(_entry(point, totals))
                stops[point.id] = totals.stored.stop
        rivals = {at.point.id: stops[at.point.id] for group in groups.values() if group[1:] for at in group}
        shards = stored.shards(Games.name) if rivals else ()
        with Outcomes(rivals, shards) as outcomes:
            rows = [row for group in groups.values() for row in _standings(group, outcomes)]
        return sorted(rows, key=lambda row: row["rank"] is None)

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        public_seed = (
            "The seed is public, so a solver could know the boards. `verify` fails an entry that survives "
            "too many guesses, but cannot rule out a slight cheat."
        )
        by_clicks = results[LEADERBOARD.name]["checked"] == Checked.CLICKS
        return CardText(limits=(public_seed,) if by_clicks.any() else ())


def _entry(point: Point, totals: Totals) -> _Entry:
    sample = Sample.of(point, totals.trials)
    rates = sample.rate("win_rate", totals.tally["wins"]) | adjusted_rate(sample, totals.tally)
    row = point.row | rates | {"trials": totals.trials, "checked": _checked(point, totals)}
    return _Entry(point, row, totals.stored.stop != totals.trials)


def _checked(point: Point, totals: Totals) -> Checked:
    if not point.has_own_solver:
        return Checked.REPLAYED if point.runnable() else Checked.NO
    has_all_clicks = totals.tally.get("games_with_clicks") == totals.trials_with_rows == totals.trials
    return Checked.CLICKS if has_all_clicks else Checked.NO


def _standings(group: Sequence[_Entry], outcomes: Outcomes) -> Iterator[Row]:
    """Rank the entries that played one set of boards, and yield their rows."""
    ordered = sorted(group, key=lambda entry: -entry.rate)
    ranked = [entry for entry in ordered if entry.is_ranked]
    ties: list[list[_Entry]] = []
    for entry in ranked:
        if not ties or any(_beats(above, entry, outcomes) for above in ties[-1][:_MOST_RIVALS]):
            ties.append([])
        ties[-1].append(entry)
    places, rank = [], 1
    for tie in ties:
        places += [(entry, rank, len(tie) > 1) for entry in tie]
        rank += len(tie)
    unranked = ((entry, None, False) for entry in ordered if not entry.is_ranked)
    for entry, place, tied in (*places, *unranked):
        behind = _gap(ranked[0], entry, outcomes) if ranked else {}
        yield entry.row | behind | {"rank": place, "tied": tied, "ranked": len(ranked)}


def _beats(above: _Entry, entry: _Entry, outcomes: Outcomes) -> bool:
    return bool(_gap(above, entry, outcomes).get("behind_low", 0) > 0)


def _gap(above: _Entry, entry: _Entry, outcomes: Outcomes) -> Row:
    """Compute the `behind` columns, luck-adjusted if both entries have their luck stored."""
    a, b = above.point, entry.point
    if a is b:
        return {f"behind{end}": 0.0 for end in _WITH_INTERVAL}
    shared = outcomes.known[a.id] & outcomes.known[b.id]
    if not shared:
        return {}
    plain = comparison(a, b, shared.count, *outcomes.wins(a.id, b.id, shared))
    scores = outcomes.scores(a.id), outcomes.scores(b.id)
    adjusted = adjusted_difference(Sample.of(a, shared.count), plain["difference"], *scores)
    name, row = ("adjusted_difference", adjusted) if adjusted else ("difference", plain)
    return {f"behind{end}": row.get(f"{name}{end}") for end in _WITH_INTERVAL}
