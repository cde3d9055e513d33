"""`guesses_only` and `choose_batch`."""

from functools import partial

import numpy as np
import pytest

from minesweep.base.errors import OutageError
from minesweep.players.own.judge import Judge, assistant_for
from minesweep.players.player import find_player
from minesweep_engine.game.dealing import layout, layouts
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import NODE_BUDGET, Board, Convention, Deal, Logic
from minesweep_engine.inference.assessment import assess
from minesweep_engine.play.guess_batch import GuessBatch
from playing import play

DEAL = Deal(Board(9, 9, 14), Convention.UNPROTECTED, (0, 0))

SOLVERS = """
    import os, random, time
    import numpy as np

    class Guesser:
        guesses_only = True
        def choose(self, position):
            risk = position.probabilities()
            assert np.nanmin(risk) > 0
            return np.argwhere(risk <= np.nanmin(risk) * (1 + 1e-10))[0]

    class One:
        def __init__(self, fault="", guesses_only=False):
            self.fault, self.guesses_only = fault, guesses_only
        def choose(self, position):
            if self.fault and position.view[0, 0] == 1:
                return eval(self.fault)
            risk = position.probabilities() + position.rng.random(position.view.shape) / 20
            return np.unravel_index(np.nanargmin(risk), risk.shape)

    class Many(One):
        def choose_batch(self, positions):
            with open("sizes", "a") as file:
                print(len(positions), file=file)
            return [self.choose(position) for position in positions]

    class Stateful:
        guesses_only, moves = True, 0
        def __init__(self, pause=0):
            self.pause = pause
        def choose(self, position):
            time.sleep(self.pause)
            self.moves += 1
            hidden = np.argwhere(position.view < 0)
            return hidden[(random.randrange(99) + np.random.randint(99) + self.moves) % len(hidden)]

    class Short:
        def choose_batch(self, positions):
            return []
"""


@pytest.fixture(autouse=True)
def solvers(write):
    write("solvers.py", SOLVERS)


def rows(name, batch, games, **params):
    played, errors = play(find_player(name, Logic.EXACT, params, 30, batch), DEAL, 5, 5 + games)
    return played._asdict(), errors


def test_a_guesser_like_safest_gets_the_rows_of_safest(player):
    ours = play(player("safest"), DEAL, 5, 305)[0]
    assert 0 < ours.won.sum() < 300
    theirs, errors = rows("solvers:Guesser", 1, 300)
    assert errors == {}
    for name, column in ours._asdict().items():
        np.testing.assert_allclose(theirs[name], column, err_msg=name)


def test_a_guessers_trace_holds_the_engines_clicks_too(player):
    guesser = player("solvers:Guesser")
    games, _ = play(guesser, DEAL, 0, 30)
    for trial in range(30):
        game, (moves, _) = Playfield(layout(DEAL, trial)), guesser.trace(DEAL, trial)
        for move in moves:
            game.open(move.cell)
        assert (game.won, game.lost) == (games.won[trial], not games.won[trial])
        assert sum(move.guess for move in moves) == games.guesses[trial]


def test_a_program_asks_for_guesses_only_in_its_greeting(write, player):
    write(
        "quitter.sh",
        "echo hello quitter 1 $1\n"
        "while read w r; do case $w in view) echo open 99 0;; end) echo ok;; esac; done",
    )
    quitter = player("exec:sh quitter.sh guesses_only")
    games, errors = play(quitter, DEAL, 0, 100)
    guesses = play(player("safest"), DEAL, 0, 100)[0].guesses
    assert sorted(errors) == np.flatnonzero(guesses).tolist()
    assert games.won.any()
    assert quitter.columns != player("exec:sh quitter.sh").columns


@pytest.mark.parametrize("guesses_only", [False, True])
def test_rows_are_the_same_at_any_batch_size(desk, guesses_only):
    singly = rows("solvers:One", 256, 60, guesses_only=guesses_only)
    for batch in (7, 256):
        np.testing.assert_equal(rows("solvers:Many", batch, 60, guesses_only=guesses_only), singly)
        largest = max(map(int, (desk / "sizes").read_text().split()))
        assert largest == 7 if batch == 7 else largest > 30


@pytest.mark.parametrize("fault", ["(0, 0)", "None", "1 / 0", "os._exit(3)"])
def test_a_fault_in_a_batch_costs_only_its_game(fault):
    singly = rows("solvers:One", 1, 6, fault=fault)
    assert 0 < len(singly[1]) < 6
    assert singly[0]["won"].any()
    np.testing.assert_equal(rows("solvers:Many", 3, 6, fault=fault), singly)


@pytest.mark.parametrize("odd_answer", ["(0, 0)", "(-1, 0)", "1 / 0", "np.argwhere(position.view < 0)[:2]"])
def test_the_referee_takes_over_a_batch_of_guesses_at_an_unusual_answer(odd_answer):
    params = {"fault": odd_answer, "guesses_only": True}
    singly = rows("solvers:One", 1, 30, **params)
    assert singly[0]["won"].any()
    assert bool(singly[1]) == ("argwhere" not in odd_answer)
    np.testing.assert_equal(rows("solvers:Many", 4, 30, **params), singly)


@pytest.mark.parametrize("convention", Convention)
@pytest.mark.parametrize("budget", [NODE_BUDGET, 12])
def test_a_batch_of_guesses_scores_as_the_judge_does(monkeypatch, convention, budget):
    for module in ("assist", "guess_batch"):
        monkeypatch.setattr(f"minesweep_engine.play.{module}.NODE_BUDGET", budget)
    monkeypatch.setattr("minesweep_engine.play.walk.assess", partial(assess, node_budget=budget))
    deal, rng = Deal(Board(7, 9, 14), convention, (3, 4)), np.random.default_rng(0)
    batch, assistant = GuessBatch(deal, 3, 63, 60), assistant_for(deal.board, True)
    judges = [Judge(mines, [deal.click], assistant) for mines in layouts(deal, 3, 63)]
    playing = np.arange(60)
    while len(playing := playing[batch.are_on(playing)]):
        playing = playing[(batch.count(playing) != 0).all(axis=1)]  # the referee takes over the others
        odds = batch.count(playing)
        cells = np.nanargmin(odds + rng.random(odds.shape) / 10, axis=1)
        for game, risks, cell in zip(playing, odds, cells.tolist(), strict=True):
            np.testing.assert_array_equal(risks, judges[game].odds().ravel())
            judges[game].repeat([cell])
        batch.guess(playing, cells)
    for name in (
        "won",
        "guesses",
        "first_opened",
        "three_bv",
        "inexact",
        "guess_luck",
        "opened",
        "last_risk",
    ):
        np.testing.assert_array_equal(getattr(batch, name), [getattr(at, name) for at in judges], name)
    assert (batch.won.any(), batch.inexact.any()) == (True, budget != NODE_BUDGET)


def test_interleaved_games_keep_their_own_instances_and_random_numbers():
    np.testing.assert_equal(rows("solvers:Stateful", 256, 100), rows("solvers:Stateful", 1, 100))


def test_each_interleaved_move_has_its_own_time_limit(player, monkeypatch):
    # Without this name a time-out raises, where a retry would hide it.
    monkeypatch.delattr("minesweep.players.own.referee.StalledError")
    assert play(player("solvers:Stateful", 1, pause=0.06), DEAL, 0, 32)[1] == {}


def test_too_few_moves_are_named():
    with pytest.raises(OutageError, match="choose_batch returned 0 moves for 1 positions"):
        rows("solvers:Short", 4, 8)
