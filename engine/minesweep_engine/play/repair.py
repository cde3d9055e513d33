"""Moving mines until a layout needs no guess. The idea is from Simon Tatham's Mines.

Where play sticks, a hidden cell beside a clue swaps contents with another hidden cell, the clues around both
are put right, and play goes on. That may spoil an earlier proof, so the board is played again from the start
until one pass needs no swap. That pass is its certificate.
"""

from minesweep_engine.inference.position import (
    MINE,
    UNKNOWN,
    adjust_clue,
    drop_finished_clues,
    neighbour,
    unknown_around,
)
from minesweep_engine.play.clearing import Clearer, begin, play_on
from minesweep_engine.runtime.bits import shift_down
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Struct

_MOST_FRUITLESS_SWAPS = 40  # in a row, before a wall of mines is opened instead
_STEPS_PER_DRAW = 8
_DRAWS_PER_CELL = 4  # finds the only cell that will do, 49 times in 50


class Repair(Struct):
    clearing: Clearer
    seed: int
    draws: int


@inline
def _below(repair: Repair, limit: int) -> int:
    repair.draws += 1
    repair.clearing.steps += _STEPS_PER_DRAW
    return shift_down(random_word(repair.seed, repair.draws), 32) * limit >> 32


@kernel
def _unknown_cell(repair: Repair, mined: int) -> int:
    """Draw an unknown cell that has a mine if `mined`, and none otherwise. Return 0 if none is found."""
    position = repair.clearing.count.position
    for _ in range(_DRAWS_PER_CELL * position.size):
        cell = _below(repair, position.size)
        if position.words[cell] & UNKNOWN and repair.clearing.mined[cell] == mined:
            return cell
    return 0


@kernel
def _swap_at_a_clue(repair: Repair) -> bool:
    position, mined = repair.clearing.count.position, repair.clearing.mined
    drop_finished_clues(position)
    # A clue is queued each time that it changes, and the queue must keep room for the rest of the game.
    room = position.awake_count + 16 + 9 * position.unknown_cells < 9 * position.size
    if not (position.clue_count and room):
        return False
    repair.clearing.steps += position.clue_count
    clue = position.clues[_below(repair, position.clue_count)]
    near = clue
    while not position.words[near] & UNKNOWN:
        near = neighbour(position, clue, _below(repair, 8))
    other = _unknown_cell(repair, 1 - mined[near])
    if other:
        for cell in (near, other):
            mined[cell] ^= 1
            for direction in range(8):
                adjust_clue(position, neighbour(position, cell, direction), 2 * mined[cell] - 1)
    return other != 0


@kernel
def _open_wall(repair: Repair) -> None:
    """Move a proven mine that borders on unknown cells to one of the unknown cells."""
    position, mined = repair.clearing.count.position, repair.clearing.mined
    inside = _unknown_cell(repair, 0)
    for _ in range(_DRAWS_PER_CELL * position.size if inside else 0):
        wall = _below(repair, position.size)
        if position.words[wall] & MINE and unknown_around(position.words[wall]):
            mined[wall], mined[inside] = 0, 1
            return


@kernel
def repair_pass(repair: Repair) -> bool:
    """Play the layout once, repairing it on the way, and return whether it was cleared with no repair."""
    clearing = repair.clearing
    begin(clearing)
    if play_on(clearing):
        return True
    fruitless = 0
    while fruitless < _MOST_FRUITLESS_SWAPS and not clearing.unsound and _swap_at_a_clue(repair):
        opened = clearing.opened
        if play_on(clearing):
            return False
        fruitless = fruitless + 1 if clearing.opened == opened else 0
    _open_wall(repair)
    return False
