"""Deduction from one clue, and from two that share a cell. Each clue is looked at only after it changes."""

from minesweep_engine.inference.position import (
    ASLEEP,
    CENTRE,
    Position,
    clues_around,
    owed,
    settle,
    settle_window,
    unknown_around,
    window_cell,
)
from minesweep_engine.runtime.bits import lowest_bit, popcount
from minesweep_engine.runtime.jit import inline, kernel


@kernel
def apply_single_clues(position: Position) -> None:
    """Settle the neighbours of each changed clue whose unknown neighbours must be all safe or all mines."""
    while position.examined < position.awake_count:
        clue = position.awake[position.examined]
        position.examined += 1
        word = position.words[clue]
        around, due = unknown_around(word), owed(word)
        room = popcount(around)
        is_stuck = (due > 0) & (due < room)  # too hard to predict for a branch
        position.words[clue] = word | ASLEEP * is_stuck
        position.stuck[position.stuck_count] = clue
        position.stuck_count += is_stuck
        position.contradicted |= (due < 0) | (due > room)
        around &= is_stuck - 1
        while around:
            settle(position, window_cell(position, clue, 1, around), due > 0)
            around &= around - 1


@inline
def clues_touching(position: Position, cell: int, around: int) -> int:
    """Find the other clues that touch any of a cell's neighbours in `around`, as a 5x5 window."""
    partners = 0
    while around:
        partners |= clues_around(position.words[window_cell(position, cell, 1, around)]) << lowest_bit(around)
        around &= around - 1
    return partners & ~(1 << 2 * CENTRE)


@inline
def _apply_pairs_of(position: Position, clue: int, subsets_only: bool) -> bool:
    word = position.words[clue]
    ours = unknown_around(word) << 2 * CENTRE  # as a 7x7 window
    partners = clues_touching(position, clue, unknown_around(word))
    while partners:
        other = position.words[window_cell(position, clue, 2, partners)]
        theirs = unknown_around(other) << lowest_bit(partners)
        partners &= partners - 1
        only_ours, only_theirs = ours & ~theirs, theirs & ~ours
        # A clue that is owed more than its partner must find the excess in the cells that it alone has.
        excess = owed(word) - owed(other)
        ours_are_mines = excess == popcount(only_ours)
        decided = (ours_are_mines | (-excess == popcount(only_theirs))) & (ours != theirs)
        if decided and not (subsets_only and only_ours and only_theirs):
            settle_window(position, clue, 3, only_ours, ours_are_mines)
            settle_window(position, clue, 3, only_theirs, not ours_are_mines)
            return True
    return False


@kernel
def apply_one_pair(position: Position, subsets_only: bool) -> bool:
    """Make the next deduction that two clues allow, if any. Call `apply_single_clues` first."""
    while position.paired < position.stuck_count:
        clue = position.stuck[position.paired]
        around = unknown_around(position.words[clue])
        if (around != 0) & (around != position.paired_with[clue]):
            if _apply_pairs_of(position, clue, subsets_only):
                return True
            position.paired_with[clue] = around
        position.paired += 1
    return False
