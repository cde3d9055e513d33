"""A test between two paired solvers that stays valid however often it looks.

Let S be the sum of n paired differences less n times their true mean, and V the sum of their squared
deviations. For any slope k, exp(kS - k²V/2) is a martingale that starts at 1, and so is its average over a
normal prior on k. By Ville's inequality that average ever reaches 1/error with chance at most `error`.
Solving for S gives Robbins's normal mixture boundary,

    |S| < sqrt((V + PRIOR) * log((V + PRIOR) / (PRIOR * error²))),

and so an interval for the mean that holds at every n at once: a confidence sequence. A verdict only says
where that interval lies, so the chance of any wrong verdict is at most `error`, whatever the margin.

That is exact for normal differences of known variance. Ours are bounded, and V is measured. `PRIOR` covers
the start, where V is unreliable: no side is called better on a lead of 17 games or fewer. The tests and
`benchmarks/contests.py` simulate the error rate.
"""

from enum import StrEnum
from math import comb
from typing import NamedTuple

import numpy as np

from minesweep.base.blocks import BlockSums, block_starts, paired_blocks

ERROR_RATE = 0.05
PRIOR = 50.0  # the boundary is then 3.0 to 3.6 standard errors from V = 60 to V = 50,000
# The checkpoints ("looks") at which two solvers are compared: 100 trials, and then about an eighth more each
# time. Each is the end of a block of `base.blocks`.
_LOOK_DIGITS = (10, 11, 12, 13, 15, 17, 20, 22, 25, 27, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90)
_LOOKS = np.array([digits * 10**power for power in range(1, 17) for digits in _LOOK_DIGITS])


class Verdict(StrEnum):
    A = "a"
    B = "b"
    LEVEL = "level"


class Decision(NamedTuple):
    verdict: Verdict | None
    trials: int  # the checkpoint that gave the verdict, or the next checkpoint if there is none
    forecast: int  # the estimated number of trials at which there will be a verdict


def decide(a: BlockSums, b: BlockSums, margin: float, contestants: int = 2) -> Decision:
    """Find the first checkpoint at which one solver leads, or at which both are within `margin`.

    Only the trials that both have played from 0 on count. The error rate is shared among all pairs of the
    `contestants`.
    """
    first, stop = next(iter(a.trials & b.trials), (0, 0))
    passed = _LOOKS[: _LOOKS.searchsorted(0 if first else stop, "right")]
    differences, sizes = paired_blocks(a, b)
    last_blocks = block_starts().searchsorted(passed) - 1
    totals, squares, products, size_squares = (
        terms.cumsum()[last_blocks] for terms in (differences, differences**2, differences * sizes, sizes**2)
    )
    means = totals / passed
    error = ERROR_RATE / comb(contestants, 2)
    scatter = squares - 2 * means * products + means**2 * size_squares + PRIOR
    reaches = np.sqrt(scatter * np.log(scatter / (PRIOR * error**2))) / passed
    forecast = 0
    for look, mean, reach in zip(passed.tolist(), means.tolist(), reaches.tolist(), strict=True):
        if abs(mean) > reach:
            return Decision(Verdict.A if mean > 0 else Verdict.B, look, look)
        if abs(mean) + reach < margin:
            return Decision(Verdict.LEVEL, look, look)
        # An interval narrows with the square root of the trials. Early ones are mostly `PRIOR`, and narrow
        # faster.
        forecast = int(look * min(reach / max(abs(mean), margin - abs(mean)), 10) ** 2)
    look = int(_LOOKS[len(passed)])
    return Decision(None, look, max(look, forecast))
