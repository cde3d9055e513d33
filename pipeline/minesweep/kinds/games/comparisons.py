"""Paired comparisons between solvers that played the same boards.

Only the games that one solver won and the other lost say anything about the difference, so pairing
needs a bit per game. Those bits are stored with the shards, and pass through a temporary file here.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from tempfile import SpooledTemporaryFile
from typing import IO

from minesweep.base.ranges import Ranges
from minesweep.base.statistics import mean_se, paired_interval, paired_p_value
from minesweep.model.kind import Row
from minesweep.model.point import Point
from minesweep.model.table import DEAL_COLUMNS, FLOAT, INT, SOLVER_COLUMNS, TEXT, Column, Table, fraction_text
from minesweep.model.tally import Shard
from minesweep.runs.store import RunFolder

MOST_FOR_ALL_PAIRS = 64  # past this, each is compared with the leader only: pairs grow as the square
_CHUNK_TRIALS = 1 << 24

COMPARISONS = Table(
    "comparisons",
    "The paired difference in win rate between two solvers, or two settings of one, on the same boards.",
    (
        Column("point_a", TEXT, "The `point_id` of side a, in `games`."),
        Column("point_b", TEXT, "The `point_id` of side b."),
        *DEAL_COLUMNS,
        *(
            Column(f"{column.name}_{side}", column.type, f"`{column.name}` of side {side}.")
            for side in "ab"
            for column in SOLVER_COLUMNS
        ),
        Column("trials", INT, "Boards that both played."),
        Column("win_rate_a", FLOAT, "The share of those that a won."),
        Column("win_rate_b", FLOAT, "The share of those that b won."),
        Column("only_a", INT, "Boards that a won and b did not."),
        Column("only_b", INT, "Boards that b won and a did not."),
        Column("difference", FLOAT, "`win_rate_a` less `win_rate_b`."),
        Column("difference_se", FLOAT, "The standard error of `difference`."),
        Column("difference_low", FLOAT, "The low end of its 95% interval (Tango's score interval)."),
        Column("difference_high", FLOAT, "The high end of that interval."),
        Column("difference_fraction", TEXT, "`difference` as `n/d`, once both have played every layout."),
        Column("p_value", FLOAT, "McNemar's exact test, two-sided; null when sampling is exhaustive."),
    ),
)


def compare(folder: RunFolder) -> Iterator[Row]:
    groups: defaultdict[tuple[object, ...], list[Point]] = defaultdict(list)
    for point in folder.points.values():
        if point.kind == "games" and folder.totals[point.id].trials:
            groups[tuple(point.columns[column.name] for column in DEAL_COLUMNS)].append(point)
    contests = [group for group in groups.values() if len(group) > 1]
    if not contests:
        return
    with SpooledTemporaryFile(max_size=16 << 20) as file:
        wins = _Wins(file, {p.id: folder.totals[p.id].stored.stop for group in contests for p in group})
        for shard in folder.shards("games"):
            wins.add(shard)
        for group in contests:
            for a, b in _pairs(group, folder):
                if shared := folder.totals[a.id].stored & folder.totals[b.id].stored:
                    yield comparison(a, b, shared.count, *wins.count(a.id, b.id, shared))


def comparison(a: Point, b: Point, trials: int, both: int, only_a: int, only_b: int) -> Row:
    """The row for two points that share `trials` boards, of which `both` won that many."""
    difference = Fraction(only_a - only_b, trials)
    row = {
        "point_a": a.id,
        "point_b": b.id,
        **{column.name: a.columns[column.name] for column in DEAL_COLUMNS},
        **{f"{column.name}_a": a.columns[column.name] for column in SOLVER_COLUMNS},
        **{f"{column.name}_b": b.columns[column.name] for column in SOLVER_COLUMNS},
        "trials": trials,
        "win_rate_a": (both + only_a) / trials,
        "win_rate_b": (both + only_b) / trials,
        "only_a": only_a,
        "only_b": only_b,
        "difference": float(difference),
    }
    if not a.exhaustive:
        row["difference_se"] = mean_se(only_a - only_b, only_a + only_b, trials)
        row["difference_low"], row["difference_high"] = paired_interval(only_a, only_b, trials)
        row["p_value"] = paired_p_value(only_a, only_b)
    elif trials == a.deal.layouts:
        row["difference_low"] = row["difference_high"] = float(difference)
        row |= {"difference_se": 0.0, "difference_fraction": fraction_text(difference)}
    return row


def _pairs(group: Sequence[Point], folder: RunFolder) -> list[tuple[Point, Point]]:
    if len(group) <= MOST_FOR_ALL_PAIRS:
        return list(combinations(group, 2))
    leader = max(group, key=lambda p: folder.totals[p.id].tally["wins"] / folder.totals[p.id].trials)
    return [(leader, other) for other in group if other is not leader]


class _Wins:
    """A row of bits per point, one for each trial, in a file."""

    def __init__(self, file: IO[bytes], stops: dict[str, int]) -> None:
        self._file = file
        self._offsets, size = {}, 0
        for point_id, stop in stops.items():
            self._offsets[point_id] = size
            size += stop // 8 + 1

    def add(self, shard: Shard) -> None:
        if shard.point.id not in self._offsets or shard.won is None:
            return
        aligned = shard.start - shard.start % 8
        stop = -(-shard.stop // 8) * 8
        bits = int.from_bytes(shard.won, "little") << shard.start % 8 | self._read(
            shard.point.id, aligned, stop
        )
        self._file.seek(self._offsets[shard.point.id] + aligned // 8)
        self._file.write(bits.to_bytes((stop - aligned) // 8, "little"))

    def count(self, a: str, b: str, trials: Ranges) -> tuple[int, int, int]:
        """Games won by both, by a alone, and by b alone."""
        both = only_a = only_b = 0
        for first, last in trials:
            for start in range(first, last, _CHUNK_TRIALS):
                stop = min(last, start + _CHUNK_TRIALS)
                won_a, won_b = self._read(a, start, stop), self._read(b, start, stop)
                both += (won_a & won_b).bit_count()
                only_a += (won_a & ~won_b).bit_count()
                only_b += (won_b & ~won_a).bit_count()
        return both, only_a, only_b

    def _read(self, point_id: str, start: int, stop: int) -> int:
        self._file.seek(self._offsets[point_id] + start // 8)
        covering = int.from_bytes(self._file.read(-(-stop // 8) - start // 8), "little")
        return covering >> start % 8 & (1 << stop - start) - 1
