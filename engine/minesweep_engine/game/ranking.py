"""Combinations by rank, in the order of `itertools.combinations`."""

from math import comb


def combination_of_rank(rank: int, pool: int, size: int) -> list[int]:
    chosen: list[int] = []
    remaining = comb(pool, size)  # combinations that extend `chosen` with the candidates not yet passed
    for candidate in range(pool):
        if len(chosen) == size:
            break
        taking = remaining * (size - len(chosen)) // (pool - candidate)
        if rank < taking:
            chosen.append(candidate)
            remaining = taking
        else:
            rank -= taking
            remaining -= taking
    return chosen


def check_range(start: int, stop: int, total: int = 2**63 - 1) -> None:
    if not 0 <= start <= stop <= total:
        raise ValueError(f"trials {start} to {stop} are not within 0 to {total}")
