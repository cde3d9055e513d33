"""The solvers that played the same boards, ranked.

All entries are measured on one common set of trials, and put in order of their luck-adjusted win rates there.
Going down the list, an entry ties with those just above it unless one of them beats it, which means that the
paired 95% interval of their difference is above 0. An entry has no rank if it lacks any of the common
trials, or if `verify` cannot check it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from minesweep.base.blocks import BlockSums, block_starts
from minesweep.base.ranges import Ranges
from minesweep.kinds.games.adjusted import adjusted_columns, adjusted_difference, adjusted_rate
from minesweep.kinds.games.comparisons import comparison
from minesweep.kinds.games.entries import Entrant, entrants
from minesweep.kinds.games.kind import Games
from minesweep.kinds.games.outcomes import Outcomes
from minesweep.model.point import Point
from minesweep.model.sample import Sample, rate_columns
from minesweep.model.table import BOOL, INT, PLAYED, TEXT, Column, Row, Table
from minesweep.model.tally import Totals
from minesweep.model.topic import CardText, Stored, Topic
from minesweep.players import chat
from minesweep.players.naming import solver_names
from minesweep.players.player import default_parameters
from minesweep.present import fields
from minesweep.present.results import Results
from minesweep.present.sheet import Display

# Compare an entry with only this many of a tie's best, to avoid quadratic time on a large sweep.
_MOST_RIVALS = 16
_MOST_IN_A_LINE = 8
_ENOUGH_TO_RANK = 1000  # games, which give a win rate to within about three points
_RANKING = "Ranked by luck-adjusted win rate. = marks a tie, where no lead is clear at 95% confidence."
_WITH_INTERVAL = ("", "_se", "_low", "_high")


class Checked(StrEnum):
    REPLAYED = "replayed"
    CLICKS = "clicks"
    NO = "no"


def _rank_text(row: fields.Row) -> str:
    return "unranked" if row["rank"] is None else f"{'=' * row['tied']}{row['rank']}"


def _games_text(row: fields.Row) -> str:
    measured = row["rank"] and row["common_trials"]
    return (
        f"{measured:,} of {row['trials']:,}"
        if measured and measured < row["trials"]
        else f"{row['trials']:,}"
    )


def _entry_names(rows: Sequence[fields.Row]) -> list[str]:
    """Name each entry with the parameters that tell it from the others, and from its solver's defaults."""
    names = []
    for row, name in zip(rows, solver_names(rows), strict=True):
        usual = default_parameters(row["solver"], row["solver_version"])
        params = json.loads(row["solver_params"])
        told = [key for key in usual if params.get(key) != usual[key]]
        told += ["model"] * (row["solver"] == chat.NAME)
        names.append(name + "".join(f" {key}={params.get(key)}" for key in told if f" {key}=" not in name))
    return names


def _shown_names(rows: Sequence[fields.Row]) -> list[str]:
    """Return each row's stored `entry` name, or build the names if an earlier release stored none.

    Stored names are preferred because they also distinguish an entry from rows that are not shown.
    """
    return [row["entry"] for row in rows] if all(row.get("entry") for row in rows) else solver_names(rows)


def _digest(rows: Sequence[fields.Row]) -> Iterator[str]:
    """Yield a line of standings for each set of boards with two or more ranked solvers, and then a note."""
    contested = [row for row in rows if row["rank"] and row["ranked"] > 1]
    deals = zip(*(field.cells(contested) for field in fields.DEAL), strict=True)
    entries = zip(deals, contested, _shown_names(contested), strict=True)
    for deal, group in groupby(entries, key=lambda entry: entry[0]):
        places = [(row["ranked"], f"{_rank_text(row)}. {name}") for _, row, name in group]
        shown = "  ".join(place for _, place in places[:_MOST_IN_A_LINE])
        yield f"{', '.join(deal)}, of {places[0][0]}:  {shown}"
    if contested:
        yield _RANKING


LEADERBOARD = Table(
    "leaderboard",
    "The solvers that played the same boards, best first. Short or uncheckable entries come last, unranked.",
    (
        *PLAYED,
        Column("entry", TEXT, "The solver's name, with the parameters that tell it from the others here."),
        Column("authors", TEXT, "Who entered it in a pull request, if they gave their names."),
        Column("rank", INT, "From 1, shared by a tie. Null if `checked` is `no`, or if it lacks trials."),
        Column("tied", BOOL, "Whether the rank is shared: no entry of a tie was shown to beat another."),
        Column("ranked", INT, "How many entries have a rank on these boards."),
        Column("trials", INT, "Games played."),
        Column("common_trials", INT, "All ranked entries on these boards are measured on this many trials."),
        *rate_columns("win_rate", "The share won of the common trials; of all its games if it has no rank."),
        *adjusted_columns(
            "adjusted_win_rate", "The same with less noise. It decides the order; where null, `win_rate`."
        ),
        *adjusted_columns("behind", "The leader's rate less this one's, on the common trials that it has."),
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
            *fields.DEAL_WITH_DENSITY,
            fields.custom("rank", _rank_text),
            fields.SOLVER._replace(cells=_shown_names),
            fields.words("by", "authors"),
            fields.custom("games", _games_text),
            fields.rate("won, luck-adjusted, %", "adjusted_win_rate"),
            fields.rate("won, %", "win_rate"),
            fields.rate("behind the leader", "behind"),
            fields.words("checked", "checked"),
        ),
        f"{_RANKING} Brackets give 95% intervals; the gap to the leader is paired, in percentage points.",
        headline=True,
        digest=_digest,
    ),
)


class _Entry(NamedTuple):
    point: Point
    row: Row

    @property
    def rate(self) -> float:
        """Return the luck-adjusted win rate, or the plain one if the games were stored without luck."""
        return float(self.row["adjusted_win_rate" if "adjusted_win_rate" in self.row else "win_rate"])


class Leaderboard(Topic):
    summaries = (LEADERBOARD,)

    def summary_rows(self, table: Table, stored: Stored) -> list[Row]:
        groups = entrants(stored)
        rivals = {point.id: totals.stored.stop for group in groups if group[1:] for point, totals in group}
        with Outcomes(rivals, stored.shards(Games.name) if rivals else ()) as outcomes:
            rows = [row for group in groups for row in _standings(group, outcomes)]
        for row in rows:
            row["authors"] = ", ".join(stored.credits.get(row["point_id"], ())) or None
        return sorted(rows, key=lambda row: row["rank"] is None)

    def card_text(self, results: Results, rows: Mapping[str, int]) -> CardText:
        public_seed = (
            "The seed is public, so a solver could know the boards. `verify` fails an entry whose guesses "
            "turn out too well, but cannot rule out a slight cheat."
        )
        by_clicks = results[LEADERBOARD.name]["checked"] == Checked.CLICKS
        return CardText(limits=(public_seed,) if by_clicks.any() else ())


def common_trials(lengths: Sequence[int]) -> int:
    """Choose how many trials to rank on, given the number of games of each entry that can be ranked.

    Use the second longest entry's number, so that one entrant who plays more cannot leave all the others
    unranked. Use the longest's instead if the second has under half as many games, unless a third entry has
    at least `_ENOUGH_TO_RANK`.
    """
    longest, second, third, *_ = *sorted(lengths, reverse=True), 0, 0, 0
    common = second if 2 * second >= longest or third >= _ENOUGH_TO_RANK else longest
    # Luck is stored by blocks of trials, so a longer entry can be cut only where a block starts.
    starts = block_starts()
    return common if common == longest else int(starts[starts.searchsorted(common, "right") - 1])


def _checked(point: Point, totals: Totals, outcomes: Outcomes | None) -> Checked:
    if outcomes and outcomes.known[point.id].count < totals.trials:
        return Checked.NO  # totals that do not say which games were won cannot be sampled, cut or paired
    if not point.has_own_solver:
        return Checked.REPLAYED if point.runnable() else Checked.NO
    has_all_clicks = totals.tally.get("games_with_clicks") == totals.trials_with_rows == totals.trials
    return Checked.CLICKS if has_all_clicks else Checked.NO


def _standings(group: Sequence[Entrant], outcomes: Outcomes) -> Iterator[Row]:
    """Rank the entries that played one set of boards, and yield their rows."""
    checked = {point.id: _checked(point, totals, outcomes if group[1:] else None) for point, totals in group}
    # An entry with gaps in its trials could have left out the games that it lost.
    lengths = {
        point.id: totals.trials
        for point, totals in group
        if checked[point.id] != Checked.NO and totals.stored.stop == totals.trials
    }
    common = common_trials(list(lengths.values()))
    ranked, unranked = list[_Entry](), list[_Entry]()
    for (point, totals), name in zip(group, _entry_names([at.point.columns for at in group]), strict=True):
        has_rank = point.id in lengths and lengths[point.id] >= common
        rates = _rates(point, totals, common if has_rank else totals.trials, outcomes)
        row = point.row | rates | {"entry": name, "trials": totals.trials, "checked": checked[point.id]}
        (ranked if has_rank else unranked).append(_Entry(point, row))
    for entries in (ranked, unranked):
        entries.sort(key=lambda entry: -entry.rate)

    def gap(above: _Entry, entry: _Entry) -> Row:
        return _gap(above.point, entry.point, common, outcomes)

    ties: list[list[_Entry]] = []
    for entry in ranked:
        if not ties or any(gap(above, entry).get("behind_low", 0) > 0 for above in ties[-1][:_MOST_RIVALS]):
            ties.append([])
        ties[-1].append(entry)
    places, rank = [], 1
    for tie in ties:
        places += [(entry, rank, len(tie) > 1) for entry in tie]
        rank += len(tie)
    for entry, place, tied in (*places, *((entry, None, False) for entry in unranked)):
        standing = {"rank": place, "tied": tied, "ranked": len(ranked), "common_trials": common or None}
        yield entry.row | (gap(ranked[0], entry) if ranked else {}) | standing


def _rates(point: Point, totals: Totals, trials: int, outcomes: Outcomes) -> Row:
    """Compute the plain and the luck-adjusted win rate of a point's first `trials` games."""
    sample = Sample.of(point, trials)
    if trials == totals.trials:
        return sample.rate("win_rate", totals.tally["wins"]) | adjusted_rate(sample, totals.tally)
    first = Ranges([(0, trials)])
    wins, scores, nothing = (
        outcomes.wins(point.id, point.id, first)[0],
        outcomes.scores(point.id),
        BlockSums(),
    )
    scores.trials &= first
    nothing.trials, nothing.sums = first, 0 * scores.sums
    adjusted = adjusted_difference(sample, wins / trials, scores, nothing)
    return sample.rate("win_rate", wins) | {
        name.replace("difference", "win_rate"): value and max(value, 0.0) for name, value in adjusted.items()
    }


def _gap(a: Point, b: Point, common: int, outcomes: Outcomes) -> Row:
    """Compute the `behind` columns: a's win rate minus b's, on the first `common` trials that both have.

    The difference is luck-adjusted if both entries have their luck stored.
    """
    if a is b:
        return {f"behind{end}": 0.0 for end in _WITH_INTERVAL}
    first = Ranges([(0, common)])
    shared = outcomes.known[a.id] & outcomes.known[b.id] & first
    if not shared:
        return {}
    plain = comparison(a, b, shared.count, *outcomes.wins(a.id, b.id, shared))
    scores = outcomes.scores(a.id), outcomes.scores(b.id)
    for each in scores:
        each.trials &= first
    adjusted = adjusted_difference(Sample.of(a, shared.count), plain["difference"], *scores)
    name, row = ("adjusted_difference", adjusted) if adjusted else ("difference", plain)
    return {f"behind{end}": row.get(f"{name}{end}") for end in _WITH_INTERVAL}
