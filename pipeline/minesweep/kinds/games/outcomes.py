"""The per-game results that paired comparisons of solvers need.

For each sweep point, these are a won-or-lost bit per game, and luck-adjusted scores summed over blocks of
trials. Shards (stored batches of trials) carry both, even when per-game rows are not kept. Shards are read
one point at a time, but a comparison needs two points at once, so the results go into a temporary file.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate, groupby
from tempfile import SpooledTemporaryFile

from minesweep.base.blocks import BlockSums
from minesweep.base.ranges import Ranges
from minesweep.model.tally import Shard

_CHUNK_TRIALS = 1 << 24


class Outcomes(SpooledTemporaryFile[bytes]):
    """A temporary file that holds every point's won-or-lost bits, followed by their block scores."""

    def __init__(self, stops: Mapping[str, int], shards: Iterable[Shard]) -> None:
        """Read the shards of the points in `stops`, which maps each id to one past its last trial."""
        super().__init__(max_size=16 << 20)
        *offsets, end = accumulate((stop // 8 + 1 for stop in stops.values()), initial=0)
        self._offsets = dict(zip(stops, offsets, strict=True))
        self._blocks: dict[str, tuple[int, int, Ranges]] = {}
        self.known: defaultdict[str, Ranges] = defaultdict(Ranges)  # the trials that have a bit
        wanted = (shard for shard in shards if 0 <= shard.start < shard.stop <= stops.get(shard.point.id, 0))
        for point_id, own in groupby(wanted, key=lambda shard: shard.point.id):
            scores = BlockSums()
            for shard in own:
                if shard.won is not None:
                    self._add_wins(point_id, shard.start, shard.stop, shard.won)
                if shard.scores is not None:
                    scores.add(shard.start, shard.stop, shard.scores)
            self.seek(end)
            self._blocks[point_id] = end, self.write(scores.encode(0, scores.trials.stop)), scores.trials
            end = self.tell()

    def scores(self, point_id: str) -> BlockSums:
        scores = BlockSums()
        offset, size, trials = self._blocks.get(point_id, (0, 0, Ranges()))
        if trials:
            self.seek(offset)
            scores.add(0, trials.stop, self.read(size))
        scores.trials = trials
        return scores

    def wins(self, a: str, b: str, trials: Ranges) -> tuple[int, int, int]:
        """Count the games won by both points, by a alone, and by b alone."""
        both = only_a = only_b = 0
        for first, last in trials:
            for start in range(first, last, _CHUNK_TRIALS):
                stop = min(last, start + _CHUNK_TRIALS)
                won_a, won_b = self._read_wins(a, start, stop), self._read_wins(b, start, stop)
                both += (won_a & won_b).bit_count()
                only_a += (won_a & ~won_b).bit_count()
                only_b += (won_b & ~won_a).bit_count()
        return both, only_a, only_b

    def _add_wins(self, point_id: str, start: int, stop: int, won: bytes) -> None:
        first, last = start // 8, -(-stop // 8)
        bits = int.from_bytes(won, "little") << start % 8 | self._read_wins(point_id, 8 * first, 8 * last)
        self.seek(self._offsets[point_id] + first)
        self.write(bits.to_bytes(last - first, "little"))
        self.known[point_id].add(start, stop)

    def _read_wins(self, point_id: str, start: int, stop: int) -> int:
        self.seek(self._offsets[point_id] + start // 8)
        covering = int.from_bytes(self.read(-(-stop // 8) - start // 8), "little")
        return covering >> start % 8 & (1 << stop - start) - 1
