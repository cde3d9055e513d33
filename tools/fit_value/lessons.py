"""What self-play hands to the optimizer. A lesson is a position, and the error in its value."""

import numpy as np

from minesweep_engine.runtime.jit import kernel
from minesweep_engine.runtime.struct import Float32s, Floats, Int8s, Int32s, Struct, reserve
from minesweep_engine.solvers.portraits import PORTRAIT
from minesweep_engine.solvers.value import POOLED_FEATURES, WIDTH, Network


class Lessons(Struct):
    """The network's signals in each position, and the error to correct there."""

    size: int
    features: Float32s
    errors: Floats
    first_cell: Int32s
    portraits: Float32s
    cells: Float32s
    is_safe: Int8s
    # Per candidate: its portrait as a guess, and the error of the glance at it
    guesses: int
    guess_portraits: Float32s
    guess_errors: Floats

    def __init__(self, room: int = 1 << 16, cell_room: int = 1 << 22) -> None:
        super().__init__()
        self.features, self.errors = reserve(room * POOLED_FEATURES, np.float32), reserve(room, float)
        self.portraits = reserve(cell_room * PORTRAIT, np.float32)
        self.cells, self.is_safe = reserve(cell_room * WIDTH, np.float32), reserve(cell_room, np.int8)
        self.first_cell = reserve(room, np.int32)
        self.guess_portraits, self.guess_errors = reserve(room * PORTRAIT, np.float32), reserve(room, float)


@kernel
def record(lessons: Lessons, network: Network) -> int:
    """Make a lesson, with no error yet, of the position that the network judged last."""
    lesson, portraits = lessons.size, network.portraits
    first = lessons.first_cell[lesson]
    for place in range(POOLED_FEATURES):
        lessons.features[POOLED_FEATURES * lesson + place] = network.features[place]
    for place in range(PORTRAIT * portraits.size):
        lessons.portraits[PORTRAIT * first + place] = portraits.rows[place]
    for place in range(WIDTH * portraits.size):
        lessons.cells[WIDTH * first + place] = network.cells[place]
    for place in range(portraits.size):
        lessons.is_safe[first + place] = portraits.is_safe[place]
    lessons.errors[lesson], lessons.first_cell[lesson + 1] = 0.0, first + portraits.size
    lessons.size += 1
    return lesson
