import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import xlogy

from minesweep.base.statistics import Z95, mean_se, paired_interval, paired_p_value, wilson


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (0, 50), (3, 10), (50, 50), (411_300, 10**6)])
def test_wilson_is_scipys(hits, trials):
    assert wilson(hits, trials) == pytest.approx(stats.binomtest(hits, trials).proportion_ci(method="wilson"))


def test_a_means_error_is_scipys_even_where_floats_would_cancel():
    values = np.random.default_rng(0).integers(0, 9, 100).tolist()
    shifted = [value + 10**12 for value in values]
    assert mean_se(sum(shifted), sum(v * v for v in shifted), 100) == pytest.approx(stats.sem(values))
    assert mean_se(5, 25, 1) is None


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 1), (0, 9), (5, 5), (12, 3), (5200, 5000), (3, 900)])
def test_the_paired_test_is_the_exact_binomial_one(only_a, only_b):
    expected = stats.binomtest(only_a, only_a + only_b).pvalue
    assert paired_p_value(only_a, only_b) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("only_a", "only_b", "trials"), [(12, 3, 100), (0, 7, 30), (0, 0, 50), (400, 380, 9000)]
)
def test_the_paired_interval_ends_where_the_score_test_starts_to_reject(only_a, only_b, trials):
    def score(difference):
        def surprise(share_b):
            shares = share_b + difference, share_b, 1 - 2 * share_b - difference
            return -xlogy([only_a, only_b, trials - only_a - only_b], shares).sum()

        bounds = max(0, -difference), (1 - difference) / 2
        share_b = optimize.minimize_scalar(surprise, bounds=bounds, options={"xatol": 1e-12}).x
        variance = trials * (2 * share_b + difference - difference**2)
        return (only_a - only_b - trials * difference) / variance**0.5

    assert [score(end) for end in paired_interval(only_a, only_b, trials)] == pytest.approx(
        [Z95, -Z95], abs=1e-4
    )


def test_the_paired_interval_covers_the_truth_about_95_times_in_100():
    draws = np.random.default_rng(0).multinomial(400, [0.05, 0.02, 0.93], size=2000).tolist()
    intervals = [paired_interval(only_a, only_b, 400) for only_a, only_b, _ in draws]
    assert np.mean([low <= 0.03 <= high for low, high in intervals]) == pytest.approx(0.95, abs=0.02)


def test_a_clean_sweep_reaches_the_end_of_the_scale():
    assert paired_interval(5, 0, 5).high == 1
    assert paired_interval(0, 5, 5).low == -1
