"""Games that teach the value network.

At each guess the leading candidates are all tried on the game's own layout, up to the next guess. Their
luck is then largely shared, so the differences between them, which are all that a choice depends on,
come out far less noisy than the results of whole games.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from minesweep_engine.game.dealing import dealer_for
from minesweep_engine.game.rules import NODE_BUDGET, Deal
from minesweep_engine.inference.count import Count, layouts
from minesweep_engine.inference.deduction import Level
from minesweep_engine.inference.position import Position, owed, suppose, unknown_around
from minesweep_engine.play.referee import MINED, Referee, guess, needs_guess, start_game
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.stream import random_word
from minesweep_engine.runtime.struct import Floats
from minesweep_engine.solvers.features import FEATURES
from minesweep_engine.solvers.lookahead import count_supposed, judge_supposed, score
from minesweep_engine.solvers.planner import Planner, Step, plan
from minesweep_engine.solvers.registry import Solver
from minesweep_engine.solvers.value import Network

RIVALS = 4
SCALE = 1024  # features are stored as whole multiples of 1 / SCALE
_TRACE = 0.7  # how much of a later surprise is passed back over each guess
_MEMORY = 1 << 18
_TEACHER = Solver(
    "fast", params={"candidates": 7, "effort": 0, "endgame_layouts": 600, "sealed_layouts": 600}
)


class Lessons(NamedTuple):
    # Per position that a rival may lead to, rival by rival
    outcomes: NDArray[np.int16]
    chances: NDArray[np.float32]
    # Per guess and rival
    outcome_counts: NDArray[np.int8]
    estimates: NDArray[np.float32]  # of the chance of winning with that rival
    # Per position that a guess did lead to
    visited: NDArray[np.int16]
    returns: NDArray[np.float32]


def play_lessons(deal: Deal, layers: list[Floats], guesses: int) -> Lessons:
    """Play until about so many guesses have been studied."""
    board = deal.board
    count = Count(Position(board.rows, board.cols, board.mines), NODE_BUDGET)
    referee = Referee(dealer_for(deal, 0, 1), count, Level.EXACT, 1)
    room = 4 * (guesses + board.cells)
    lessons = Lessons(
        np.zeros((3 * RIVALS * room, FEATURES), np.int16),
        np.zeros(3 * RIVALS * room, np.float32),
        np.zeros((room, RIVALS), np.int8),
        np.zeros((room, RIVALS), np.float32),
        np.zeros((room, FEATURES), np.int16),
        np.zeros(room, np.float32),
    )
    sizes = _play(referee, Planner(count, Network(layers), _TEACHER.params), lessons, guesses)
    return Lessons(*(column[: sizes[place // 2]].copy() for place, column in enumerate(lessons)))


@numba.njit
def _replay(referee: Referee, trial: int, path: list[int]) -> bool:
    referee.dealer.trial, referee.game, referee.guesses[0], referee.won[0] = trial, -1, 0, 0
    start_game(referee)
    for cell in path:
        needs_guess(referee)
        guess(referee, cell, 0.5)
    return needs_guess(referee)


@numba.njit
def _worth(planner: Planner, cell: int) -> float:
    """The chance of winning with the guess that was just planned."""
    if planner.step == Step.ENDGAME:
        return planner.win_chance
    lookahead = planner.lookahead
    for place in range(lookahead.lists.top * (planner.step == Step.LOOKAHEAD and lookahead.lists.top > 1)):
        if lookahead.lists.cells[place] == cell:
            return lookahead.scores[place]
    return score(lookahead, planner.count, cell, 0.0) if planner.count.exact else 0.0


@numba.njit
def _worth_after(referee: Referee, planner: Planner, trial: int, path: list[int], memory: Floats) -> float:
    if not _replay(referee, trial, path):
        return float(referee.won[0])
    key = 0
    for place in range(referee.opened):
        cell = referee.count.position.safe[place]
        key ^= random_word(cell, referee.numbers[cell])
    slot = key % _MEMORY
    if memory[slot, 0] != key >> 11:
        memory[slot, 0], memory[slot, 1] = key >> 11, _worth(planner, plan(planner))
    return memory[slot, 1]


@numba.njit
def _foresee(planner: Planner, cell: int, number: int) -> tuple[float, float]:
    """The chance that a cell shows a number, and the value of the position then."""
    suppose(planner.count.position, cell, number, 1)
    chance = count_supposed(planner.lookahead, layouts(planner.count))
    value = judge_supposed(planner.lookahead) if chance else 0.0
    suppose(planner.count.position, cell, number, -1)
    return chance, value


@numba.njit
def _copy_features(planner: Planner, row: NDArray[np.int16]) -> None:
    for feature in range(FEATURES):
        row[feature] = round(min(planner.lookahead.network.features[feature], 30.0) * SCALE)


@numba.njit
def _rivals(referee: Referee, planner: Planner, trial: int) -> list[int]:
    """The leading candidates for the guess just planned, if it is one to study."""
    listed, scores = planner.lookahead.lists.top, planner.lookahead.scores
    recurring = referee.opened <= 4 and trial % 5 != 0  # the first few positions come up in game after game
    if planner.step != Step.LOOKAHEAD or listed < 2 or recurring:
        listed = 0
    order = np.argsort(np.array([-scores[place] for place in range(listed)]))
    return [planner.lookahead.lists.cells[place] for place in order[:RIVALS]]


@numba.njit
def _record_rivals(
    referee: Referee, planner: Planner, rivals: list[int], lessons: Lessons, lesson: int, row: int
) -> int:
    """Store each rival's outcomes from `row` on, and its score less the value of its real outcome."""
    for rank, cell in enumerate(rivals):
        word = planner.count.position.words[cell]
        for number in range(-owed(word), popcount(unknown_around(word)) - owed(word) + 1):
            chance, value = _foresee(planner, cell, number)
            lessons.estimates[lesson, rank] += (chance - (number == referee.numbers[cell])) * value
            if chance > 0:
                _copy_features(planner, lessons.outcomes[row])
                lessons.chances[row] = chance
                lessons.outcome_counts[lesson, rank] += 1
                row += 1
    return row


@numba.njit
def _play(referee: Referee, planner: Planner, lessons: Lessons, guesses: int) -> tuple[int, int, int]:
    """Returns how many outcomes, guesses and visited positions were stored."""
    memory = np.zeros((_MEMORY, 2))
    row = studied = visited = trial = 0
    while studied < guesses and visited < 3 * guesses:
        path, scores, values = [0][:0], [0.0][:0], [0.0][:0]  # empty lists, of types that Numba can see
        while True:
            # 1. Plan the next guess, unless the result is known.
            if not _replay(referee, trial, path):
                result = float(referee.won[0])
                break
            cell = plan(planner)
            result = _worth(planner, cell)
            if planner.step == Step.ENDGAME or planner.step == Step.ESTIMATE:
                break
            # 2. Now and then explore the runner-up, and note where the guess leads.
            rivals = _rivals(referee, planner, trial)
            if rivals and random_word(trial, len(path)) % 8 == 0:
                cell = rivals[1]
            survives = referee.numbers[cell] < MINED
            if survives:
                scores.append(result)
                values.append(_foresee(planner, cell, referee.numbers[cell])[1])
                _copy_features(planner, lessons.visited[visited + len(path)])
            # 3. Try every rival on this layout.
            row = _record_rivals(referee, planner, rivals, lessons, studied, row)
            for rank, rival in enumerate(rivals):
                if referee.numbers[rival] < MINED:
                    path.append(rival)
                    lessons.estimates[studied, rank] += _worth_after(referee, planner, trial, path, memory)
                    path.pop()
            studied += len(rivals) > 0
            if not survives:
                break
            path.append(cell)
        # 4. Pass the result back. A guess's score already allows for its risk, so a loss is no surprise.
        for move in range(len(path) - 1, -1, -1):
            lessons.returns[visited + move] = result
            result = scores[move] + _TRACE * (result - values[move])
        visited += len(path)
        trial += 1
    return row, studied, visited
