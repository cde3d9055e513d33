"""The walk of a game with chords and flags, against listing every layout."""

from itertools import combinations

import numpy as np
import pytest

import minesweep
from minesweep.analysis.pricing import critiques_in, price, reference_named
from minesweep.analysis.review import guess_row, priced_guesses
from minesweep_engine.game.record import Action, Record
from minesweep_engine.play.walk import ImpossibleActionError, walk


def layout_of(*rows):
    return np.array([[cell == "*" for cell in row] for row in rows])


def fitting_layouts(view, mines):
    rows, cols = view.shape
    for cells in combinations(np.flatnonzero(view < 0), mines):
        layout = np.isin(np.arange(view.size), cells).reshape(view.shape)
        around = sum(np.pad(layout, 1)[r : r + rows, c : c + cols].astype(int) for r, c in np.ndindex(3, 3))
        if (around == view)[view >= 0].all():
            yield layout


def wins_after(layout, view, cells):
    opened = [*map(tuple, np.argwhere(view >= 0)), *cells]
    if any(layout[cell] for cell in opened):
        return False
    game = minesweep.Game(layout, opened[0])
    for cell in opened:
        if game.view[cell] < 0:
            game.open(*cell)
    game.play("safest")
    return game.won


def chorded_games(count):
    """Yield small games in which two or three random cells are opened at once after the first click."""
    rng = np.random.default_rng(0)
    for trial in range(count):
        game = minesweep.deal("4x3/3", trial=trial)
        if not game.won:
            cells = [
                tuple(at) for at in rng.permutation(np.argwhere(game.view < 0))[: 2 + trial % 2].tolist()
            ]
            yield Record(game.layout, [Action([(0, 0)]), Action(cells)])


def test_a_fatal_chord_is_one_forced_guess_judged_by_the_view_before_it():
    layout = np.zeros((16, 30), bool)
    layout[1, 0] = True
    layout.ravel()[-98:] = True
    actions = [
        Action([(0, 0)], seconds=0),
        Action([(1, 1)], True, 1.0),
        Action([(0, 1), (1, 0)], seconds=2.5),
    ]
    first, flag, chord = walk(Record(layout, actions))
    assert (first.guess, flag.guess) == (None, None)
    guess = chord.guess
    assert (guess.move, guess.needed, guess.hit, guess.seconds) == (1, True, True, 2.5)
    assert guess.risk == pytest.approx(2 / 3)
    assert ((guess.view >= 0).sum(), chord.after[0, 1]) == (1, 1)


def test_a_chords_risk_and_cost_are_those_of_all_the_layouts_that_fit():
    risks = set()
    for record in chorded_games(16):
        for critique, priced in priced_guesses(record, "safest", 1000):
            row, view, cells = guess_row(critique, priced), critique.guess.view, record.actions[1].cells
            fitting = list(fitting_layouts(view, 3))
            assert row["risk"] == pytest.approx(np.mean([any(at[cell] for cell in cells) for at in fitting]))
            assert row["win_chance"] == pytest.approx(
                np.mean([wins_after(at, view, cells) for at in fitting])
            )
            risks.add(round(row["risk"], 6))
    assert len(risks) > 5


def test_drawn_layouts_price_a_chord_without_bias():
    misses, reference = [], reference_named("safest")
    for number, record in enumerate(chorded_games(60)):
        for critique in critiques_in(record, reference):
            exact, drawn = (price(record, critique, reference, each, f"{number}") for each in (1000, 24))
            misses += [] if drawn.exact else [exact.cost - drawn.cost]
    assert len(misses) > 15
    assert abs(np.mean(misses)) < 3.5 * np.std(misses) / np.sqrt(len(misses))


def test_a_chord_on_proven_cells_is_no_guess_and_a_flag_proves_nothing():
    layout = layout_of(".*..", "....", "....", "*...")
    actions = [Action([(2, 3)]), Action([(0, 1)], flag=True), Action([(0, 0), (1, 0)])]
    assert [turn.guess for turn in walk(Record(layout, actions))] == [None] * 3
    actions = [Action([(0, 0)]), Action([(0, 1)], flag=True), Action([(1, 0)])]
    assert [bool(turn.guess) for turn in walk(Record(layout, actions))] == [False, False, True]


@pytest.mark.parametrize(
    ("cells", "message"),
    [([(0, 0)], "open already"), ([(0, -1)], "off the board"), ([(0, 1), (0, 2)], "after the end")],
)
def test_an_impossible_action_is_refused(cells, message):
    with pytest.raises(ImpossibleActionError, match=message):
        list(walk(Record(layout_of(".*.."), [Action([cell]) for cell in [(0, 0), *cells]])))
