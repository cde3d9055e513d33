"""Verifying the shards (ranges of trials) that store only totals, by computing their trials again.

Which shards to recompute is decided by timing a few trials here. The time that a shard claims to have taken
is ignored, since a forger would claim that its shards are too slow to check.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np
from more_itertools import roundrobin

from minesweep.base.blocks import BlockSums, block_starts, encode_blocks
from minesweep.base.compiling import compile_engine
from minesweep.dataset.verify.replaying import Replayer
from minesweep.model.findings import Findings
from minesweep.model.kind import Computed, Kind
from minesweep.model.point import Point
from minesweep.model.tally import Shard
from minesweep.runs.store import Store

_SECONDS_PER_ROW = 0.005  # of recounting whole shards, for each row of the sample
_SHORTEST_SECONDS = 2
_LONGEST_SECONDS = 300  # for the one shard that is recounted even if none fits in the time
_TIMING_SECONDS = 0.02  # enough trials to take this long tell the cost of the rest


def check_totals(store: Store, kind: Kind, replayer: Replayer, findings: Findings) -> None:
    by_point: defaultdict[str, list[Shard]] = defaultdict(list)
    for shard in store.shards(kind.name):
        if shard.rows is None and _adds_up(shard, findings) and (ready := replayer.runnable(shard.point)):
            by_point[ready.id].append(replace(shard, point=ready))
    points = replayer.random.sample(list(by_point.values()), len(by_point))
    shuffled = list(roundrobin(*(replayer.random.sample(shards, len(shards)) for shards in points)))
    recounted = _recount(kind, shuffled, replayer.sample, findings)
    for shards in points:
        point = shards[0].point
        if not (left := [shard for shard in shards if (point.id, shard.start) not in recounted]):
            continue
        with_bits = [shard for shard in left if shard.won is not None]
        if _replay_blocks(kind, with_bits, replayer, findings) or len(left) < len(shards):
            replayer.sampled(point)
        else:
            replayer.passed_over(point)


def agrees(table: str, shard: Shard, again: Computed, findings: Findings) -> bool:
    """Tell whether a shard's record matches the recomputed `again`. Report differences to `findings`."""
    if shard.won is not None and again.won is not None:
        for game in np.flatnonzero(shard.wins != replace(shard, won=again.won).wins)[:1]:
            findings.fail(
                f"{table}, {shard.point}, trial {shard.start + game}: won differs from its record's"
            )
            return False
    known = {
        name: value for name, value in {**shard.tally, "scores": shard.scores}.items() if value is not None
    }
    unknown = dict.fromkeys(known)  # so that a record cannot claim a count which its rows do not give
    return findings.compare(place_of(table, shard), known, unknown | again.tally | {"scores": again.scores})


def place_of(table: str, shard: Shard) -> str:
    return f"{table}, {shard.point}, trials {shard.start} to {shard.stop - 1}"


def _adds_up(shard: Shard, findings: Findings) -> bool:
    """Tell whether a shard's totals equal the sums of its per-game wins and per-block scores.

    Those parts can then be checked by replaying a sample.
    """
    parts: dict[str, int | None] = {}
    if shard.won is not None:
        parts = {"games": len(shard.wins), "wins": int(shard.wins.sum())}
    if shard.scores is not None or shard.tally.get("adjusted") is not None:
        parts["adjusted"] = None if shard.scores is None else int(_blocks(shard)[1].sum())
    claimed = shard.tally | {"games": shard.stop - shard.start}
    return findings.compare(place_of(shard.point.kind, shard), claimed, parts)


def _recount(
    kind: Kind, shards: Sequence[Shard], sample: int | None, findings: Findings
) -> set[tuple[str, int]]:
    """Recompute whole shards, in order, within a time budget set by `sample` (None is no limit).

    Return the point id and first trial of each shard that was recomputed.
    """
    seconds_left = inf if sample is None else sample and max(sample * _SECONDS_PER_ROW, _SHORTEST_SECONDS)
    recounted, too_slow = set(), []

    def recount(shard: Shard) -> None:
        agrees(kind.name, shard, kind.compute(shard.point, shard.start, shard.stop), findings)
        findings.checked[f"trials of {kind.name} recounted"] += shard.stop - shard.start
        recounted.add((shard.point.id, shard.start))

    for shard in shards:
        if seconds_left <= 0:
            break
        _warm_up(kind, shard)
        began = time.process_time()
        seconds = 0.0 if sample is None else _seconds_for(kind, shard.point, shard.start, shard.stop)
        if seconds <= seconds_left:
            recount(shard)
        else:
            too_slow.append((seconds, shard))
        seconds_left -= time.process_time() - began
    if too_slow and not recounted:
        seconds, quickest = min(too_slow, key=lambda each: each[0])
        if seconds <= _LONGEST_SECONDS:
            recount(quickest)
    return recounted


def _warm_up(kind: Kind, shard: Shard) -> None:
    """Compile and load the kernels, so that doing so is not taken for the cost of a trial."""
    compile_engine(kind.engine_parts(shard.point))
    if not kind.slow_trial_seconds(shard.point):
        kind.compute(shard.point, shard.start, shard.start + 1)


def _seconds_for(kind: Kind, point: Point, start: int, stop: int) -> float:
    if each := kind.slow_trial_seconds(point):
        return each * (stop - start)
    trials = 1
    while True:
        began = time.process_time()
        kind.compute(point, start, start + trials)
        took = time.process_time() - began
        if took >= _TIMING_SECONDS or 4 * trials > stop - start:
            return took * (stop - start) / trials
        trials *= 4


def _replay_blocks(kind: Kind, shards: Sequence[Shard], replayer: Replayer, findings: Findings) -> int:
    """Replay a sample of one point's games, block by block, and return how many games were played.

    A block is the smallest range of games whose score is stored. The block with the most surprisingly good
    score is always replayed first, or a forger could put all of the gain into a few blocks.
    """
    if not shards or not (wanted := replayer.share(shards[0].point)):
        return 0
    point, blocks = shards[0].point, [_blocks(shard) for shard in shards]
    owners = np.repeat(np.arange(len(shards)), [len(sums) for _, sums in blocks])
    starts = np.concatenate([edges[:-1] for edges, _ in blocks])
    sizes = np.concatenate([np.diff(edges) for edges, _ in blocks])
    sums = np.concatenate([sums for _, sums in blocks])
    surprise = (sums - sizes * sums.sum() / sizes.sum()) / np.sqrt(sizes)
    drawn = replayer.random.choices(range(len(sizes)), sizes.tolist(), k=wanted)
    played = 0
    for place, block in enumerate(dict.fromkeys([int(surprise.argmax()), *drawn])):
        shard, start, stop = shards[owners[block]], int(starts[block]), int(starts[block] + sizes[block])
        if played >= wanted and place > 1:
            break
        if stop - start > wanted and _seconds_for(kind, point, start, stop) > _LONGEST_SECONDS / 10:
            stop = start + wanted  # of which only the won bits can be compared
        is_whole = shard.scores is not None and stop - start == sizes[block]
        won = np.packbits(shard.wins[start - shard.start : stop - shard.start], bitorder="little").tobytes()
        scores = encode_blocks(start, sums[block : block + 1]) if is_whole else None
        claim = Shard(point, start, stop, {}, 0.0, won=won, scores=scores)
        played += stop - start
        if not agrees(kind.name, claim, kind.compute(point, start, stop), findings):
            break
    findings.checked[f"trials of {kind.name} recounted"] += played
    return played


def _blocks(shard: Shard) -> tuple[np.typing.NDArray[np.int64], np.typing.NDArray[np.float64]]:
    """Return the trial numbers at the edges of a shard's blocks, and each block's score (0 if none)."""
    starts = block_starts()
    first, last = starts.searchsorted(shard.start, "right"), starts.searchsorted(shard.stop)
    edges = np.concatenate([[shard.start], starts[first:last], [shard.stop]])
    if shard.scores is None:
        return edges, np.zeros(len(edges) - 1)
    scores = BlockSums()
    scores.add(shard.start, shard.stop, shard.scores)
    return edges, scores.sums[first - 1 : last].copy()
