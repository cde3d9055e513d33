"""Measure how much chance of winning a move loses against a reference solver's move, by paired
rollouts.

Layouts that fit the view are drawn. On each, either move is made, and the reference plays on. Both moves meet
the same layout and each game's luck is taken out, so most of the noise cancels and no bias comes in. Where
few layouts fit, each is played once, and the result is exact.

The two games advance side by side, the one with fewer open cells first. The reference's move depends on the
view alone, so once their views agree they would end alike, and only one of them needs to go on.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import fsum, sqrt
from threading import get_ident
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.rules import HIDDEN, NODE_BUDGET, Board, Cell, Logic, UnsoundError
from minesweep_engine.inference.assessment import View, survey_of
from minesweep_engine.inference.drawing import Drawing, begin_drawing, draw_layout
from minesweep_engine.inference.joint_risk import joint_risk
from minesweep_engine.inference.position import CLUE
from minesweep_engine.inference.whole_count import whole_layouts
from minesweep_engine.play.batch import Batch
from minesweep_engine.play.luck import guess_luck
from minesweep_engine.play.playout import Playout, take_guess, take_over
from minesweep_engine.solvers.planner import plan, planner_for
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.safest import safest_cell

Layout = NDArray[np.bool_]


class Situation(NamedTuple):
    """A view that can be counted exactly, in a game that is not over."""

    view: View
    mines: int
    relocated_from: Cell | None = None  # the first click, if the game was dealt under `relocate`


class Mean(NamedTuple):
    value: float
    error: float  # the standard error; 0 if every layout was played


class Comparison(NamedTuple):
    cost: Mean  # the reference move's chance of winning, less that of the move played
    reference_chance: Mean | None  # None unless the games were played to the end
    exact: bool


def compare_moves(
    situation: Situation,
    played: Sequence[Cell],
    preferred: Cell,
    reference: Solver,
    rollouts: int,
    seed: int,
    to_the_end: bool = False,
) -> Comparison:
    """Estimate the chance of winning that the move `played` loses against the reference's `preferred`.

    `played` has several cells for a chord, and none for giving up. The estimates are unbiased, so they may
    stray below 0 or above 1.
    """
    view, mines, relocated_from = situation
    # this overwrites the shared survey, so it must come first
    chord_risk = joint_risk(view, mines, played) if played[1:] else None
    survey = survey_of(view, mines, Logic.EXACT, NODE_BUDGET)
    position, fitting = survey.count.position, whole_layouts(survey.count)
    drawing = Drawing(survey.count, seed)
    exact = fitting <= rollouts and relocated_from is None
    # Under `relocate` the counted risks are not the true ones, so luck would not average 0.
    luck_weight = 0.0 if exact or relocated_from else 1.0
    ours, theirs = _lines(
        Board(view.shape[0], view.shape[1], mines), reference.name, reference.version, get_ident()
    )
    for line, cells, joint in ((ours, played, chord_risk), (theirs, [preferred], None)):
        risk = joint or (float(survey.risk_grid[cells[0]]) if cells else 1.0)
        luck = [guess_luck(risk, hit, position.unknown_cells, position.mines_left) for hit in (False, True)]
        line.prepare(view, cells, luck, luck_weight)

    costs, chances, differs = [], [], list(played) != [preferred]
    for layout in _every_layout(drawing, fitting) if exact else _drawn_layouts(drawing, situation, rollouts):
        words = ours.batch.field.pack(layout)
        theirs.begin(layout, words)
        if differs:
            ours.begin(layout, words)
            _play_until_alike(ours, theirs)
        costs.append(theirs.score - ours.score if differs else 0.0)
        if to_the_end:
            while theirs.goes_on:
                theirs.advance()
            chances.append(theirs.score)
    return Comparison(_mean(costs, exact), _mean(chances, exact) if to_the_end else None, exact)


class _Line:
    """One move, and the reference's play after it, on one layout at a time."""

    def __init__(self, board: Board, reference: Solver) -> None:
        self.batch, self._playout = Batch(board, 1), Playout(board, reference)
        self._referee = self._playout.referee
        self._planner = planner_for(self._referee.count, reference)
        self.batch.opened[0] = board.cells  # more than a first click opens, so `take_over` reads the view
        self.goes_on = False

    def prepare(self, view: View, cells: Sequence[Cell], move_luck: list[float], luck_weight: float) -> None:
        """Set the view and the move. `move_luck` is the luck of surviving the move, then that of dying."""
        self._cells, self._move_luck, self._luck_weight = cells, move_luck, luck_weight
        self.batch.views[0] = view
        for cell in cells:
            self.batch.views[0][cell] = 0  # any number marks it as open: the referee looks up the true one

    def begin(self, layout: Layout, words: NDArray[np.int64]) -> None:
        hit = not self._cells or any(map(layout.item, self._cells))
        self._referee.won[0], self._referee.guess_luck[0] = False, self._move_luck[hit]
        self.batch.layouts[0] = words
        self.goes_on = not hit and take_over(self._playout, self.batch, *self._cells[0])

    def advance(self) -> None:
        cell = plan(self._planner) if self._planner else safest_cell(self._referee.count)
        self.goes_on = take_guess(self._playout, cell)

    @property
    def opened(self) -> int:
        return self._referee.opened

    @property
    def clues(self) -> bytes:
        return (self._referee.count.position.words & CLUE).tobytes()

    @property
    def score(self) -> float:
        """Return 1 if the game is won and otherwise 0, less the game's luck so far."""
        if self._referee.unsound:
            _lines.cache_clear()
            raise UnsoundError("the reference made a false proof in a rollout")
        return float(self._referee.won.item(0) - self._luck_weight * self._referee.guess_luck.item(0))


@lru_cache(maxsize=8)
def _lines(board: Board, name: str, version: str, thread: int) -> tuple[_Line, _Line]:
    reference = Solver(name, version=version)
    return _Line(board, reference), _Line(board, reference)


def _play_until_alike(one: _Line, other: _Line) -> None:
    """Play two games on until both show the same view, or both are over."""
    while one.goes_on and other.goes_on:
        lead = one.opened - other.opened
        if lead == 0 and one.clues == other.clues:
            return
        (other if lead > 0 else one).advance()
    for line in (one, other):
        while line.goes_on:
            line.advance()


def _uniform_layouts(drawing: Drawing) -> Iterator[Layout]:
    """Draw layouts without end. Each is overwritten by the next."""
    begin_drawing(drawing)
    layout = drawing.count.position.grid(drawing.mined).view(np.bool_)
    while True:
        draw_layout(drawing)
        yield layout


def _every_layout(drawing: Drawing, fitting: int) -> Iterator[Layout]:
    """Yield each of the `fitting` layouts once, by drawing at random until all have come up.

    That takes about `log(fitting)` draws per layout, which costs far less than playing it.
    """
    layouts, seen = _uniform_layouts(drawing), set[bytes]()
    while len(seen) < fitting:
        layout = next(layouts)
        if (key := layout.tobytes()) not in seen:
            seen.add(key)
            yield layout


def _drawn_layouts(drawing: Drawing, situation: Situation, count: int) -> Iterator[Layout]:
    layouts = _uniform_layouts(drawing)
    if situation.relocated_from:
        layouts = _as_relocated(layouts, situation, np.random.default_rng(drawing.seed % 2**63))
    return (layout for _, layout in zip(range(count), layouts, strict=False))


def _as_relocated(
    layouts: Iterator[Layout], situation: Situation, rng: np.random.Generator
) -> Iterator[Layout]:
    """Filter uniform layouts so that each comes up as often as the `relocate` rule would deal it.

    A layout arises from one deal directly, and from one more for each mine in the unbroken run at the start
    of the board (skipping the first click), since that mine may have been moved from under the click.
    """
    view, mines, click = situation
    hidden = view == HIDDEN
    hidden[click] = True
    start = np.argwhere(np.logical_and.accumulate(hidden.ravel()).reshape(view.shape))
    start = start[(start != click).any(axis=1)][:mines]
    cells = start[:, 0], start[:, 1]
    for layout in layouts:
        run = rng.integers(len(start) + 1)
        if layout[cells][:run].all():
            yield layout


def _mean(values: list[float], exact: bool) -> Mean:
    """Return the mean and its standard error, summed in plain Python so that every processor agrees."""
    mean = fsum(values) / len(values)
    if exact:
        return Mean(mean, 0.0)
    return Mean(
        mean,
        sqrt(fsum((value - mean) * (value - mean) for value in values) / (len(values) - 1) / len(values)),
    )
