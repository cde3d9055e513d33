"""`Game`, one game to play from Python, and `deal`, which makes the game of a sweep's trial.

A user's measure gets a new `Game` for every trial, so the common paths are kept fast.
"""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import takewhile
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from minesweep.base.errors import InputError, MinesweepError
from minesweep.boards.names import cell_name, click_cell, parse_board
from minesweep.boards.writers import layout_text, mbf_bytes
from minesweep.model.axes import DEAL_AXES, deals
from minesweep.play.solvers import solver_for
from minesweep.players.own.identity import OwnSolver
from minesweep_engine.game.record import Action, Move, Record
from minesweep_engine.game.rules import HIDDEN, Board, Cell, Convention, Deal

if TYPE_CHECKING:
    from minesweep_engine.play.stepping import State, Workspace


_MOST_TRIALS = 2**63 - 1


class Game:
    """A game on your own layout, after its first click. `deal` gives one on a board of the sweeps.

    `layout` is a boolean array, or any layout that `analyze` reads. `click` is `(row, col)`, counted from
    0, or a name such as `"centre"`. By default it is the one that the layout's file gives, or else the
    corner. A click on a mine loses the game. Raises `minesweep.InputError` for a bad layout or click.

    >>> game = Game("..*..", click=(0, 0))
    >>> game.view
    array([[ 0,  1, -1, -1, -1]], dtype=int8)
    >>> game.open(0, 4), game.won
    (2, True)
    """

    __slots__ = ("_clicks", "_layout", "_state", "_trial")

    def __init__(self, layout: object, click: str | Cell | None = None) -> None:
        # Every run imports this module, and few read a board.
        from minesweep.boards.reading import read_layout

        read = read_layout(layout)
        rows, cols = read.mined.shape
        first_click = click_cell((read.click or "corner") if click is None else click, rows, cols)
        board = Board(rows, cols, int(read.mined.sum()))
        if board.mines == board.cells:
            raise InputError("every cell of the layout is a mine. Leave at least one free.")
        self._begin(_workspace(board).begin(read.mined, first_click), None)

    def _begin(self, state: "State", trial: tuple[Deal, int] | None) -> None:
        self._state, self._trial = state, trial
        self._clicks = b""  # after the first, as int32 cells. Immutable, so that copies share nothing
        self._layout: NDArray[np.bool_] | None = None

    @property
    def layout(self) -> NDArray[np.bool_]:
        """Return a read-only array that is True at each mine."""
        if self._layout is None:
            self._layout = _workspace(self._state.board).layout(self._state)
            self._layout.flags.writeable = False
        return self._layout

    @property
    def view(self) -> NDArray[np.int8]:
        """Return what the player sees: -1 for a hidden cell, and 0 to 8 for an open one.

        The array is read-only, and later clicks do not change it.
        """
        board = self._state.board
        return np.ndarray((board.rows, board.cols), np.int8, self._state.view)

    @property
    def mines(self) -> int:
        return self._state.board.mines

    @property
    def won(self) -> bool:
        return not self.lost and self._state.opened == self._state.board.cells - self.mines

    @property
    def lost(self) -> bool:
        return self._state.lost

    @property
    def three_bv(self) -> int:
        """Return the layout's 3BV: the fewest clicks that clear it."""
        return _workspace(self._state.board).three_bv(self._state)

    def probabilities(self) -> NDArray[np.float64]:
        """Return each cell's chance of a mine, given only the view and the mine count. Open cells are NaN."""
        from minesweep_engine.inference.assessment import assess

        return assess(self.view, self.mines).probability

    def open(self, row: int, col: int) -> int:
        """Click a hidden cell, and return how many cells open: 0 for a mine, which loses the game."""
        before = self._state
        if not (_is_whole(row) and _is_whole(col)):
            raise InputError(f"open takes a row and a column as whole numbers, not {row!r} and {col!r}.")
        cell = int(row), int(col)
        if cell not in before.board:
            click_cell(cell, before.board.rows, before.board.cols)  # raises an error that names the cause
        if self.won or self.lost:
            raise InputError(f"the game is already {self._outcome}. Check `won` and `lost` before a click.")
        if self.view[cell] != HIDDEN:
            raise InputError(f"{cell_name(cell)} is open already. Choose a cell where `view` is -1.")
        self._state = _workspace(before.board).open(before, cell)
        self._clicks += np.int32(cell[0] * before.board.cols + cell[1]).tobytes()
        return self._state.opened - before.opened

    def play(
        self, solver: object = "best", *, until: Literal["guess"] | None = None, **params: Any
    ) -> list[Move]:
        """Let a solver play to the end, and return its moves, each with `cell`, `guess` and `risk`.

        With `until="guess"`, stop before the solver's first guess.
        `solver` is what `solver=` takes in a run, or a class of your own. `params` are its parameters, and
        `logic`. A game straight from `deal` goes exactly as it does in a sweep. If your own solver
        fails, this raises `minesweep.MinesweepError`, and the game stays as the solver left it.
        """
        if until not in (None, "guess"):
            raise InputError(f'until={until!r}: give "guess", or leave it out to play to the end.')
        found = solver_for(solver, params)
        if self.won or self.lost:
            return []
        if isinstance(found, OwnSolver):
            return self._play_own(found, bool(until))
        board = self._state.board
        self._state, clicks, risks = _workspace(board).play(self._state, found, bool(until))
        self._clicks += clicks.tobytes()
        moves: list[Move] = _proven_moves(board.rows, board.cols)[clicks].tolist()
        for place, risk in risks.items():
            moves[place] = Move(moves[place].cell, True, risk)
        return moves

    def _play_own(self, solver: OwnSolver, until_guess: bool) -> list[Move]:
        from minesweep.players.own.referee import play_on, solver_seed

        opened = [
            self._state.first_click,
            *((row, col) for row, col in np.argwhere(self.view != HIDDEN).tolist()),
        ]
        seed = solver_seed(*self._trial) if self._trial else 0
        moves, error = play_on(self.layout, opened, solver, seed, until_guess)
        moves = list(takewhile(lambda move: not (until_guess and move.guess), moves))
        for move in moves:
            self.open(*move.cell)
        if error:
            raise MinesweepError(f"{solver.name} did not finish the game: {error}")
        return moves

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the layout: as an `.mbf` file if `path` ends so, and otherwise as text with `*` and `.`."""
        path = Path(path).expanduser()
        is_mbf = path.suffix.lower() == ".mbf"
        try:
            path.write_bytes(mbf_bytes(self.layout) if is_mbf else layout_text(self.layout).encode())
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}. Choose another path.") from None

    @property
    def _outcome(self) -> str:
        return "won" if self.won else "lost" if self.lost else "in play"

    def __repr__(self) -> str:
        board = self._state.board
        opened = f"{self._state.opened} of {board.cells - board.mines} safe cells open"
        return f"<Game {board.cols}x{board.rows}/{board.mines}, {self._outcome}, {opened}>"


def record_of(game: Game) -> Record:
    later = [divmod(cell, game._state.board.cols) for cell in np.frombuffer(game._clicks, np.int32).tolist()]
    relocated = bool(game._trial and game._trial[0].convention == Convention.RELOCATE)
    return Record(game.layout, [Action([cell]) for cell in (game._state.first_click, *later)], relocated)


def deal(
    board: str = "expert",
    *,
    convention: str = "safe",
    click: str | Cell = "corner",
    seed: int | None = 0,
    trial: int = 0,
) -> Game:
    """Deal game number `trial` for these settings, as a run would, and make its first click.

    With `seed=None`, as under `trials=all`, the trial numbers go through every layout once.

    >>> deal("beginner", trial=7).three_bv
    14
    """
    settings = board, convention, click, seed
    try:
        dealt, trials = _read_deal(*settings)
    except TypeError:  # a click as a list or an array cannot be a key of the cache
        dealt, trials = _read_deal.__wrapped__(*settings)
    if not (_is_whole(trial) and 0 <= trial < trials):
        raise InputError(f"trial={trial!r}: give a whole number from 0 to {trials - 1:,}.")
    return dealt_game(dealt, int(trial))


def dealt_game(dealt: Deal, trial: int) -> Game:
    game = Game.__new__(Game)
    game._begin(_workspace(dealt.board).deal(dealt, trial), (dealt, trial))
    return game


@lru_cache(maxsize=256, typed=True)
def _read_deal(board: object, convention: object, click: Any, seed: object) -> tuple[Deal, int]:
    """Turn the arguments of `deal` into a `Deal`, and count its trials."""
    size = parse_board(str(board))
    exhaustive = str(seed) in ("None", "nan", "<NA>")  # as a null comes out of a table
    if isinstance(seed, float) and seed >= 2**53:
        raise InputError(f"seed={seed} may have been rounded. Give so large a seed as an integer.")
    values = {
        "board": (size.rows, size.cols, size.mines),
        "mines": None,
        "density": None,
        "convention": DEAL_AXES["convention"].read("convention", str(convention)),
        "click": click_cell(click, size.rows, size.cols),
        "seed": None if exhaustive else DEAL_AXES["seed"].read("seed", str(seed)),
        "trials": None,
    }
    (dealt,) = deals(values)
    return dealt, min(dealt.layouts, _MOST_TRIALS) if exhaustive else _MOST_TRIALS


def _is_whole(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


@lru_cache(maxsize=8)
def _proven_moves(rows: int, cols: int) -> NDArray[np.object_]:
    """Build a table of the `Move` that clicks each cell as proven safe, to save making one per click."""
    moves = (Move((row, col), False, 0.0) for row in range(rows) for col in range(cols))
    return np.fromiter(moves, object, rows * cols)


def _workspace(board: Board) -> "Workspace":
    return _workspaces()(board)


@cache
def _workspaces() -> "Callable[[Board], Workspace]":
    """Import the engine, and return its function that gives a board's `Workspace`.

    The import is late because Numba is slow to load, and is not needed to refuse bad input.
    """
    from minesweep_engine.play import stepping

    return stepping.workspace
