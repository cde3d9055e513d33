"""Choosing which small packs (files of results) to merge.

During a run, tiny packs of similar size are merged once there are sixteen. Other small packs wait until
together they fill a file. So a row is rewritten only a few times, and the number of small files is bounded.
At the end of the run, the remaining small packs of each kind are merged too.
"""

from collections import defaultdict
from collections.abc import Iterable

from minesweep.runs.store.manifest import Pack

FULL_BYTES = 32 << 20  # millions of games. It bounds a merge's memory, and what a bad file costs.
SMALL_BYTES = 1 << 20  # larger packs stay as they are: merging a row costs as much as a beginner game
FAN_IN = 16
_MOST_MERGED = 128


def next_merge(packs: Iterable[Pack], final: bool) -> list[Pack]:
    """Return packs to merge into one, or an empty list. `final` says that the run has ended."""
    tiers: defaultdict[tuple[str, int | None], list[Pack]] = defaultdict(list)
    for pack in packs:
        if pack.size < SMALL_BYTES:
            waits = final or pack.size * _MOST_MERGED >= FULL_BYTES
            tiers[pack.kind, None if waits else pack.size.bit_length() // 4].append(pack)
    for (_, magnitude), tier in tiers.items():
        chosen, size = [], 0
        for pack in sorted(tier, key=lambda pack: pack.size):
            chosen.append(pack)
            size += pack.size
            if size >= FULL_BYTES or len(chosen) == _MOST_MERGED:
                return chosen
        if (final and len(chosen) > 1) or (magnitude is not None and len(chosen) >= FAN_IN):
            return chosen
    return []
