"""Operations on the shapes in a plane of bits. Cells that touch at a corner count as connected."""

from minesweep_engine.runtime.jit import inline
from minesweep_engine.runtime.plane import Plane, bit_count, down, is_empty, up


@inline
def tall(plane: Plane) -> Plane:
    return plane | up(plane) | down(plane)


@inline
def wide(plane: Plane) -> Plane:
    return plane | plane << 1 | plane >> 1


@inline
def around(plane: Plane) -> Plane:
    return tall(wide(plane))


@inline
def flood(opened: Plane, zeros: Plane) -> Plane:
    """Open the neighbours of every open zero, until nothing more opens."""
    while True:
        more = around(opened & zeros) & ~opened
        if is_empty(more):
            return opened
        opened = opened | more


@inline
def count_shapes(plane: Plane) -> int:
    """Count the connected shapes, by Levialdi's method.

    All shapes shrink towards their top left at once. None splits or joins, and each ends as one cell.
    """
    shapes = 0
    while not is_empty(plane):
        right, below = plane >> 1, up(plane)
        shapes += bit_count(plane & ~(wide(down(plane) | below) | right | plane << 1))
        plane = plane & (right | below | below >> 1) | right & below
    return shapes
