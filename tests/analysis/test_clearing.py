"""The verdict on a whole layout."""

from pathlib import Path

import numpy as np

from analysis.spellings import opened
from minesweep import analyze
from minesweep.cli.main import main
from minesweep_engine.game.rules import Logic

NEEDS_A_GUESS = Path(__file__).parents[1] / "data/reports/needs-a-guess.txt"


def last_view(layout, click, logics):
    """Play by the written proofs alone, which share no code with the verdict."""
    clicks = [click]
    while True:
        view = opened(layout, clicks)
        proofs = analyze({"view": view, "mines": layout.sum()}, hidden="-1").proofs
        safe = [cell for proof in proofs if proof.logic in logics for cell in proof.safe]
        if not safe:
            return view
        clicks += safe


def test_the_verdict_is_that_of_playing_by_proofs():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(50):
        layout = rng.random((5, 6)) < 0.2
        layout[:2, :2] = False
        views = {logic: last_view(layout, (0, 0), list(Logic)[: n + 1]) for n, logic in enumerate(Logic)}
        needed = next((logic for logic, view in views.items() if ((view < 0) == layout).all()), None)
        analysis = analyze(layout, click="corner")
        assert (analysis.no_guess, analysis.logic_needed) == (needed is not None, needed)
        assert np.array_equal(analysis.stuck_view, None if needed else views[Logic.EXACT])
        seen.add(needed)
    assert seen == {None, *Logic}


def test_a_safe_next_move_is_not_a_board_that_needs_no_guess(capsys):
    analysis = analyze(NEEDS_A_GUESS, click="r3c3")
    assert (analysis.guess_forced, analysis.to_dict()["no_guess"]) == (False, False)
    assert "No guess" not in str(analysis)
    assert "Play sticks here, with 213 safe cells hidden" in str(analysis)

    assert main(["analyze", str(NEEDS_A_GUESS), "--click", "r3c3", "--spoiler-free"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["The whole board cannot be cleared without a guess."]

    position = analyze(analysis.view, 99)
    assert position.no_guess is None
    assert "for the next move only" in str(position)
