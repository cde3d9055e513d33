"""Proofs, contradictions and ranges, against a list of every layout."""

import re
from pathlib import Path

import numpy as np
import pytest

from analysis.spellings import neighbours, played
from minesweep import InputError, analyze
from minesweep.analysis import analyzer, exact_logic, ledger
from minesweep.boards.writers import mine_text
from minesweep_engine.game.rules import Logic
from minesweep_engine.inference.assessment import deduce

HARD = Path(__file__).parents[1] / "data/hard"


class Layouts:
    """Every way to mine the hidden cells of a small view, whatever the clues say."""

    def __init__(self, view):
        self.view = view
        self.hidden = [tuple(cell) for cell in np.argwhere(view < 0).tolist()]
        self.clues = [tuple(cell) for cell in np.argwhere(view >= 0).tolist()]
        ranks = np.arange(2 ** len(self.hidden))
        self.mined = {cell: ranks >> bit & 1 for bit, cell in enumerate(self.hidden)}
        self.total = np.bitwise_count(ranks)

    def fitting(self, clues):
        fits = np.ones(len(self.total), bool)
        for clue in clues:
            fits &= (
                sum(self.mined.get(cell, 0) for cell in neighbours(clue, self.view.shape)) == self.view[clue]
            )
        return fits

    def settle(self, fits, safe, mines):
        return not any(self.mined[cell][fits].any() for cell in safe) and all(
            self.mined[cell][fits].all() for cell in mines
        )


def small_positions(count):
    """Views with clues scattered at random, which need harder logic than those of real play."""
    rng = np.random.default_rng(6)
    for _ in range(count):
        shape = [(4, 5), (3, 7), (2, 9), (1, 12)][rng.integers(4)]
        layout = rng.random(shape) < 0.3
        view = np.full(shape, -1, np.int8)
        for cell in rng.permutation(np.argwhere(~layout)).tolist()[: max(layout.size - 13, 4)]:
            view[tuple(cell)] = sum(layout[other] for other in neighbours(cell, shape))
        if (view < 0).sum() <= 14:
            yield view, int(layout.sum())


@pytest.mark.parametrize("longest", [ledger.LONGEST_PROOF, 1])
def test_every_proof_holds_by_itself(monkeypatch, longest):
    monkeypatch.setattr(ledger, "LONGEST_PROOF", longest)
    kinds = set()
    for view, mines in small_positions(150):
        analysis, layouts = analyze(mine_text(view, mines)), Layouts(view)
        by_clues = layouts.fitting(layouts.clues)
        fits = by_clues & (layouts.total == mines)
        assert analysis.layouts == fits.sum()
        assert analysis.safe == [cell for cell in layouts.hidden if layouts.settle(fits, [cell], [])]
        assert analysis.certain_mines == [cell for cell in layouts.hidden if layouts.settle(fits, [], [cell])]

        earlier = {}
        for proof in analysis.proofs:
            fits = layouts.fitting(proof.clues) & ((layouts.total == mines) | (not proof.uses_mine_count))
            for cell in proof.given:
                fits &= layouts.mined[cell] == earlier[cell]
            assert layouts.settle(fits, proof.safe, proof.certain_mines)
            verdicts = dict.fromkeys(proof.safe, 0) | dict.fromkeys(proof.certain_mines, 1)
            for cell, mine in verdicts.items():
                assert cell not in earlier
                assert (layouts.mined[cell][by_clues] == mine).all() != proof.uses_mine_count
            earlier |= verdicts
            kinds.add((proof.logic, proof.uses_mine_count))
        assert sorted(earlier) == sorted(analysis.safe + analysis.certain_mines)
    assert kinds == {("single", False), ("subset", False), ("exact", False), ("exact", True)}


def test_an_unknown_count_proves_just_what_holds_for_every_total():
    for view, _ in small_positions(100):
        analysis, layouts = analyze(mine_text(view, 0), "unknown"), Layouts(view)
        fits = layouts.fitting(layouts.clues)
        assert analysis.safe == [cell for cell in layouts.hidden if layouts.settle(fits, [cell], [])]
        assert analysis.certain_mines == [cell for cell in layouts.hidden if layouts.settle(fits, [], [cell])]
        assert (analysis.exact, analysis.mines, analysis.layouts) == (True, None, None)
        assert analysis.best == next(iter(analysis.safe), None)
        assert (analysis.probability >= 0).sum() == len(analysis.safe + analysis.certain_mines)


def test_without_a_total_nothing_rests_on_the_usual_one():
    path = HARD.parent / "reports/no_total.txt"
    default, unknown = analyze(path), analyze(path, "unknown")
    assert (default.mines, default.layouts, default.safe) == (None, None, unknown.safe)
    assert set(default.safe) < set(analyze(path, 10).safe)
    assert "For odds, add --mines 10" in str(default)


def test_levels_of_logic_are_the_engines():
    for seed in range(30):
        view, mines, _ = played(seed, 9, 12)
        analysis = analyze(mine_text(view, mines))
        so_far = set()
        for logic in Logic:
            so_far |= {c for p in analysis.proofs if p.logic == logic for c in p.safe + p.certain_mines}
            safe, certain_mines = deduce(view, mines, logic)
            assert so_far == set(map(tuple, np.argwhere(safe | certain_mines).tolist()))


def test_a_proof_names_only_the_clues_it_needs():
    overlap = analyze("HHHHHHHH\nH14HH1HH\nHHHHHHHH", 6).proof((0, 3))
    assert (overlap.logic, overlap.clues, overlap.uses_mine_count) == ("exact", ((1, 1), (1, 2)), False)
    by_count = analyze("HHHHH\nH1HHH\nHHHHH", 1).proof((0, 4))
    assert (by_count.logic, by_count.clues, by_count.uses_mine_count) == ("exact", ((1, 1),), True)


def test_a_contradiction_names_clues_that_clash_and_none_that_is_spare():
    rng, sizes = np.random.default_rng(1), set()
    for view, mines in small_positions(200):
        layouts = Layouts(view)
        view[layouts.clues[rng.integers(len(layouts.clues))]] = rng.integers(4)
        if layouts.fitting(layouts.clues).any():
            continue
        with pytest.raises(InputError, match=r"contradict|too few") as refusal:
            analyze(mine_text(view, mines))
        named = [(int(r), int(c)) for r, c in re.findall(r"r(\d+)c(\d+)", str(refusal.value))]
        assert not layouts.fitting(named).any()
        assert all(layouts.fitting(set(named) - {clue}).any() for clue in named)
        sizes.add(len(named))
    assert sizes >= {1, 2, 3, 4}


def test_a_count_that_cannot_fit_is_told_those_that_can():
    for view, _ in small_positions(60):
        layouts = Layouts(view)
        possible = set(layouts.total[layouts.fitting(layouts.clues)].tolist())
        for mines in {max(possible) + 1, *range(max(possible))[-3:], 0, 99} - possible:
            with pytest.raises(InputError, match=f"{mines} mines? cannot fit") as refusal:
                analyze(mine_text(view, mines))
            runs = re.findall(r"(\d+)(?: to (\d+))?", re.search(r"allow (.*?)\.", str(refusal.value))[1])
            assert {n for low, high in runs for n in range(int(low), int(high or low) + 1)} == possible


def test_proofs_stay_complete_when_the_search_has_no_budget(monkeypatch):
    view, mines, _ = played(3, 16, 30, clicks=120)
    full = analyze(mine_text(view, mines))
    assert any(proof.logic == "exact" and not proof.uses_mine_count for proof in full.proofs)
    monkeypatch.setattr(exact_logic, "_ONE_SEARCH", 0)
    monkeypatch.setattr(exact_logic, "_MINE_COUNT_SEARCH", 0)
    starved = analyze(mine_text(view, mines))
    assert (starved.safe, starved.certain_mines) == (full.safe, full.certain_mines)
    assert [proof.uses_mine_count for proof in starved.proofs if proof.logic == "exact"] == [True]


def test_an_estimate_is_labelled_and_calls_safe_only_what_is_proven(monkeypatch):
    exact = analyze(HARD / "lattice-15.mine")
    assert exact.exact
    monkeypatch.setattr(analyzer, "_NODE_BUDGETS", (100,))
    estimate = analyze(HARD / "lattice-15.mine")
    assert (estimate.exact, estimate.layouts, estimate.win_probability) == (False, None, None)
    assert "ESTIMATES" in str(estimate)
    assert set(estimate.safe) <= set(exact.safe)
    assert set(estimate.certain_mines) <= set(exact.certain_mines)
    assert (estimate.probability == 0).sum() == len(estimate.safe) > 0


def test_an_estimate_does_not_claim_that_a_guess_is_forced(monkeypatch):
    monkeypatch.setattr(analyzer, "_NODE_BUDGETS", (2,))
    assert analyze("HHHHHHH\nH2H2H2H\nHHHHHHH\nH2H2H2H\nHHHHHHH", 9).guess_forced is None
