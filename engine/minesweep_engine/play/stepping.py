"""One game at a time, for callers in Python who can spare only microseconds for each.

A game is an immutable `State`. Making a struct costs more than playing on it, so each thread keeps one
workspace for each board, and a step copies the state in and out.
"""

from collections.abc import Callable
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealer import Dealer
from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.minefield import three_bv
from minesweep_engine.game.rules import HIDDEN, Board, Cell, Deal, UnsoundError
from minesweep_engine.inference.count import Count
from minesweep_engine.play.batch import Batch, click, deal_game
from minesweep_engine.play.deep import guesser_for
from minesweep_engine.play.naive_games import guess_seed
from minesweep_engine.play.playout import Playout, hand_back, take_guess, take_over
from minesweep_engine.runtime.struct import Int32s
from minesweep_engine.solvers.naive import naive_cell
from minesweep_engine.solvers.planner import planner_for
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.safest import safest_cell

_MOST_SOLVERS = 8  # kept ready on one board

Guesser = Callable[[int], int]  # from the game's seed to the cell to guess in the position that is counted


class State(NamedTuple):
    board: Board
    first_click: Cell
    mines: bytes  # a minefield's words
    view: bytes  # int8, in reading order
    opened: int
    lost: bool
    seed: int = 0  # of a solver's random guesses


class Played(NamedTuple):
    state: State
    clicks: Int32s  # cells in reading order
    risks: dict[int, float]  # of the guesses, by their place in `clicks`


class Workspace:
    def __init__(self, board: Board) -> None:
        batch = self._batch = Batch(board, 1)
        self._board, self._mines, self._view = board, batch.layouts[0], batch.views.reshape(-1)
        self._opened, self._lost = batch.opened, batch.lost
        self._deal: Deal | None = None
        self._dealer: Dealer
        self._solvers: dict[object, tuple[Playout, Guesser]] = {}

    def deal(self, deal: Deal, trial: int) -> State:
        """Deal a trial and make its first click. The caller has checked that the deal has such a trial."""
        if deal is not self._deal or (deal.seed is None and self._dealer.trial != trial):
            self._deal, self._dealer = deal, dealer_for(deal, trial, trial + 1)
        self._dealer.trial = trial
        deal_game(self._batch, 0, self._dealer)
        return self._state(deal.click, guess_seed(self._dealer, trial))

    def begin(self, layout: NDArray[np.bool_], first_click: Cell) -> State:
        closed = np.full(layout.shape, HIDDEN, np.int8).tobytes()
        mines = self._batch.field.pack(layout).tobytes()
        return self.open(State(self._board, first_click, mines, closed, 0, False), first_click)

    def open(self, state: State, cell: Cell) -> State:
        self._load(state)
        click(self._batch, 0, cell[0] * self._board.cols + cell[1])
        return self._state(state.first_click, state.seed)

    def play(self, state: State, solver: Solver, until_guess: bool = False) -> Played:
        """Play an unfinished game to its end, or up to its next guess, as a sweep would."""
        playout, next_guess = self._ready(solver)
        referee = playout.referee
        self._load(state)
        goes_on = take_over(playout, self._batch, *state.first_click)
        while goes_on and not until_guess:
            goes_on = take_guess(playout, next_guess(state.seed))
        if referee.unsound:
            self._solvers.clear()
            raise UnsoundError(f"{solver.name} made a false proof")
        clicks, guesses = hand_back(playout, self._batch)
        risks = zip(
            playout.guess_places[:guesses].tolist(), referee.guess_risks[:guesses].tolist(), strict=True
        )
        return Played(self._state(state.first_click, state.seed), playout.clicks[:clicks].copy(), dict(risks))

    def layout(self, state: State) -> NDArray[np.bool_]:
        return self._batch.field.unpack(np.frombuffer(state.mines, np.int64))

    def three_bv(self, state: State) -> int:
        field = self._batch.field
        field.mines[:] = np.frombuffer(state.mines, np.int64)
        return three_bv(field)

    def _ready(self, solver: Solver) -> tuple[Playout, Guesser]:
        key = solver.label, solver.logic, *solver.params.values()
        if key not in self._solvers:
            if len(self._solvers) == _MOST_SOLVERS:
                self._solvers.popitem()
            playout = Playout(self._board, solver)
            self._solvers[key] = playout, _guesser(playout.referee.count, solver)
        return self._solvers[key]

    def _load(self, state: State) -> None:
        self._mines[:], self._view[:] = (
            np.frombuffer(state.mines, np.int64),
            np.frombuffer(state.view, np.int8),
        )
        self._opened[0], self._lost[0] = state.opened, state.lost

    def _state(self, first_click: Cell, seed: int) -> State:
        mines, view = self._mines.tobytes(), self._view.tobytes()
        return State(
            self._board, first_click, mines, view, self._opened.item(), bool(self._lost.item()), seed
        )


def _guesser(count: Count, solver: Solver) -> Guesser:
    if planner := planner_for(count, solver):
        next_guess = guesser_for(planner, solver)
        return lambda _: next_guess()
    if solver.design.is_naive:
        position, is_local = count.position, solver.params["guess"] == "local"
        return lambda seed: naive_cell(position, is_local, seed)
    return lambda _: safest_cell(count)


def workspace(board: Board) -> Workspace:
    return _workspace(board, get_ident())


@lru_cache(maxsize=16)
def _workspace(board: Board, thread: int) -> Workspace:
    return Workspace(board)
