import pytest

from minesweep.runs.store.compaction import FULL_BYTES, SMALL_BYTES, next_merge
from minesweep.runs.store.manifest import Pack, StoredFile


def sized(size):
    return Pack("games", StoredFile("shards/games/0123456789abcdef.parquet", "", size), None)


@pytest.mark.parametrize("size", [5_000, 100_000, 300_000, 1_000_000])
def test_small_files_stay_few_and_each_byte_is_rewritten_a_few_times(size):
    small, rewritten, most = [], 0, 0
    for shard in range(1, 2001):
        small.append(sized(size))
        most = max(most, len(small))
        while chosen := next_merge(small, final=shard == 2000):
            for pack in chosen:
                small.remove(pack)
            merged = sum(pack.size for pack in chosen)
            assert merged < 2 * FULL_BYTES
            rewritten += merged
            small += [sized(merged)] if merged < SMALL_BYTES else []
    assert len(small) <= 1
    assert most < 150
    assert rewritten <= 4 * 2000 * size


@pytest.mark.parametrize("final", [False, True])
@pytest.mark.parametrize("size", [SMALL_BYTES, 20_000_000])
def test_a_pack_that_is_not_small_is_never_rewritten(size, final):
    assert next_merge([sized(size)] * 200 + [sized(5_000)], final) == []
