import sys
from itertools import combinations, count, pairwise

import numpy as np
import pytest

from minesweep.base.errors import OutageError
from minesweep_engine.game.dealing import layout
from minesweep_engine.game.playfield import Playfield
from minesweep_engine.game.rules import Board, Convention, Deal
from playing import play

DEAL = Deal(Board(9, 9, 10), Convention.SAFE, (0, 0))

RANDOM = """
    import random
    import numpy as np
    class Random:
        moves = 0
        def choose(self, position):
            print("chatter")
            self.moves += 1
            hidden = np.argwhere(position.view < 0)
            draw = position.rng.integers(99) + random.randrange(99) + np.random.randint(99) + hash("text")
            return hidden[(int(draw) + self.moves) % len(hidden)]
"""


def test_a_copy_of_safest_gets_the_rows_of_safest(write, player):
    write(
        "copycat.py",
        """
        import numpy as np
        class Copy:
            def choose(self, position):
                risk = position.probabilities()
                lowest = np.argwhere(risk <= np.nanmin(risk) * (1 + 1e-10))
                return lowest if np.nanmin(risk) == 0 else lowest[0]
        """,
    )
    theirs, errors = play(player("copycat:Copy"), DEAL, 0, 100)
    ours, _ = play(player("safest"), DEAL, 0, 100)
    assert errors == {}
    assert 0 < ours.won.sum() < 100
    np.testing.assert_allclose(theirs, ours, rtol=1e-12)


def test_guesses_and_their_odds_are_those_of_brute_force(write, player):
    write("dice.py", RANDOM)
    dice, deal = player("dice:Random"), Deal(Board(3, 4, 2), Convention.SAFE, (0, 0))
    cells = list(np.ndindex(3, 4))
    judged = set()
    for trial in range(30):
        game = Playfield(layout(deal, trial))
        (first, *moves), _ = dice.trace(deal, trial)
        game.open(first.cell)
        for move in moves:
            shown = {cell: game.view[cell] for cell in cells if game.view[cell] >= 0}
            fitting = [
                mines
                for mines in combinations([cell for cell in cells if cell not in shown], 2)
                if all(len(set(deal.board.neighbours(cell)) & set(mines)) == n for cell, n in shown.items())
            ]
            risk = np.mean([move.cell in mines for mines in fitting])
            assert (move.guess, move.risk) == (risk > 0, pytest.approx(risk))
            judged.add(move.guess)
            game.open(move.cell)
    assert judged == {False, True}


def test_a_random_solver_repeats_whatever_the_shards_and_processes(write, player):
    write("dice.py", RANDOM)
    one, other = player("dice:Random"), player("dice:Random")
    forwards = [one.trace(DEAL, trial) for trial in range(10)]
    assert forwards == [other.trace(DEAL, trial) for trial in reversed(range(10))][::-1]
    assert len({moves[1].cell for moves, _ in forwards}) > 3


FAULTS = {
    "1 / 0": "ZeroDivisionError: division by zero (faulty.py:6)",
    "open('/home/some one/w.npy')": "No such file or directory: 'w.npy'",
    "raise ValueError(object())": "ValueError: <object object> ",
    "position.view[0, 0] = 1": "read-only",
    "sys.exit()": "SystemExit",
    "os.kill(os.getpid(), 9)": "signal 9",
    "return 0, 0": "illegal move: r0c0 is already revealed",
    "return [(8, 8), (-1, 0)]": "illegal move: r-1c0 is off the board",
    "return None": "not None",
    "return []": "not []",
    "return 1.0, 2.0": "whole numbers",
    "return [(1, 2), 3]": "whole numbers",
}


def test_a_fault_costs_that_game_and_no_other(write, player):
    """The board's width picks the fault, so that one process serves them all."""
    lines = [
        "import os, sys",
        "from careful import Careful",
        "class Faulty(Careful):",
        "  def choose(self, position):",
        "    fault = position.view.shape[1] - 9 if position.view[0, 0] == 2 else None",
        *(f"    if fault == {index}: {fault}" for index, fault in enumerate(FAULTS)),
        "    return super().choose(position)",
    ]
    write("faulty.py", "\n".join(lines))
    faulty = player("faulty:Faulty")
    for index, message in enumerate(FAULTS.values()):
        deal = Deal(Board(9, 9 + index, 10), Convention.SAFE, (0, 0))
        twos = (layout(deal, trial)[:2, :2].sum() == 2 for trial in count())
        hit = next(trial for trial, pair in enumerate(pairwise(twos)) if pair == (True, False))
        games, errors = play(faulty, deal, hit, hit + 2)
        assert list(errors) == [hit]
        assert message in errors[hit]
        assert not games.won[0]


@pytest.mark.parametrize("corner", [1, 2])  # the first control game shows a 1, and none a 2
def test_an_outage_names_what_stops_other_games_and_not_this_games_own_fault(write, player, corner):
    write(
        "lacking.py",
        f"""
        class Lacking:
            def choose(self, position):
                if position.view[0, 0] == {corner}:
                    raise ValueError("its own")
                open("weights.txt")
        """,
    )
    trial = next(trial for trial in count() if layout(DEAL, trial)[:2, :2].sum() == corner)
    with pytest.raises(OutageError, match=r"(?s)^Traceback.*weights.txt.*none counts as lost: .*weights.txt"):
        play(player("lacking:Lacking"), DEAL, trial, trial + 1)


def shell_player(write, player, on_view, on_end="echo ok", move_seconds=30):
    write(
        "solver.sh",
        f"""
        printf '\\357\\273\\277hello shell 1\\r\\n\\n'
        while read word rest; do
            case $word in view) {on_view};; end) {on_end};; esac
        done
        """,
    )
    return player("exec:sh solver.sh", move_seconds)


# One mine, and a first click that shows a 1: r0c2 is safe, and opening it wins.
LINE = Deal(Board(1, 3, 1), Convention.SAFE, (0, 0), seed=None)
LINE_TRIAL = next(trial for trial in range(2) if layout(LINE, trial)[0, 1])


@pytest.mark.parametrize(
    ("on_view", "on_end", "message"),
    [
        ("echo thinking", "echo ok", "garbled output: expected 'open ROW COL', got 'thinking'"),
        ("echo open 0", "echo ok", "garbled output"),
        (r"printf '\377\033[2J\n'", "echo ok", "garbled output"),
        ("yes | tr -d '\\n'", "echo ok", "more than 1 MB"),
        ("echo error out of ideas", "echo ok", "out of ideas"),
    ],
)
def test_a_program_that_breaks_the_protocol_never_wins(write, player, on_view, on_end, message):
    with pytest.raises(OutageError) as outage:
        play(shell_player(write, player, on_view, on_end), LINE, LINE_TRIAL, LINE_TRIAL + 1)
    assert message in str(outage.value)
    assert str(outage.value).isprintable()


@pytest.mark.parametrize("stall", ["sleep 600", "yes odds", "yes ''", "while :; do echo odds; read x; done"])
def test_a_move_past_the_time_limit_is_an_error(write, player, stall):
    _, error = shell_player(write, player, stall, move_seconds=0.2).trace(LINE, LINE_TRIAL)
    assert error == "TimeoutError: no move within the time limit of 0.2 s"


def test_a_program_may_exit_between_games(write, player):
    once = shell_player(write, player, "echo open 0 2", "echo ok; exit")
    for _ in range(3):
        games, errors = play(once, LINE, LINE_TRIAL, LINE_TRIAL + 1)
        assert (games.won.tolist(), games.guesses.tolist(), errors) == ([True], [0], {})


def test_a_game_that_the_first_click_ends_needs_no_solver(player):
    deal = Deal(Board(1, 2, 1), Convention.UNPROTECTED, (0, 0), seed=None)
    games, errors = play(player(f"exec:{sys.executable} one_clue.py"), deal, 0, 2)
    assert sorted(zip(games.won, games.first_opened, strict=True)) == [(False, 0), (True, 1)]
    assert errors == {}
