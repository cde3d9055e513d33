"""Merging the shards (ranges of trials) of one point that have only totals, and so cannot be split.

The shards accepted so far are called held. The largest source goes first. A later source's shards are
accepted where nothing is held yet, and are compared where they cover exactly the trials of some held shards.
Where they cover those trials and more, subtracting the held totals gives the totals of the extra trials. In
any other overlap the held shards stay, and the user is told.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from minesweep.base.blocks import BlockSums
from minesweep.base.errors import InputError
from minesweep.dataset.merge.disagreement import disagreement
from minesweep.model.tally import Shard, Totals, subtract_tallies
from minesweep.runs.store.migrate import has_first_odds

Held = tuple[str, Shard]  # with its source's name


def pool_totals(
    offers: Mapping[str, Sequence[Shard]], with_rows: Sequence[Held], notes: list[str]
) -> list[Shard]:
    """Return, in trial order, shards without rows that cover the trials missing from `with_rows`.

    `offers` maps each source's name to its shards without rows. Overlaps are reported in `notes`.
    """
    pool = _Pool(with_rows, notes)
    ranked = sorted(
        ((name, shards) for name, shards in offers.items() if shards),
        key=lambda offer: (-Totals.of(offer[1]).trials, -min(shard.known for shard in offer[1])),
    )
    left = [(name, run) for name, shards in ranked for run in pool.runs(shards) if not pool.take(name, run)]
    for name, run in left:  # once more, as a smaller source may have filled one of its gaps
        if not pool.take(name, run):
            notes.append(
                f"{run[0].point}: the totals of trials {run[0].start:,} to {run[-1].stop - 1:,} in {name} "
                "overlap others, and cannot be split. Kept the larger source, or the one with rows."
            )
    return [shard for _, shard in pool.held if shard.rows is None]


class _Pool:
    def __init__(self, held: Sequence[Held], notes: list[str]) -> None:
        self.held, self._notes = list(held), notes  # disjoint, and in order

    def runs(self, shards: Sequence[Shard]) -> Iterator[list[Shard]]:
        """Group the adjacent shards that fall inside one held shard, since only their sum can be compared."""
        run: list[Shard] = []
        for shard in shards:
            if run and not (run[-1].stop == shard.start and self._meeting(shard.start, shard.start)):
                yield run
                run = []
            run.append(shard)
        yield run

    def take(self, name: str, run: Sequence[Shard]) -> bool:
        """Add the trials of `run` that are not held yet. Return False if they cannot be split off."""
        start, stop = run[0].start, run[-1].stop
        met = self._meeting(start, stop)
        offered, held_total = Totals.of(run), Totals.of([shard for _, shard in met])
        further = list(held_total.stored.gaps(stop) & offered.stored)
        try:
            return self._take(name, run, met, further)
        except InputError:
            if len({has_first_odds(shard) for shard in (*run, *(shard for _, shard in met))}) == 1:
                raise
            return not further  # both are right, but neither total can be taken from the other

    def _take(
        self, name: str, run: Sequence[Shard], met: Sequence[Held], further: list[tuple[int, int]]
    ) -> bool:
        start, stop = run[0].start, run[-1].stop
        for shard in run:
            for held in self._meeting(shard.start, shard.stop):
                _compare_wins(held, (name, shard))
        is_inside = not met or (start <= met[0][1].start and met[-1][1].stop <= stop)
        if not further:
            if is_inside:
                _compare_totals(
                    run, (met[0][0], Totals.of(shard for _, shard in met)), (name, Totals.of(run))
                )
            elif rowless := next((source for source, shard in met if shard.rows is None), None):
                edge = stop if stop < met[-1][1].stop else start
                self._notes.append(
                    f"{run[0].point}: the totals in {name} overlap those in {rowless}, and cannot be split "
                    f"at trial {edge:,}. Kept the larger, from {rowless}."
                )
            return True
        if len(further) > 1 or not is_inside:
            return False
        added = _remainder(run, [shard for _, shard in met], *further[0]) if met else run[0]
        insort(self.held, (name, added), key=lambda held: held[1].start)
        return True

    def _meeting(self, start: int, stop: int) -> list[Held]:
        """Find the held shards that end after `start` and begin before `stop`."""
        first = bisect_right(self.held, start, key=lambda held: held[1].stop)
        return self.held[first : bisect_left(self.held, stop, key=lambda held: held[1].start)]


def _remainder(run: Sequence[Shard], held: Sequence[Shard], start: int, stop: int) -> Shard:
    """Make the shard of trials `start` to `stop`, by subtracting the totals of `held` from those of `run`."""
    whole = Totals.of(run)
    tally = subtract_tallies(whole.tally, Totals.of(held).tally)
    won = scores = None
    if all(shard.won is not None for shard in run):
        bits = np.concatenate([_wins(shard, start, stop) for shard in run])
        won = np.packbits(bits, bitorder="little").tobytes()
    if all(shard.scores is not None for shard in (*run, *held)):
        sums, taken = _scores(run), _scores(held).sums
        sums.sums[: len(taken)] -= taken
        scores = sums.encode(start, stop)
    errors = (shard.first_error for shard in run if shard.first_error)
    first_error = next((error for error in errors if start <= error.trial < stop), None)
    seconds = whole.cpu_seconds * (stop - start) / whole.trials
    return Shard(run[0].point, start, stop, tally, seconds, None, won, first_error, scores)


def _scores(shards: Sequence[Shard]) -> BlockSums:
    sums = BlockSums()
    for shard in shards:
        sums.add(shard.start, shard.stop, shard.scores or b"")
    return sums


def _wins(shard: Shard, start: int, stop: int) -> NDArray[np.uint8]:
    """Return a 0 or 1 (lost or won) for each of the shard's games from trial `start` up to `stop`."""
    first, last = (min(max(trial, shard.start), shard.stop) - shard.start for trial in (start, stop))
    covering = np.frombuffer(shard.won or b"", np.uint8)[first // 8 : last // 8 + 1]
    return np.unpackbits(covering, bitorder="little")[first % 8 :][: last - first]


def _compare_wins(one: Held, other: Held) -> None:
    (name, shard), (other_name, other_shard) = one, other
    if shard.won is None or other_shard.won is None:
        return
    start, stop = max(shard.start, other_shard.start), min(shard.stop, other_shard.stop)
    wins = _wins(shard, start, stop)
    for at in np.flatnonzero(wins != _wins(other_shard, start, stop))[:1]:
        won = bool(wins[at])
        raise disagreement(shard.point, f"trial {start + at}", "won", (name, won), (other_name, not won))


def _compare_totals(run: Sequence[Shard], one: tuple[str, Totals], other: tuple[str, Totals]) -> None:
    (name, totals), (other_name, other_totals) = one, other
    for count, value in totals.tally.items():
        if None not in (value, other_value := other_totals.tally.get(count)) and value != other_value:
            trials = f"trials {run[0].start} to {run[-1].stop - 1}"
            raise disagreement(
                run[0].point, trials, f"the total {count}", (name, value), (other_name, other_value)
            )
