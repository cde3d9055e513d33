from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pytest

from engine import naive
from engine.reference import label, reference_rows
from minesweep_engine.game.rules import ContradictionError, Logic
from minesweep_engine.inference.assessment import assess, count_layouts, deduce


def lattice(side, seed):
    """Clues on every other row and column, which makes one wide component."""
    mines = np.random.default_rng(seed).random((side, side)) < 0.35
    mines[1::2, 1::2] = False
    opened = [(row, col) for row in range(1, side, 2) for col in range(1, side, 2)]
    return naive.view_of(mines.shape, naive.cells_of(mines), opened), mines


@pytest.mark.parametrize("case", reference_rows("positions.jsonl"), ids=label)
def test_agreement_with_the_reference(case):
    view, expected = naive.parse_view(case["view"]), np.array(case["probability"], float)
    found = assess(view, case["mines"])
    assert found.exact
    np.testing.assert_allclose(found.probability, expected, rtol=0, atol=1e-9)
    assert count_layouts(view, case["mines"]) == int(case["layouts"])
    distinct = np.unique(found.probability[view < 0])
    assert (np.diff(distinct) > 1e-13 * distinct[1:]).all(), "equal chances must be equal floats"


@pytest.mark.parametrize("seed", range(4))
def test_risks_proofs_and_counts_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    for _ in range(120):
        view, mines = naive.random_position(rng, most_hidden=14)
        found, risks = assess(view, mines), naive.risks(view, mines)
        assert {cell: found.probability[cell] for cell in risks} == pytest.approx(risks, abs=1e-12)
        assert len({found.probability[cell] for cell in risks}) == len(set(risks.values()))
        assert count_layouts(view, mines) == len(naive.layouts(view, mines))
        proven = tuple({cell for cell, risk in risks.items() if risk == sure} for sure in (0, 1))
        assert (naive.cells_of(found.safe), naive.cells_of(found.certain_mines)) == proven
        assert tuple(map(naive.cells_of, deduce(view, mines, Logic.EXACT))) == proven


@pytest.mark.parametrize("logic", [Logic.SINGLE, Logic.SUBSET])
def test_weaker_logic_proves_exactly_what_its_rules_do(logic):
    rng = np.random.default_rng(5)
    for _ in range(400):
        view, mines = naive.random_position(rng, most_hidden=30)
        expected = naive.local_deductions(view, subsets=logic == Logic.SUBSET)
        assert tuple(map(naive.cells_of, deduce(view, mines, logic))) == expected


def test_a_position_is_refused_exactly_when_no_layout_fits():
    rng, refused = np.random.default_rng(6), 0
    for _ in range(500):
        view, mines = naive.random_position(rng, most_hidden=12)
        if rng.random() < 0.5:
            mines = max(mines + int(rng.integers(-2, 3)), 0)
        else:
            view[rng.integers(view.shape[0]), rng.integers(view.shape[1])] = rng.integers(9)
        if fitting := naive.layouts(view, mines):
            assert count_layouts(view, mines) == len(fitting)
        else:
            refused += 1
            with pytest.raises(ContradictionError):
                assess(view, mines)
    assert 100 < refused < 450


@pytest.mark.parametrize("extra", [0, 1, 300, 3000])
def test_hundreds_of_loose_components_neither_overflow_nor_fake_a_proof(extra):
    # Each pair of 1s holds one mine in 4 ways, or two in 9.
    view, pairs = np.full((255, 255), -1, np.int8), 600
    for pair in range(pairs):
        row, col = 1 + 4 * (pair // 50), 1 + 5 * (pair % 50)
        view[row, col : col + 2] = 1
    interior = view.size - 12 * pairs
    ways = [
        comb(pairs, doubles) * 9**doubles * 4 ** (pairs - doubles) * comb(interior, extra - doubles)
        for doubles in range(min(extra, pairs) + 1)
    ]
    doubled = Fraction(sum(doubles * way for doubles, way in enumerate(ways)), pairs * sum(ways))
    found = assess(view, pairs + extra)
    assert found.exact
    assert found.probability[0, 0] == pytest.approx(float(doubled / 3), rel=1e-9, abs=0)
    assert found.probability[0, 1] == pytest.approx(float((1 - doubled) / 4), rel=1e-9)
    assert found.safe.any() == (extra == 0)
    assert count_layouts(view, pairs + extra) == sum(ways)


def test_a_component_too_large_for_a_float_is_counted_whole():
    clues, mines = 60, 130
    view = np.full((3, 2 * clues + 1), -1, np.int8)
    view[1, 1::2] = 3
    ways = Counter({(shared, shared): comb(3, shared) for shared in range(4)})  # column by column
    for _ in range(clues):
        before, ways = ways, Counter()
        for ((left, used), count), right in product(before.items(), range(4)):
            if 0 <= 3 - left - right <= 2:
                ways[right, used + 3 - left] += count * comb(2, 3 - left - right) * comb(3, right)
    expected = sum(count for (_, used), count in ways.items() if used == mines)
    assert expected > 2**120
    assert count_layouts(view, mines) == expected


def test_past_the_budget_the_answer_is_a_labelled_estimate_with_sound_proofs():
    view, mines = lattice(11, seed=2)
    exact, estimate = assess(view, mines.sum(), 10**6), assess(view, mines.sum(), 50)
    assert exact.exact
    assert not estimate.exact
    assert count_layouts(view, mines.sum(), 50) is None
    assert not (estimate.safe & ~exact.safe).any()
    assert not (estimate.certain_mines & ~exact.certain_mines).any()
    doubtful = (estimate.probability > 0) & (estimate.probability < 1)
    truth = exact.probability[doubtful]
    assert np.mean((estimate.probability[doubtful] - truth) ** 2) < truth.var() / 10


def test_a_lattice_too_wide_for_any_budget_still_answers():
    view, mines = lattice(61, seed=3)
    found = assess(view, mines.sum())
    assert not found.exact
    assert not (found.safe & mines).any()
    assert not (found.certain_mines & ~mines).any()
    assert np.nansum(found.probability) == pytest.approx(mines.sum(), rel=0.01)
