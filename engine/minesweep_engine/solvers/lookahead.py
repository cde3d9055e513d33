"""Choosing a guess by what may follow it.

A few promising cells are shortlisted. For each number that one could show, the position is counted
exactly as if it did. That gives the number's chance, and the value function gives the chance of winning
from there. A cell's score is the sum of their products: its estimated chance of winning the game.

Close rivals are then scored again with more *effort*, which is shared among the numbers by their
chances. Where enough is left, the value function gives way to the best score of the next click.
"""

import numpy as np

from minesweep_engine.inference.count import Count, begin_count, finish_count, include_all, layouts, risk_at
from minesweep_engine.inference.position import owed, suppose, unknown_around
from minesweep_engine.runtime import wide
from minesweep_engine.runtime.bits import popcount
from minesweep_engine.runtime.jit import inline, kernel
from minesweep_engine.runtime.struct import Floats, Struct
from minesweep_engine.solvers.features import describe
from minesweep_engine.solvers.safest import TIE
from minesweep_engine.solvers.shortlist import Shortlists, push_guesses, push_safe_cell
from minesweep_engine.solvers.terrain import Terrain, frame, survey_terrain
from minesweep_engine.solvers.value import Network, win_chance

# These spend the search where it can change the choice. They were set by judgement, for their cost.
_RIVAL = 0.98  # of the leader's score
_FEW_SAFE_CELLS = 3  # with more in hand, opening one says little about the game
_NEXT_GUESSES, _EFFORT_FOR_A_GUESS = 3, 2
_NEGLIGIBLE = 0.002  # the chance of the last numbers, which are not counted
_DECAY, _DEEPEST = 0.8, 50  # so that the greatest effort runs out even if every number is certain


class Lookahead(Struct):
    supposed: Count
    terrain: Terrain
    network: Network
    lists: Shortlists
    scores: Floats  # of the first shortlist

    def __init__(self, count: Count, network: Network, candidates: int) -> None:
        super().__init__()
        self.supposed, self.network = Count(count.position, count.sweep.budget), network
        self.terrain = Terrain(count.position.size)
        self.lists = Shortlists(candidates + _NEXT_GUESSES * _DEEPEST)
        self.scores = np.zeros(candidates)


@kernel
def count_supposed(lookahead: Lookahead, before: wide.Wide) -> float:
    """Count and survey the position with its supposed clues. Returns its share of the layouts before."""
    supposed = lookahead.supposed
    begin_count(supposed)
    include_all(supposed)
    if not (finish_count(supposed) and supposed.exact):
        return 0.0
    survey_terrain(lookahead.terrain, supposed)
    return wide.to_float(wide.over(layouts(supposed), before), 0.0)


@kernel
def judge_supposed(lookahead: Lookahead) -> float:
    describe(lookahead.network.features, lookahead.terrain, lookahead.supposed)
    return win_chance(lookahead.network)


@inline
def _push_next_clicks(lookahead: Lookahead, effort: float) -> None:
    lists, terrain, position = lookahead.lists, lookahead.terrain, lookahead.supposed.position
    first = lists.top
    live = push_safe_cell(lists, terrain, position)
    if live > _FEW_SAFE_CELLS:
        lists.top = first
    elif not live and effort >= _EFFORT_FOR_A_GUESS:
        push_guesses(lists, terrain, position, _NEXT_GUESSES)


@kernel
def _score(lookahead: Lookahead, cell: int, safety: float, before: wide.Wide, effort: float) -> float:
    position, lists = lookahead.supposed.position, lookahead.lists
    word, first = position.words[cell], lists.top
    unseen, total, value = safety, 0.0, 0.0
    for number in range(-owed(word), popcount(unknown_around(word)) - owed(word) + 1):
        suppose(position, cell, number, 1)
        chance = count_supposed(lookahead, before)
        if chance:
            if effort * chance >= 1:
                _push_next_clicks(lookahead, effort * chance)
            last, now = lists.top, layouts(lookahead.supposed)
            value = judge_supposed(lookahead) if last == first else 0.0
            for place in range(first, last):
                share = effort * chance * _DECAY / (last - first)
                value = max(value, _score(lookahead, lists.cells[place], lists.safety[place], now, share))
            lists.top = first
        suppose(position, cell, number, -1)
        total += chance * value
        unseen -= chance
        if unseen < _NEGLIGIBLE:
            return total + unseen * value
    return total


@kernel
def score(lookahead: Lookahead, count: Count, cell: int, effort: float) -> float:
    frame(lookahead.terrain, count.position)
    return _score(lookahead, cell, 1 - risk_at(count, cell), layouts(count), effort)


@kernel
def _leader(lookahead: Lookahead) -> int:
    best = 0
    for place in range(lookahead.lists.top):
        if lookahead.scores[place] > lookahead.scores[best] * TIE:
            best = place
    return best


@kernel
def best_by_lookahead(lookahead: Lookahead, count: Count, candidates: int, effort: int) -> int:
    lists, scores = lookahead.lists, lookahead.scores
    frame(lookahead.terrain, count.position)
    survey_terrain(lookahead.terrain, count)
    lists.top = 0
    push_guesses(lists, lookahead.terrain, count.position, candidates)
    if lists.top == 1:
        return int(lists.cells[0])
    for place in range(lists.top):
        scores[place] = score(lookahead, count, lists.cells[place], 0.0)
    close, rivals = scores[_leader(lookahead)] * _RIVAL, 0
    for place in range(lists.top):
        rivals += scores[place] >= close
    if effort and rivals > 1:
        for place in range(lists.top):
            is_rival = scores[place] >= close
            scores[place] = score(lookahead, count, lists.cells[place], effort / rivals) if is_rival else 0.0
    return int(lists.cells[_leader(lookahead)])


@kernel
def better_of(lookahead: Lookahead, count: Count, one: int, other: int) -> int:
    return other if score(lookahead, count, other, 0.0) > score(lookahead, count, one, 0.0) * TIE else one
