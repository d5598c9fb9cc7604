"""How well a measure agrees with ratings: within each document, over all summaries, and over systems' means.

A bootstrap resample is a weight for each value, so the values are sorted once for all resamples.
"""

from typing import NamedTuple

import numpy as np

from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.significance import (
    Estimate,
    bootstrap_interval,
    deal_rows,
    draw_counts,
    percentile_interval,
)

CORRELATIONS = {"kendall": "Kendall's tau-b", "spearman": "Spearman's rho", "pearson": "Pearson's r"}
_KENDALL, _SPEARMAN = 0, 1
RESAMPLES = 1000
_FEWEST_SYSTEMS = 3
_DECIMALS = 12  # Means that differ only by rounding are ties.


class Agreement(NamedTuple):
    by_summary: Estimate
    """The mean, over documents, of the correlation among each one's summaries."""
    pooled: Estimate
    by_system: Estimate


def agreement(values: Floats, ratings: Floats, correlation: str, seed: int) -> Agreement:
    """Both are documents × systems. A summary counts if it has both. Documents are resampled, and for
    `by_system` the systems too, so that its interval speaks of other systems like these."""
    kind, random = list(CORRELATIONS).index(correlation), np.random.default_rng(seed)
    present = ~np.isnan(values + ratings)
    values, ratings = np.where(present, values, 0), np.where(present, ratings, 0)
    per_document = _each_row(kind, values, ratings, present.astype(np.float64))
    by_summary = Estimate(*map(float, bootstrap_interval(per_document, seed=seed)))

    group_of_row = deal_rows(len(values), random)
    groups = group_of_row.max() + 1
    drawn = np.vstack([np.ones(groups), draw_counts(groups, RESAMPLES, random)])  # The data itself is first.
    pooled = _resampled(kind, values[present], ratings[present], group_of_row[present.nonzero()[0]], drawn)

    rated = present.any(axis=0)
    if (systems := int(rated.sum())) < _FEWEST_SYSTEMS:
        return Agreement(by_summary, _estimate(pooled, groups), Estimate(np.nan, np.nan, np.nan))
    sums = np.zeros((3, groups, systems))
    for total, matrix in zip(sums, (values, ratings, present), strict=True):
        np.add.at(total, group_of_row, matrix[:, rated])
    *totals, counts = drawn @ sums
    weights = np.vstack([np.ones(systems), draw_counts(systems, RESAMPLES, random)]) * (counts > 0)
    value_means, rating_means = ((total / np.maximum(counts, 1)).round(_DECIMALS) for total in totals)
    by_system = _each_row(kind, value_means, rating_means, weights)
    return Agreement(by_summary, _estimate(pooled, groups), _estimate(by_system, systems))


def _estimate(correlations: Floats, samples: int) -> Estimate:
    observed, resampled = float(correlations[0]), correlations[1:]
    if np.isnan(observed) or samples < 2 or np.isnan(resampled).all():
        return Estimate(observed, np.nan, np.nan)
    return Estimate(observed, *percentile_interval(resampled, samples).tolist())


@kernel
def _each_row(kind: int, xs: Floats, ys: Floats, weights: Floats) -> Floats:
    results, items = np.empty(len(xs)), np.arange(xs.shape[1])
    for row in range(len(xs)):
        results[row] = _resampled(kind, xs[row].copy(), ys[row].copy(), items, weights[row : row + 1].copy())[
            0
        ]
    return results


@kernel
def _resampled(kind: int, x: Floats, y: Floats, groups: Ints, group_weights: Floats) -> Floats:
    """The correlation under each row of weights, or NaN where a side does not vary."""
    order = np.argsort(x)
    x, y, groups = x[order], y[order], groups[order]
    x_levels, y_levels = np.searchsorted(x, x), np.searchsorted(np.sort(y), y)
    results = np.full(len(group_weights), np.nan)
    for resample in range(len(results)):
        weights = group_weights[resample][groups]
        x_totals, y_totals = np.zeros(len(x)), np.zeros(len(x))
        for i in range(len(x)):
            x_totals[x_levels[i]] += weights[i]
            y_totals[y_levels[i]] += weights[i]
        x_untied = (weights.sum() ** 2 - (x_totals**2).sum()) / 2
        y_untied = (weights.sum() ** 2 - (y_totals**2).sum()) / 2
        if x_untied == 0 or y_untied == 0:
            continue
        if kind == _KENDALL:
            results[resample] = _concordance(x_levels, y_levels, weights) / np.sqrt(x_untied * y_untied)
        elif kind == _SPEARMAN:
            x_ranks, y_ranks = x_totals.cumsum() - x_totals / 2, y_totals.cumsum() - y_totals / 2
            results[resample] = _pearson(x_ranks[x_levels], y_ranks[y_levels], weights)
        else:
            results[resample] = _pearson(x, y, weights)
    return results


@kernel
def _pearson(x: Floats, y: Floats, weights: Floats) -> float:
    x, y = x - (x * weights).sum() / weights.sum(), y - (y * weights).sum() / weights.sum()
    return float((x * y * weights).sum() / np.sqrt((x * x * weights).sum() * (y * y * weights).sum()))


@kernel
def _concordance(x_levels: Ints, y_levels: Ints, weights: Floats) -> float:
    """Concordant minus discordant pairs, with x rising. A Fenwick tree holds the weights of lower x."""
    tree, held, added, surplus = np.zeros(len(weights) + 1), 0.0, 0, 0.0
    for i in range(len(weights)):
        while added < x_levels[i]:
            node = y_levels[added] + 1
            while node < len(tree):
                tree[node] += weights[added]
                node += node & -node
            held += weights[added]
            added += 1
        balance = -held  # lower y minus higher y = (lower) + (lower or equal) - all
        for node in (y_levels[i], y_levels[i] + 1):
            while node:
                balance += tree[node]
                node -= node & -node
        surplus += weights[i] * balance
    return surplus
