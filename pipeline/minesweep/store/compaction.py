"""Which small packs to merge.

During a run, packs of like size are merged sixteen at a time, so a row is rewritten only a few times
and the number of files stays small. At the end, all that are not yet full become one.
"""

from collections import defaultdict
from collections.abc import Iterable

from minesweep.store.manifest import Pack

FULL_BYTES = 32 << 20  # some ten million games. It bounds a merge's memory, and what one bad file can cost.
FAN_IN = 16


def next_merge(packs: Iterable[Pack], final: bool) -> list[Pack]:
    """Packs that are worth merging into one; none if there are no such."""
    tiers: defaultdict[tuple[str, int], list[Pack]] = defaultdict(list)
    for pack in packs:
        if pack.size < FULL_BYTES:
            tiers[pack.kind, 0 if final else pack.size.bit_length() // 4].append(pack)
    for tier in tiers.values():
        chosen, size = [], 0
        for pack in sorted(tier, key=lambda pack: pack.size):
            chosen.append(pack)
            size += pack.size
            if size >= FULL_BYTES or len(chosen) == 4 * FAN_IN:
                return chosen
        if len(chosen) >= (2 if final else FAN_IN):
            return chosen
    return []
