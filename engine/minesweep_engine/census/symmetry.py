"""The symmetries of a board."""

from dataclasses import replace

from minesweep_engine.game.rules import Board, Cell, Convention, Deal


def mirror_images(board: Board, cell: Cell) -> list[Cell]:
    """List where each symmetry takes a cell, the identity first: four places, or eight on a square."""
    row, col = cell
    images = [(r, c) for r in (row, board.rows - 1 - row) for c in (col, board.cols - 1 - col)]
    return images + [(c, r) for r, c in images] if board.rows == board.cols else images


def first_mirror(deal: Deal) -> Deal:
    """Return the deal with its click moved to the mirror image that comes first in reading order.

    Return a `relocate` deal unchanged, since that rule is not symmetric.
    """
    if deal.convention == Convention.RELOCATE:
        return deal
    return replace(deal, click=min(mirror_images(deal.board, deal.click)))
