"""Boards, first-click conventions and what follows from them by counting alone."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from math import comb, perm

MAX_SIDE = 255
NODE_BUDGET = 100_000  # the default limit on the states that one exact layout count may visit
LUCK_STEPS = 64  # a sampled game's luck is a multiple of 1/64 of a win, so it adds exactly and fits a byte
HIDDEN = -1  # in a view; a revealed cell holds its number, 0 to 8

Cell = tuple[int, int]  # (row, col), from 0


class Convention(StrEnum):
    """The rule that protects the first click from mines."""

    SAFE = "safe"  # the clicked cell holds no mine
    OPENING = "opening"  # nor do its neighbours
    UNPROTECTED = "unprotected"
    RELOCATE = "relocate"  # a mine under the click moves to the first free cell in reading order


class Logic(StrEnum):
    """What counts as deduction. Each level proves all that the one before it does."""

    SINGLE = "single"  # one clue at a time
    SUBSET = "subset"  # also one clue's hidden cells inside another's
    EXACT = "exact"  # all that is provable, the mine count included


class ContradictionError(ValueError):
    """No layout fits the clues and the mine count."""


class UnsoundError(RuntimeError):
    """A cell that was called safe held a mine. This is a fault in the engine, never a lost game."""


@dataclass(frozen=True)
class Board:
    rows: int
    cols: int
    mines: int

    def __post_init__(self) -> None:
        if not (1 <= self.rows <= MAX_SIDE and 1 <= self.cols <= MAX_SIDE):
            raise ValueError(f"each side must be from 1 to {MAX_SIDE}, not {self.cols}x{self.rows}")
        if not 0 <= self.mines <= self.cells:
            raise ValueError(f"{self.cols}x{self.rows} holds 0 to {self.cells} mines, not {self.mines}")

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols

    def neighbours(self, cell: Cell) -> list[Cell]:
        """List the cells that touch `cell`, in reading order."""
        row, col = cell
        block = [(r, c) for r in range(row - 1, row + 2) for c in range(col - 1, col + 2)]
        return [other for other in block if other != cell and other in self]


def protected_cells(board: Board, convention: Convention, click: Cell) -> list[Cell]:
    """List the cells that are dealt no mine. `relocate` has none: it moves a mine after the deal."""
    if convention == Convention.OPENING:
        return [click, *board.neighbours(click)]
    return [click] if convention == Convention.SAFE else []


def most_mines(board: Board, convention: Convention, click: Cell) -> int:
    """Find the largest mine count that leaves room for the cells that the convention keeps clear."""
    if convention == Convention.RELOCATE:
        return board.cells - 1
    return board.cells - len(protected_cells(board, convention, click))


@dataclass(frozen=True)
class Deal:
    """The settings that decide the mine layout of each trial: board, first-click rule, click and seed.

    With a seed, trials are independent uniform draws. With `seed=None`, trial `i` is the deal of
    rank `i`, and the trials below `layouts` are every deal once.
    """

    board: Board
    convention: Convention
    click: Cell
    seed: int | None = 0

    def __post_init__(self) -> None:
        board = self.board
        if self.click not in board:
            raise ValueError(f"r{self.click[0]}c{self.click[1]} is off a {board.cols}x{board.rows} board")
        most = most_mines(board, self.convention, self.click)
        if board.mines > most:
            raise ValueError(f"{self.convention} leaves room for at most {most} mines, not {board.mines}")
        if self.seed is not None and not 0 <= self.seed < 2**63:
            raise ValueError(f"a seed must be from 0 to 2**63 - 1, not {self.seed}")

    @property
    def protected(self) -> list[Cell]:
        return protected_cells(self.board, self.convention, self.click)

    @property
    def layouts(self) -> int:
        """Count the equally likely ways to deal the mines."""
        return comb(self.board.cells - len(self.protected), self.board.mines)

    @property
    def p_mine(self) -> Fraction:
        """Return the exact chance that the first click hits a mine."""
        exposed = self.convention == Convention.UNPROTECTED
        return Fraction(self.board.mines if exposed else 0, self.board.cells)

    @property
    def p_zero(self) -> Fraction:
        """Return the exact chance that the first click shows a zero."""
        cells, mines = self.board.cells, self.board.mines
        around = self.board.neighbours(self.click)
        if self.convention == Convention.OPENING:
            return Fraction(1)
        if self.convention == Convention.SAFE:
            return _chance(cells - 1, mines, empty=len(around))
        untouched = _chance(cells, mines, empty=len(around) + 1)
        if self.convention == Convention.UNPROTECTED:
            return untouched
        # A relocated mine spoils the zero when all the cells before the first neighbour are mined.
        block = len(around)
        spoiled = Fraction(0)
        if around:
            first = around[0][0] * self.board.cols + around[0][1]
            before = first - (self.click < around[0])
            spoiled = _chance(cells, mines, empty=block, mined=1 + before)
        return untouched + _chance(cells, mines, empty=block, mined=1) - spoiled


def check_range(start: int, stop: int, total: int = 2**63 - 1) -> None:
    if not 0 <= start <= stop <= total:
        raise ValueError(f"trials {start} to {stop} are not within 0 to {total}")


def _chance(cells: int, mines: int, empty: int, mined: int = 0) -> Fraction:
    """Return the chance that, in a uniform deal, `empty` given cells are clear and `mined` others mined."""
    return Fraction(perm(cells - mines, empty) * perm(mines, mined), perm(cells, empty + mined))
