"""Compare the outcome of each guess in a played game with its outcomes on other layouts that fit.

A game is followed with everything provable opened after each click, whether or not its player did that. At
each guess that survived, further layouts are drawn uniformly from those that fit the view and leave the cell
safe. The guess is made on each, and on the true layout, by the same code. For a player that cannot see the
mines the true layout is one more such draw, so its outcome is equally likely to be any of them.

A guess costs one count of the whole position for each layout.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealer import Dealer
from minesweep_engine.game.minefield import bit_of, word_of
from minesweep_engine.game.rules import NODE_BUDGET, Board, Cell
from minesweep_engine.inference.count import Count, risk_at
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.drawing import Drawing, begin_drawing, draw_layout
from minesweep_engine.inference.position import UNKNOWN, Position, cell_at, settle
from minesweep_engine.play.luck import win_chance as rough_win_chance
from minesweep_engine.play.referee import Referee, begin_game, guess, needs_guess
from minesweep_engine.runtime.jit import entry, kernel
from minesweep_engine.runtime.struct import Floats, Int8s, Int32s, Struct
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.terrain import Terrain, frame, survey_terrain
from minesweep_engine.solvers.value import Network, fitted_layers, win_chance

OUTCOMES = 4  # the true one, then three drawn, which give three quarters of the benefit of unlimited draws
_MOST_DRAWS = 1000  # for one guess. A cell that is almost surely a mine is then left without drawn outcomes


class Chances(NamedTuple):
    """One entry for each guess whose risk is exact. Outcomes that were not drawn are all 0."""

    risks: Floats
    hits: NDArray[np.bool_]
    stakes: Floats  # a rough chance of winning if the guess survives, known before it
    numbers: Floats  # by guess and outcome: what the cell shows
    prospects: Floats  # by guess and outcome: the network's chance of winning once all provable is open


class SecondChances(Struct):
    """A workspace for the games of one board and first click."""

    played: Referee
    supposed: Referee
    drawing: Drawing
    terrain: Terrain
    network: Network
    clicks: Int32s  # each `row * cols + col`
    guesses: int
    uncounted: int  # further guesses of the last game, whose position was too large to count
    risks: Floats
    hits: Int8s
    stakes: Floats
    numbers: Floats
    prospects: Floats

    def __init__(self, board: Board, first_click: Cell, seed: int) -> None:
        super().__init__()
        self.played, self.supposed = _referee(board, first_click), _referee(board, first_click)
        size, guessing = self.played.count.position.size, Solver("fast", version="2").design.guessing
        assert guessing
        self.drawing, self.terrain = Drawing(self.played.count, seed), Terrain(size)
        self.network = Network(fitted_layers(guessing.weights), size)
        self.clicks, self.hits = np.zeros(board.cells, np.int32), np.zeros(board.cells, np.int8)
        self.risks, self.stakes = np.zeros((2, board.cells))
        self.numbers, self.prospects = np.zeros((2, board.cells * OUTCOMES))

    def of_game(self, layout: NDArray[np.bool_], clicks: Sequence[int]) -> Chances:
        """Follow one game. `clicks` come after the first click, and must be legal."""
        field = self.played.dealer.field
        field.mines[:], self.clicks[: len(clicks)] = field.pack(layout), clicks
        follow_clicks(self, len(clicks))
        made = self.guesses
        numbers, prospects = (at.reshape(-1, OUTCOMES)[:made].copy() for at in (self.numbers, self.prospects))
        risks, stakes = self.risks[:made].copy(), self.stakes[:made].copy()
        return Chances(risks, self.hits[:made] != 0, stakes, numbers, prospects)


def _referee(board: Board, first_click: Cell) -> Referee:
    dealer = Dealer(np.ones((board.rows, board.cols), bool), board.mines)
    dealer.click_row, dealer.click_col = first_click
    return Referee(dealer, Count(Position(board.rows, board.cols, board.mines), NODE_BUDGET), Level.EXACT, 1)


@kernel
def _try_guess(work: SecondChances, mined: Int8s, cell: int, place: int) -> None:
    """Make the guess on the layout `mined`, and note the outcome at `place`."""
    referee, played = work.supposed, work.played.count.position
    field, position = referee.dealer.field, referee.count.position
    for word in range(field.first, field.last):
        field.mines[word] = 0
    for row in range(position.rows):
        for col in range(position.cols):
            field.mines[word_of(field, row, col)] |= bit_of(col) * mined[cell_at(position, row, col)]
    referee.game, referee.won[0] = -1, False
    begin_game(referee)
    for step in range(played.safe_count):
        if position.words[played.safe[step]] & UNKNOWN:
            settle(position, played.safe[step], False)
    settle(position, cell, False)
    work.numbers[place] = referee.numbers[cell]
    if not needs_guess(referee):
        work.prospects[place] = referee.won[0]
    elif referee.count.exact:
        frame(work.terrain, position)
        survey_terrain(work.terrain, referee.count)
        work.prospects[place] = win_chance(work.network, work.terrain, referee.count)


@kernel
def _try_other_layouts(work: SecondChances, cell: int, first: int) -> bool:
    """Make the guess on drawn layouts. Return whether enough of them left the cell safe."""
    begin_drawing(work.drawing)
    outcome = 1
    for _ in range(_MOST_DRAWS):
        draw_layout(work.drawing)
        if not work.drawing.mined[cell]:
            _try_guess(work, work.drawing.mined, cell, first + outcome)
            outcome += 1
            if outcome == OUTCOMES:
                return True
    return False


@kernel
def _note_guess(work: SecondChances, cell: int) -> None:
    referee, made = work.played, work.guesses
    position, first = referee.count.position, made * OUTCOMES
    work.guesses += 1
    work.risks[made], work.hits[made] = risk_at(referee.count, cell), referee.mined[cell]
    work.stakes[made] = rough_win_chance(work.risks[made], position.unknown_cells, position.mines_left)
    for place in range(first, first + OUTCOMES):
        work.numbers[place] = work.prospects[place] = 0.0
    if work.hits[made]:
        return
    if _try_other_layouts(work, cell, first):
        _try_guess(work, referee.mined, cell, first)
        return
    for place in range(first, first + OUTCOMES):
        work.numbers[place] = work.prospects[place] = 0.0


@entry
def follow_clicks(work: SecondChances, clicks: int) -> None:
    referee, position = work.played, work.played.count.position
    referee.game, referee.guesses[0], work.guesses, work.uncounted = -1, 0, 0, 0
    begin_game(referee)
    goes_on = needs_guess(referee)
    for step in range(clicks):
        cell = cell_at(position, work.clicks[step] // position.cols, work.clicks[step] % position.cols)
        if goes_on and position.words[cell] & UNKNOWN:
            if referee.count.exact:
                _note_guess(work, cell)
            else:
                work.uncounted += 1
            guess(referee, cell, 0.5)  # the risk matters only to the referee's own score
            goes_on = needs_guess(referee)
