import tracemalloc

import numpy as np
import pytest
from scipy import stats

from sumkit.errors import InputError
from sumkit.measures.significance import bootstrap_interval, holm, paired_test


def scores(seed, shape):
    """Skewed and often zero, like ROUGE-2."""
    random = np.random.default_rng(seed)
    return random.beta(1.2, 6, shape) * (random.random(shape) > 0.2)


@pytest.mark.parametrize("rows", [30, 300, 5000])
def test_true_nulls_are_rejected_one_time_in_twenty(rows):
    trials = (rows, 2000)
    difficulty = scores(0, trials)
    p = paired_test(difficulty + scores(1, trials), difficulty + scores(2, trials), resamples=1999)
    assert np.mean(p <= 0.05) == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("rows", [200, 5000])
def test_intervals_hold_the_true_mean_nineteen_times_in_twenty(rows):
    _, low, high = bootstrap_interval(scores(3, (rows, 1000)))
    true_mean = 0.8 * 1.2 / 7.2
    assert np.mean((low <= true_mean) & (true_mean <= high)) == pytest.approx(0.95, abs=0.02)


def test_p_value_equals_the_exact_permutation_test():
    system, baseline = scores(4, 12) + 0.05, scores(5, 12)
    exact = stats.permutation_test((system - baseline,), np.mean, permutation_type="samples").pvalue
    assert paired_test(system, baseline) == pytest.approx(exact, abs=0.015)


def test_grouping_many_rows_loses_no_power():
    system, baseline = scores(6, (50_000, 20)) + 0.001, scores(7, (50_000, 20))
    assert paired_test(system, baseline) == pytest.approx(stats.ttest_rel(system, baseline).pvalue, abs=0.04)


def test_interval_equals_scipys():
    values = scores(8, 400)
    theirs = stats.bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap_interval(values) == pytest.approx((values.mean(), *theirs), abs=0.0015)


def test_results_depend_on_the_seed_and_not_on_other_columns():
    values = scores(9, (80, 3))
    alone = bootstrap_interval(values[:, 1])
    assert alone == bootstrap_interval(values[:, 1]) != bootstrap_interval(values[:, 1], seed=1)
    assert alone == pytest.approx([column[1] for column in bootstrap_interval(values)])


def test_missing_values_are_left_out():
    assert bootstrap_interval([1, None, 3, np.nan]) == (2, 1, 3)
    assert bootstrap_interval([4, None]) == pytest.approx((4, np.nan, np.nan), nan_ok=True)
    assert np.isnan([*bootstrap_interval([]), *bootstrap_interval([None]), paired_test([], [])]).all()
    assert np.isnan(paired_test([1, None], [None, 2]))
    assert paired_test([1, 2, 3, None], [0, 0, 0, 9]) == pytest.approx(2 / 8, abs=0.015)


def test_ties_are_never_significant():
    assert paired_test(scores(10, 50), scores(10, 50)) == 1
    assert paired_test([0.3, 0.1], [0.1, 0.1]) == 1


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="in pairs"):
        paired_test([1, 2], [1])


def test_holm_on_a_worked_example():
    adjusted = holm([[0.01, 0.04, np.nan], [0.03, 0.005, 0.9]])
    assert adjusted == pytest.approx(np.array([[0.04, 0.09, np.nan], [0.09, 0.025, 0.9]]), nan_ok=True)
    assert holm([0.6, 0.7]).tolist() == [1, 1]


def test_a_million_rows_need_little_memory():
    values = scores(11, 1_000_000)
    tracemalloc.start()
    _, low, high = bootstrap_interval(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert high - low == pytest.approx(2 * 1.96 * stats.sem(values), rel=0.1)


def test_intervals_of_few_rows_cover_the_mean_as_often_as_they_say():
    _, lows, highs = bootstrap_interval(np.random.default_rng(0).normal(size=(10, 2000)))
    assert np.mean((lows <= 0) & (highs >= 0)) == pytest.approx(0.95, abs=0.015)
