"""Per-trial scores, summed over blocks of consecutive trials so that two solvers compare in little memory.

The first 10,000 trials are a block each. Up to 100,000 a block has 10 trials, up to a million it has 100,
and so on: each tenfold adds 9,000 blocks. Trials are independent, so blocks are too, and their scatter
estimates the variance (the method of batch means) with thousands of degrees of freedom.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from minesweep.base.ranges import Ranges
from minesweep_engine.game.rules import LUCK_STEPS

Floats = NDArray[np.float64]


@cache
def block_starts() -> NDArray[np.int64]:
    decades = [np.arange(1000, 10_000) * 10**power for power in range(1, 15)]
    return np.concatenate([np.arange(10_000), *decades, [2**63 - 1]])


def _span(start: int, stop: int) -> slice:
    """Find the blocks that the trials from `start` to `stop` fall in."""
    starts = block_starts()
    return slice(int(starts.searchsorted(start, "right")) - 1, int(starts.searchsorted(stop)))


def encode_blocks(start: int, steps: Floats) -> bytes:
    """Sum by block the scores `steps` of the trials from `start` on, and encode the sums as bytes.

    The first and last block may be partial.
    """
    starts = block_starts()[_span(start, start + len(steps))]
    return _encode(np.add.reduceat(steps, np.maximum(starts - start, 0)))


def _encode(sums: Floats) -> bytes:
    """Store sums as the narrowest integers that hold them all."""
    steps = sums.astype(np.int64)
    return steps.astype(np.min_scalar_type(-np.abs(steps).max(initial=0) - 1).newbyteorder("<")).tobytes()


class BlockSums:
    """The score sums of one solver on one board setting, with an entry for each block of trials.

    Scores are integers (a win is `LUCK_STEPS`), so ranges of trials add up the same in any order.
    """

    def __init__(self) -> None:
        self.trials = Ranges()
        self.sums: Floats = np.zeros(0)

    def add(self, start: int, stop: int, encoded: bytes) -> None:
        span = _span(start, stop)
        if span.stop > len(self.sums):
            self.sums = np.pad(self.sums, (0, span.stop - len(self.sums)))
        self.sums[span] += np.frombuffer(encoded, f"<i{len(encoded) // (span.stop - span.start)}")
        self.trials.add(start, stop)

    def encode(self, start: int, stop: int) -> bytes:
        """Encode the sums as `add` takes them. `start` and `stop` must be the bounds of all the trials."""
        return _encode(self.sums[_span(start, stop)])


def paired_blocks(a: BlockSums, b: BlockSums) -> tuple[Floats, Floats]:
    """Return two arrays by block: a's lead over b in wins, and the number of trials.

    Keep only the blocks in which both solvers have played exactly the same trials.
    """
    blocks = min(len(a.sums), len(b.sums))
    edges = block_starts()[: blocks + 1]
    of_a, of_b, shared = (
        sum((np.diff(edges.clip(*each)) for each in trials), np.zeros(blocks))
        for trials in (a.trials, b.trials, a.trials & b.trials)
    )
    same = (shared > 0) & (of_a == shared) & (of_b == shared)
    return (a.sums[:blocks] - b.sums[:blocks])[same] / LUCK_STEPS, shared[same]
