"""Choosing a guess by what may follow it.

A few promising cells are shortlisted. For each number that one could show, the position is counted
exactly as if it did. That gives the number's chance, and the value function gives the chance of winning
from there. A cell's score is the sum of their products: its estimated chance of winning the game.

Close rivals are then scored again with more *effort*, which is shared among the numbers by their
chances. Where enough is left, the value function gives way to the best score of the next click.

A click may be dropped as soon as its remaining numbers are unlikely to lift it to the leader.
"""

import numpy as np

from minesweep_engine.inference.count import Count, count_afresh, finish_count, layouts, raise_clue, risk_at
from minesweep_engine.inference.position import owed, suppose, unknown_around
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Floats, Struct
from minesweep_engine.solvers.registry import Tuning
from minesweep_engine.solvers.safest import TIE
from minesweep_engine.solvers.shortlist import Shortlists, push_by_network, push_guesses, push_safe_cell
from minesweep_engine.solvers.terrain import Terrain, frame, survey_terrain
from minesweep_engine.solvers.value import Network, win_chance

_FEW_SAFE_CELLS = 3  # with more in hand, opening one says little about the game
_DECAY, _DEEPEST = 0.8, 50  # so that the greatest effort runs out even if every number is certain

Goal = tuple[float, float]  # the score to reach, and the leader's chance of winning if it survives
_NO_GOAL = 0.0, 0.0


class Lookahead(Struct):
    supposed: Count
    terrain: Terrain
    network: Network
    lists: Shortlists
    scores: Floats  # of the first shortlist
    # The fields of `Tuning`, which explains them
    contender: float
    rival: float
    laggard: float
    next_guesses: int
    effort_for_a_guess: float
    negligible: float
    sorts_clues: bool

    def __init__(self, count: Count, network: Network, candidates: int, tuning: Tuning) -> None:
        super().__init__()
        for name, value in tuning._asdict().items():
            setattr(self, name, value)
        self.supposed, self.network = Count(count.position, count.sweep.budget), network
        self.terrain = Terrain(count.position.size)
        self.lists = Shortlists(candidates + self.next_guesses * _DEEPEST, count.position.size)
        self.scores = np.zeros(candidates)


@kernel
def count_supposed(lookahead: Lookahead, before: wide.Wide, raised: int) -> float:
    """Count the layouts of the position with its hypothetical clues, and survey its terrain.

    Return that count as a share of `before`, or 0 if it is not exact. If the previous count differed only in
    that one clue was 1 lower, pass that clue as `raised` to reuse the work. Otherwise pass 0.
    """
    supposed = lookahead.supposed
    reused = raised != 0 and supposed.exact and raise_clue(supposed, raised)
    if not (finish_count(supposed) and supposed.exact if reused else count_afresh(supposed)):
        return 0.0
    survey_terrain(lookahead.terrain, supposed)
    return wide.to_float(wide.over(layouts(supposed), before), 0.0)


@inline
def judge_supposed(lookahead: Lookahead) -> float:
    return win_chance(lookahead.network, lookahead.terrain, lookahead.supposed)


@kernel
def _push_guesses(lookahead: Lookahead, count: Count, most: int) -> None:
    lists, first = lookahead.lists, lookahead.lists.top
    if not lookahead.network.reads_portraits:
        push_guesses(lists, lookahead.terrain, count.position, most)
        return
    push_by_network(lists, lookahead.network, lookahead.terrain, count, most)
    while lists.top > first and lists.promise[lists.top - 1] < lists.promise[first] * lookahead.contender:
        lists.top -= 1


@inline
def _push_next_clicks(lookahead: Lookahead, effort: float) -> None:
    lists, terrain, position = lookahead.lists, lookahead.terrain, lookahead.supposed.position
    first = lists.top
    live = push_safe_cell(lists, terrain, position)
    if live > _FEW_SAFE_CELLS:
        lists.top = first
    elif not live and effort >= lookahead.effort_for_a_guess:
        _push_guesses(lookahead, lookahead.supposed, lookahead.next_guesses)


@kernel
def _score(
    lookahead: Lookahead, cell: int, safety: float, before: wide.Wide, effort: float, goal: Goal
) -> float:
    """Estimate a click's chance of winning. Stop early, with an optimistic score, if it lags the goal."""
    position, lists = lookahead.supposed.position, lookahead.lists
    word, first = position.words[cell], lists.top
    unseen, total, value, raised = safety, 0.0, 0.0, 0
    for number in range(-owed(word), popcount(unknown_around(word)) - owed(word) + 1):
        suppose(position, cell, number, 1)
        chance = count_supposed(lookahead, before, raised)
        raised = cell
        if chance:
            if effort * chance >= 1:
                _push_next_clicks(lookahead, effort * chance)
            last, now = lists.top, layouts(lookahead.supposed)
            value = judge_supposed(lookahead) if last == first else 0.0
            leader = _NO_GOAL
            for place in range(first, last):
                share = effort * chance * _DECAY / (last - first)
                onward = _score(lookahead, lists.cells[place], lists.safety[place], now, share, leader)
                if onward > value:
                    value, leader = onward, (onward, onward / lists.safety[place])
                raised = 0
            lists.top = first
        suppose(position, cell, number, -1)
        total += chance * value
        unseen -= chance
        if unseen < lookahead.negligible:
            return total + unseen * value
        hope = total + unseen * max(value, goal[1])
        if total and hope < goal[0] * lookahead.laggard:
            return hope
    return total


@kernel
def score(lookahead: Lookahead, count: Count, cell: int, effort: float) -> float:
    frame(lookahead.terrain, count.position)
    return _score(lookahead, cell, 1 - risk_at(count, cell), layouts(count), effort, _NO_GOAL)


@kernel
def _leader(lookahead: Lookahead) -> int:
    best = 0
    for place in range(lookahead.lists.top):
        if lookahead.scores[place] > lookahead.scores[best] * TIE:
            best = place
    return best


@kernel
def _score_list(lookahead: Lookahead, count: Count, least: float, effort: float, within: float) -> None:
    """Score the candidates whose last score was at least `least`, and give the others 0.

    A candidate is scored in full only while it may still reach the share `within` of the leader's score.
    """
    lists, scores, best, goal = lookahead.lists, lookahead.scores, 0.0, _NO_GOAL
    for place in range(lists.top):
        cell = lists.cells[place]
        safety, wanted = 1 - risk_at(count, cell), scores[place] >= least
        scores[place] = _score(lookahead, cell, safety, layouts(count), effort, goal) if wanted else 0.0
        if scores[place] > best:
            best, goal = scores[place], (scores[place] * within, scores[place] / safety)


@kernel
def best_by_lookahead(lookahead: Lookahead, count: Count, candidates: int, effort: int) -> int:
    lists, scores = lookahead.lists, lookahead.scores
    frame(lookahead.terrain, count.position)
    survey_terrain(lookahead.terrain, count)
    lists.top = 0
    _push_guesses(lookahead, count, candidates)
    if lists.top == 1:
        return int(lists.cells[0])
    _score_list(lookahead, count, -1.0, 0.0, lookahead.rival if effort else 1.0)
    close, rivals = scores[_leader(lookahead)] * lookahead.rival, 0
    for place in range(lists.top):
        rivals += scores[place] >= close
    if effort and rivals > 1:
        _score_list(lookahead, count, close, effort / rivals, 1.0)
    return int(lists.cells[_leader(lookahead)])


@kernel
def better_of(lookahead: Lookahead, count: Count, one: int, other: int) -> int:
    return other if score(lookahead, count, other, 0.0) > score(lookahead, count, one, 0.0) * TIE else one
