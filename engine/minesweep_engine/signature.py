"""A hash of what each part of the engine does on a small fixed workload.

A node must reproduce it before its results count, and a test pins it. To add a part, write its workload
under `@_part`. A solver whose signature changes needs a new version in `solvers.registry`.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from minesweep_engine.census import fifty_fifty
from minesweep_engine.census.first_click import count_openings, tally_openings
from minesweep_engine.census.openings.sweep import carry, sweep
from minesweep_engine.census.optimal.play import optimal_wins
from minesweep_engine.census.optimal.search import solve
from minesweep_engine.census.placements import count_fitting, visit_placements
from minesweep_engine.game.dealing import layout, layouts
from minesweep_engine.game.minefield import three_bv
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal, Logic
from minesweep_engine.inference.assessment import assess, deduce
from minesweep_engine.inference.drawing import draw_layout
from minesweep_engine.inference.survey import survey_view
from minesweep_engine.play.assist import Assistant, assist_all
from minesweep_engine.play.batch import Batch, click
from minesweep_engine.play.chances import measure_clicks
from minesweep_engine.play.choice import choose
from minesweep_engine.play.games import play_games, trace_game
from minesweep_engine.play.histories import histories
from minesweep_engine.play.history import retrace_clicks
from minesweep_engine.play.luck import count_fifty_fifties, fifty_fifties, guess_luck, total_luck
from minesweep_engine.play.naive_games import play_naive
from minesweep_engine.play.no_guess import find_boards, search_trials
from minesweep_engine.play.paired_games import play_layouts
from minesweep_engine.play.planned_games import play_planned
from minesweep_engine.play.playout import take_over
from minesweep_engine.play.referee import needs_guess
from minesweep_engine.play.rollouts import Situation, compare_moves
from minesweep_engine.play.safest_games import play_safest
from minesweep_engine.play.second_chances import SecondChances, follow_clicks
from minesweep_engine.runtime.jit import is_cached
from minesweep_engine.solvers.appraisal import appraise
from minesweep_engine.solvers.book import read_book
from minesweep_engine.solvers.planner import plan
from minesweep_engine.solvers.registry import Solver, takes_logic
from minesweep_engine.solvers.safest import safest_cell
from minesweep_engine.solvers.value import fitted_layers

Workload = Callable[[], Iterator[ArrayLike]]  # it yields whole numbers

EXPECTED: dict[str, str] = {}
ENTRIES: dict[str, tuple[Callable[..., object], ...]] = {}  # one for each module that takes long to compile
_WORKLOADS: dict[str, Workload] = {}
_EXPERT = Deal(Board(16, 30, 99), Convention.OPENING, (3, 3))
_DEALS = [
    _EXPERT,
    Deal(Board(9, 9, 10), Convention.RELOCATE, (4, 4)),
    Deal(Board(5, 70, 60), Convention.SAFE, (0, 0), seed=1),
    Deal(Board(4, 4, 3), Convention.UNPROTECTED, (0, 1), seed=None),
]


def signature(part: str) -> str:
    """Run a part's workload, compiling it if need be, and return the hash of its results."""
    results = (np.asarray(result, "<i8").tobytes() for result in _WORKLOADS[part]())
    return hashlib.sha256(b"".join(results)).hexdigest()[:16]


def is_compiled(part: str) -> bool:
    return all(map(is_cached, ENTRIES[part]))


def _part(name: str, expected: str, *entries: Callable[..., object]) -> Callable[[Workload], None]:
    EXPECTED[name], ENTRIES[name] = expected, entries
    return lambda workload: _WORKLOADS.update({name: workload})


@_part("first_click", "6a8efa9f641b81e4", tally_openings)
def _first_click() -> Iterator[ArrayLike]:
    for deal in _DEALS:
        yield from count_openings(deal, 0, 500)


@_part("fifty_fifty", "26ed1fcb8c1913dc", visit_placements)
def _fifty_fifty() -> Iterator[ArrayLike]:
    yield fifty_fifty.count_placements(12, 5, 100, 2500)


@_part("pattern", "a24c4948198b0fe8", visit_placements)
def _pattern() -> Iterator[ArrayLike]:
    clues = [((cell, cell + 1, cell + 2), 1) for cell in range(17)]
    yield count_fitting(clues, watched=20, cells=22, mines=8, start=100, stop=300_000)[1]


@_part("openings", "5efbd0a1929a71a8", carry)
def _openings() -> Iterator[ArrayLike]:
    yield sweep(Board(5, 14, 22), (1, 4), point=200)


@_part("optimal", "b13e1cf5172bc86e", solve)
def _optimal() -> Iterator[ArrayLike]:
    for convention in Convention:
        yield optimal_wins(Deal(Board(3, 5, 4), convention, (0, 1), None), 0, budget=10**6) or 0


@_part("positions", "fbbfc7f6441db1b9", survey_view)
def _positions() -> Iterator[ArrayLike]:
    for trial in range(10):
        game = Playfield(layout(_EXPERT, trial))
        game.open(_EXPERT.click)
        yield np.nan_to_num(assess(game.view, _EXPERT.board.mines).probability * 1e9).round()
        for logic in Logic:
            yield from deduce(game.view, _EXPERT.board.mines, logic)


@_part("advice", "960f93761d0667da", survey_view, plan)
def _advice() -> Iterator[ArrayLike]:
    deal = Deal(Board(5, 6, 7), Convention.SAFE, (0, 0))
    for mines in layouts(deal, 0, 4):
        game = Playfield(mines)
        game.open(deal.click)
        cell = choose(game.view, deal.board.mines, Solver("best", version="2")).cell
        yield [*cell, round(1e6 * (appraise(game.view, deal.board.mines, [cell])[cell].win_chance or 0))]


@_part("chances", "7f45f1740191df5f", survey_view, plan, play_layouts)
def _chances() -> Iterator[ArrayLike]:
    for deal in (_EXPERT, Deal(Board(5, 40, 35), Convention.SAFE, (0, 0))):
        game = Playfield(layout(deal, 0))
        game.open(deal.click)
        clicks = {(deal.board.rows - 1, col): 0.4 for col in (20, 29)}
        yield np.round(1e9 * np.array(list(measure_clicks(game.view, deal.board.mines, clicks, 20).values())))


def _first_views(deal: Deal) -> Iterator[Batch]:
    for mines in layouts(deal, 0, 10):
        batch = Batch(deal.board, 1)
        batch.layouts[0] = batch.field.pack(mines)
        click(batch, 0, deal.click[0] * deal.board.cols + deal.click[1])
        yield batch


@_part("batch", "fe04a2941998b433", click)
def _batch() -> Iterator[ArrayLike]:
    for deal in _DEALS:
        for batch in _first_views(deal):
            yield batch.views
            yield three_bv(batch.field)


@_part("assist", "e8c0f3191485b262", assist_all)
def _assist() -> Iterator[ArrayLike]:
    for deal in _DEALS:
        assistant = Assistant(deal.board, Logic.EXACT)
        for batch in _first_views(deal):
            assistant.open_proven(batch)
            yield batch.views


@_part("luck", "fe4b99e2f9c77c9d", count_fifty_fifties)
def _luck() -> Iterator[ArrayLike]:
    of_guesses = np.array([guess_luck(n / 26, n % 3 == 0, 2 * n * n, n * n // 2 + 1) for n in range(1, 26)])
    for deal in _DEALS:
        luck = total_luck(deal, 0, of_guesses, np.arange(25, dtype=np.int32) % 3, fifty_fifties(deal, 0, 25))
        yield np.round([of_guesses * 1e12, luck * 1e12])


@_part("rollouts", "235c61d5f7b8a832", take_over, draw_layout, safest_cell)
def _rollouts() -> Iterator[ArrayLike]:
    for batch in _first_views(_EXPERT):
        situation = Situation(batch.views[0], _EXPERT.board.mines)
        cost, *_ = compare_moves(situation, [(15, 29)], (15, 0), Solver("safest"), rollouts=4, seed=1)
        yield round(1e9 * cost.value)


@_part("second_chances", "f5cf0cd3da48ca60", follow_clicks)
def _second_chances() -> Iterator[ArrayLike]:
    workspace = SecondChances(_EXPERT.board, _EXPERT.click, seed=1)
    for mines in layouts(_EXPERT, 0, 10):
        chances = workspace.of_game(mines, np.flatnonzero(~mines)[::-7].tolist())
        yield from (chances.numbers, np.round(1e9 * chances.risks), np.round(1e4 * chances.prospects))


@_part("history", "60ef334cdf23c26f", retrace_clicks)
def _history() -> Iterator[ArrayLike]:
    for deal in _DEALS:
        for _, history in histories(deal, Solver("safest"), 0, 10):
            yield history.levels[: history.moves]
            yield history.view_before(history.moves // 2)


@_part("no_guess", "c5d20d7d536e2cfb", search_trials)
def _no_guess() -> Iterator[ArrayLike]:
    for logic, repairs in product(Logic, (False, True)):
        deal = Deal(Board(9, 9, 25 if repairs else 12), Convention.OPENING, (4, 4))
        yield from find_boards(deal, logic, repairs, 0, 10, most_steps=10**9)


def _games(name: str, version: str, **params: str | int) -> Iterator[ArrayLike]:
    for logic in Logic if takes_logic(name) else [Logic.EXACT]:
        solver = Solver(name, logic, params, version)
        for deal in _DEALS:
            games = play_games(deal, solver, 0, 25)
            yield from (games.won, games.guesses, games.first_opened, games.three_bv, games.inexact)
            yield [move.cell for move in trace_game(deal, solver, 0)]
    if guessing := solver.design.guessing:  # a slight change in its files would not show in so few games
        yield from (layer.view(np.int64) for layer in fitted_layers(guessing.weights))
        yield from (read_book(guessing.book).keys, read_book(guessing.book).moves)


@_part("naive@1", "27e8aaa7a38ea0d1", play_naive)
def _naive() -> Iterator[ArrayLike]:
    for guess in ("random", "local"):
        yield from _games("naive", "1", guess=guess)


_part("safest@1", "42af784bdb7ff30d", play_safest)(partial(_games, "safest", "1"))
_part("fast@1", "789e3ceea149b39a", play_planned)(partial(_games, "fast", "1"))
_part("best@1", "bbd914daf3314bf7", play_planned)(partial(_games, "best", "1"))
_part("fast@2", "71b38630eeb6c492", play_planned)(partial(_games, "fast", "2"))
_part("best@2", "b52d350d6ad31148", play_planned)(partial(_games, "best", "2"))
_part("best@3", "a0ec4a0b1676fa81", play_planned)(partial(_games, "best", "3"))


@_part("deep@1", "108ce886f91fd57f", play_layouts, plan, needs_guess)
def _deep() -> Iterator[ArrayLike]:
    yield from _games("deep", "1", rollouts=0)
    yield from _WORKLOADS["chances"]()
    crowded = Deal(Board(7, 7, 12), Convention.SAFE, (0, 0))  # rollouts are short here, and change many moves
    games = play_games(crowded, Solver("deep", version="1"), 0, 6)
    yield from (games.guesses, games.opened)
