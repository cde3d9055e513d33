"""Playing a layout without ever guessing, to learn whether that clears it and what logic it takes.

Play starts with the weakest logic, and takes up the next one only where it sticks. Opening more cells never
undoes a proof, so the strongest logic that was taken up is the least that clears the board.
"""

import numpy as np

from minesweep_engine.game.rules import NODE_BUDGET, Board, Cell, Logic
from minesweep_engine.inference.count import Count
from minesweep_engine.inference.deduction import Level, deduce
from minesweep_engine.inference.local_logic import apply_one_pair, apply_single_clues
from minesweep_engine.inference.position import Position, close_board, neighbour, reveal, settle
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Int8s, Struct

# Steps measure work the same on every machine. These weights make one take a nanosecond or two.
_STEPS_PER_OPENED, STEPS_PER_NODE = 12, 8


class Clearer(Struct):
    count: Count
    mined: Int8s  # per cell of the position
    click: int
    strongest: Level  # that play may take up
    level: Level
    opened: int
    unsound: bool
    steps: int

    def __init__(self, board: Board, click: Cell, logic: Logic) -> None:
        super().__init__()
        position = Position(board.rows, board.cols, board.mines)
        self.count, self.mined = Count(position, NODE_BUDGET), np.zeros(position.size, np.int8)
        self.click = int(position.grid(np.arange(position.size))[click])
        self.strongest = Level[logic.name]


@kernel
def begin(clearing: Clearer) -> None:
    position = clearing.count.position
    close_board(position)
    settle(position, clearing.click, False)
    clearing.opened, clearing.level = 0, Level.SINGLE
    clearing.steps += position.size


@inline
def _prove_more(clearing: Clearer) -> bool:
    count, position = clearing.count, clearing.count.position
    if clearing.level == Level.EXACT:
        found = deduce(count, clearing.level)
        clearing.steps += STEPS_PER_NODE * count.sweep.nodes
        return found
    apply_single_clues(position)  # `deduce` would go on to count the risks, which only a guess needs
    while position.safe_count == clearing.opened and clearing.level == Level.SUBSET:
        if not apply_one_pair(position, True):
            break
        apply_single_clues(position)
    return position.safe_count > clearing.opened


@kernel
def play_on(clearing: Clearer) -> bool:
    """Play until the board is cleared or the strongest logic is stuck, and return whether it is cleared."""
    position, mined = clearing.count.position, clearing.mined
    while not clearing.unsound:
        for place in range(clearing.opened, position.safe_count):
            cell, number = position.safe[place], 0
            for direction in range(8):
                number += mined[neighbour(position, cell, direction)]
            clearing.unsound |= mined[cell] != 0
            reveal(position, cell, number)
        clearing.steps += _STEPS_PER_OPENED * (position.safe_count - clearing.opened)
        clearing.opened = position.safe_count
        if clearing.opened == position.rows * position.cols - position.mines:
            return not clearing.unsound
        while not _prove_more(clearing):
            clearing.unsound |= position.contradicted
            if clearing.level == clearing.strongest or clearing.unsound:
                return False
            clearing.level = Level.SUBSET if clearing.level == Level.SINGLE else Level.EXACT
    return False
