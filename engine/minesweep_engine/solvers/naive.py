"""The guesses of the baseline `naive`, which sees the clues and its own proofs, but no exact odds."""

from minesweep_engine.inference.position import (
    UNKNOWN,
    Position,
    clues_around,
    owed,
    unknown_around,
    window_cell,
)
from minesweep_engine.runtime.bits import popcount, shift_down
from minesweep_engine.runtime.jit import entry, inline
from minesweep_engine.runtime.stream import random_word


@inline
def _random_cell(position: Position, seed: int) -> int:
    """Return a random unknown cell.

    The number of unknown cells falls with every guess, so it serves as the index into the random stream.
    """
    word = random_word(random_word(seed, 0), position.unknown_cells)
    to_skip, cell = shift_down(word, 32) * position.unknown_cells >> 32, -1
    while to_skip >= 0:
        cell += 1
        to_skip -= position.words[cell] & UNKNOWN != 0
    return cell


@inline
def _local_risk(position: Position, cell: int) -> float:
    """Return the highest risk that any one clue gives a cell. With no clue, use the density of mines left."""
    clues = clues_around(position.words[cell])
    risk = 0.0 if clues else position.mines_left / position.unknown_cells
    while clues:
        word = position.words[window_cell(position, cell, 1, clues)]
        risk = max(risk, owed(word) / popcount(unknown_around(word)))
        clues &= clues - 1
    return risk


@entry
def naive_cell(position: Position, is_local: bool, seed: int) -> int:
    """Guess the first cell of lowest local risk if `is_local`, and otherwise a random one."""
    if not is_local:
        return _random_cell(position, seed)
    best, lowest = 0, 2.0
    for cell in range(position.size):
        if position.words[cell] & UNKNOWN:
            risk = _local_risk(position, cell)
            if risk < lowest:
                best, lowest = cell, risk
    return best
