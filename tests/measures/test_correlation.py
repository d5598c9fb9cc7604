import numpy as np
import pytest
from scipy import stats

from sumkit.measures import correlation
from sumkit.measures.correlation import agreement

SCIPY = {"kendall": stats.kendalltau, "spearman": stats.spearmanr, "pearson": stats.pearsonr}


def made_up(documents, systems, seed=0):
    random = np.random.default_rng(seed)
    quality = random.normal(size=(documents, systems)) + random.normal(size=systems)
    return (quality + random.normal(size=quality.shape)).round(1), quality.round()


@pytest.mark.parametrize("kind", SCIPY)
def test_every_level_equals_scipy_with_ties_and_gaps(kind):
    values, ratings = made_up(30, 7)
    values[2, 3], ratings[5, :2], ratings[7] = np.nan, np.nan, 3
    both = ~np.isnan(values + ratings)
    found, theirs = agreement(values, ratings, kind, 0), SCIPY[kind]
    each = [
        theirs(x[kept], y[kept])[0]
        for x, y, kept in zip(values, ratings, both, strict=True)
        if np.ptp(y[kept])
    ]
    means = [np.mean(matrix, axis=0, where=both).round(12) for matrix in (values, ratings)]
    assert found.by_summary.mean == pytest.approx(np.mean(each))
    assert found.pooled.mean == pytest.approx(theirs(values[both], ratings[both])[0])
    assert found.by_system.mean == pytest.approx(theirs(*means)[0])
    assert all(level.low <= level.mean <= level.high for level in found)


@pytest.mark.parametrize("kind", SCIPY)
def test_weights_equal_repeating_the_values(kind):
    x, y = (matrix.ravel() for matrix in made_up(10, 4))
    times = np.random.default_rng(0).integers(4, size=(1, len(x)))
    found = correlation._resampled(list(SCIPY).index(kind), x, y, np.arange(len(x)), times.astype(float))
    assert found[0] == pytest.approx(SCIPY[kind](x.repeat(times[0]), y.repeat(times[0]))[0])


def test_the_pooled_interval_is_scipys_bootstrap_over_documents():
    values, ratings = made_up(150, 4)

    def statistic(rows):
        return np.corrcoef(values[rows].ravel(), ratings[rows].ravel())[0, 1]

    theirs = stats.bootstrap(
        (np.arange(150),), statistic, method="percentile", n_resamples=2000, random_state=0
    )
    assert agreement(values, ratings, "pearson", 0).pooled[1:] == pytest.approx(
        theirs.confidence_interval, abs=0.006
    )


def test_one_system_has_only_a_pooled_value_and_no_ratings_give_none():
    values, ratings = made_up(20, 1)
    assert np.isnan([level.mean for level in agreement(values, ratings, "kendall", 0)]).tolist() == [
        True,
        False,
        True,
    ]
    assert np.isnan(agreement(values, ratings * np.nan, "kendall", 0)).all()
