"""The steps of proofs, explanations and hints, against a naive checker."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from analysis.spellings import played
from analysis.step_checker import check_steps
from analysis.test_explanations import small_positions
from minesweep import InputError, analyze
from minesweep.analysis import arguments, ledger
from minesweep.boards.writers import mine_text

STUCK = Path(__file__).parents[2] / "examples/stuck.mine"


def verdicts(safe, mines):
    return dict.fromkeys(safe, 0) | dict.fromkeys(mines, 1)


def is_explained(steps):
    return all(step.kind != "search" for step in steps)


def check_proofs(analysis):
    """Yield the steps of each proof, which are checked if they explain it."""
    earlier = {}
    for proof in analysis.proofs:
        claims = verdicts(proof.safe, proof.certain_mines)
        if is_explained(proof.steps):
            given = {cell: earlier[cell] for cell in proof.given}
            total = analysis.mines if proof.uses_mine_count else None
            assert claims.items() <= check_steps(proof.steps, analysis.view, total, given).items()
            assert {clue for step in proof.steps for clue in step.clues} <= {*proof.clues}
        earlier |= claims
        yield proof, proof.steps


@pytest.fixture(scope="module")
def expert_positions():
    views = (played(seed, 16, 30, clicks=30 + 3 * seed)[:2] for seed in range(30))
    return [analyze(mine_text(view, mines)) for view, mines in views]


def test_the_steps_of_scattered_clues_hold_and_take_every_form():
    forms = set()
    for view, mines in small_positions(200):
        for _, steps in check_proofs(analyze(mine_text(view, mines))):
            forms |= {(step.kind, step.depth > 0) for step in steps}
    assert forms >= {(kind, supposed) for kind in ("clue", "limit", "count") for supposed in (False, True)}
    assert forms >= {("suppose", True), ("contradiction", False)}


def test_nearly_all_the_hard_proofs_of_expert_boards_are_explained(expert_positions):
    proofs = [each for analysis in expert_positions for each in check_proofs(analysis)]
    assert all(is_explained(steps) for proof, steps in proofs if proof.logic != "exact")
    hard = [is_explained(steps) for proof, steps in proofs if proof.logic == "exact"]
    assert len(hard) > 50
    assert any(steps[0].kind == "given" for _, steps in proofs)
    assert np.mean(hard) >= 0.95


@pytest.mark.parametrize("longest", [ledger.LONGEST_PROOF, 1])
def test_explanations_and_hints_show_every_cell_before_they_use_it(monkeypatch, longest):
    monkeypatch.setattr(ledger, "LONGEST_PROOF", longest)  # at 1, each proof leans on earlier ones
    for view, mines in [*small_positions(40), *(played(seed, 9, 12)[:2] for seed in range(8))]:
        analysis = analyze(mine_text(view, mines))
        truth = verdicts(analysis.safe, analysis.certain_mines)
        for cell in truth:
            steps = analysis.explain(cell)
            recalled = truth if analysis.proof(cell).uses_mine_count else {}
            assert check_steps(steps, view, mines, recalled)[cell] == truth[cell]
            assert cell in steps[-1].safe + steps[-1].mines
        assert bool(analysis.hint) == bool(analysis.safe)
        if analysis.safe:
            assert analysis.hint in map(analysis.explain, analysis.safe)


def test_the_checker_refuses_a_wrong_or_missing_step():
    analysis = analyze(STUCK)
    limit, conclusion = analysis.explain("r2c4")
    check_steps([limit, conclusion], analysis.view, None, {})
    overstated = limit._replace(text=limit.text.replace("its mine", "its 2 mines"))
    for steps in ([conclusion], [overstated, conclusion], [limit, conclusion._replace(safe=((0, 4),))]):
        with pytest.raises(AssertionError):
            check_steps(steps, analysis.view, None, {})


def test_two_clues_that_overlap_are_told_by_the_cells_that_they_share():
    steps = analyze("4x3x4\nHHHH\nH14H\nHHHH").explain((0, 3))
    assert list(map(str, steps)) == [
        "The 1 at r1c1 allows at most 1 mine among r0c1, r0c2, r2c1 and r2c2.",
        "The 4 at r1c2 then needs 3 more mines, and only r0c3, r1c3 and r2c3 could hold them, "
        "so r0c3, r1c3 and r2c3 are mines.",
    ]
    assert [step.clues for step in steps] == [((1, 1),), ((1, 2),)]


def test_a_hint_is_the_same_whatever_is_flagged_and_an_analysis_can_be_pickled():
    text = STUCK.read_text()
    analysis = pickle.loads(pickle.dumps(analyze(text)))
    assert analysis.flags
    assert analysis.hint == analyze(text.replace("F", "H")).hint != []


def test_a_proof_with_no_argument_says_so(monkeypatch):
    monkeypatch.setattr(arguments, "_SEARCH", 0)
    (step,) = analyze(STUCK).explain("r2c4")
    assert (step.kind, step.safe) == ("search", ((2, 4),))
    assert step.text == "In every way to fit the 1 at r0c3 and the 1 at r1c3, r2c4 is safe."


def test_the_command_explains_one_cell(cli):
    status, out, _ = cli("analyze", STUCK, "--explain", "r2c4")
    assert (status, "Best move" in out) == (0, False)
    assert out.splitlines()[-3:] == [
        "Why r2c4 is safe",
        "  1. The 1 at r0c3 must have its mine among r0c4 and r1c4.",
        "  2. That gives the 1 at r1c3 its mine, so r2c4 is safe.",
    ]
    answer = json.loads(cli("analyze", STUCK, "--explain", "r2c4", "--json")[1])
    assert answer["explanation"] == answer["hint"] == answer["proofs"][-1]["steps"]
    for wrong, cause in [
        (["r0c4"], "chance of a mine is 33.33%"),
        (["r0c0"], "explain=r0c0 is already open"),
        (["r9c9"], "explain=r9c9 is off the board"),
        (["r2c4", "--spoiler-free"], "Drop one"),
        (["r2c4", "--move", "r0c4"], "Drop it"),
    ]:
        status, _, error = cli("analyze", STUCK, "--explain", *wrong)
        assert (status, cause in error) == (2, True)
    with pytest.raises(InputError, match="mine count may settle it"):
        analyze("HH1HH").explain((0, 0))
