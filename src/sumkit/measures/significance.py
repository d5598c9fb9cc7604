"""Intervals and paired tests over per-example values, in which NaN or None marks a missing value.

Each function takes one column of values, or a rows × columns matrix, and gives one result for each column.
Past 2,000 rows, rows are dealt at random into 2,000 groups and whole groups are resampled. The groups are
as independent as the rows were, so the results mean the same, and the cost stops growing with the rows.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sumkit.errors import InputError
from sumkit.jit import Floats, Ints

BOOTSTRAP_RESAMPLES = 2_000
TEST_RESAMPLES = 9_999
_GROUPS = 2_000
_RESAMPLES_AT_ONCE = 250


class Estimate(NamedTuple):
    """A value and its 95% interval. What cannot be estimated is NaN."""

    mean: float
    low: float
    high: float


class Interval(NamedTuple):
    """A mean and its 95% interval. With no value all three are NaN; with one value, the ends are."""

    mean: Floats
    low: Floats
    high: Floats


def bootstrap_interval(values: ArrayLike, *, seed: int = 0, expanded: bool = True) -> Interval:
    """The mean of the values that are present, and its 95% bootstrap interval.

    Without `expanded` the percentiles are plain ones, which stored studies hold and must give again.
    """
    array = np.asarray(values, np.float64)
    random = np.random.default_rng(seed)
    sums, counts = _group(array, random)
    groups, columns = sums.shape
    means = np.empty((BOOTSTRAP_RESAMPLES, columns))
    with np.errstate(invalid="ignore"):
        for chunk in np.split(means, BOOTSTRAP_RESAMPLES // _RESAMPLES_AT_ONCE):
            times_drawn = draw_counts(groups, len(chunk), random)
            chunk[:] = (times_drawn @ sums) / (times_drawn @ counts)
        mean = sums.sum(axis=0) / counts.sum(axis=0)
    ends = np.full((2, columns), np.nan)
    for column, count in enumerate(np.count_nonzero(counts, axis=0)):
        if count > 1:
            ends[:, column] = percentile_interval(means[:, column], count if expanded else None)
    return Interval(*(_shaped_like(array, result) for result in (mean, *ends)))


def percentile_interval(resampled: Floats, samples: int | None) -> Floats:
    """Hesterberg's expanded percentiles (2015): the plain ones are too close together for few samples."""
    if samples is None:
        return np.nanpercentile(resampled, [2.5, 97.5])
    z, freedom = NormalDist().inv_cdf(0.975), samples - 1
    # Student's quantile, by the first terms of its Cornish-Fisher series.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    tail = NormalDist().cdf(-t * (samples / freedom) ** 0.5)
    return np.nanquantile(resampled, [tail, 1 - tail])


def deal_rows(rows: int, random: np.random.Generator) -> Ints:
    """The group that each row is resampled with."""
    return random.permutation(rows) % max(1, min(rows, _GROUPS))


def draw_counts(items: int, resamples: int, random: np.random.Generator) -> Floats:
    """How often each bootstrap resample draws each item, as resamples × items."""
    draws = random.integers(items, size=(resamples, items), dtype=np.int32)
    return np.array([np.bincount(row, minlength=items) for row in draws], np.float64)


def paired_test(
    system: ArrayLike, baseline: ArrayLike, *, seed: int = 0, resamples: int = TEST_RESAMPLES
) -> Floats:
    """The two-sided p-value for equal means, by swapping the two values of each row at random.

    A row counts if both of its values are present. With no such row the result is NaN.
    """
    ours, theirs = np.asarray(system, np.float64), np.asarray(baseline, np.float64)
    if ours.shape != theirs.shape:
        raise InputError(f"A paired test needs values in pairs, but got {ours.shape} and {theirs.shape}.")
    random = np.random.default_rng(seed)
    sums, counts = _group(ours - theirs, random)
    total = sums.sum(axis=0)
    # A swap that ties with the real difference must count, however its sum was rounded.
    observed = np.abs(total) - 1e-12 * np.abs(sums).sum(axis=0)
    as_extreme = np.zeros(len(total))
    for done in range(0, resamples, _RESAMPLES_AT_ONCE):
        shape = (min(_RESAMPLES_AT_ONCE, resamples - done), len(sums) // 8 + 1)
        swapped = np.unpackbits(random.integers(256, size=shape, dtype=np.uint8), axis=1, count=len(sums))
        as_extreme += (np.abs(total - 2 * (swapped.astype(np.float64) @ sums)) >= observed).sum(axis=0)
    return _shaped_like(ours, np.where(counts.any(axis=0), (as_extreme + 1) / (resamples + 1), np.nan))


def holm(p_values: ArrayLike) -> Floats:
    """Holm's correction, with all the values as one family. NaN stays NaN and is not counted."""
    adjusted = np.array(p_values, np.float64)
    order = np.argsort(adjusted, axis=None)[: np.count_nonzero(~np.isnan(adjusted))]
    scaled = adjusted.flat[order] * np.arange(len(order), 0, -1)
    adjusted.flat[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def _group(values: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The sum and the count of the values present in each group, as groups × columns."""
    matrix = values[:, None] if values.ndim == 1 else values
    group_of_row = deal_rows(len(matrix), random)
    groups = group_of_row.max(initial=0) + 1
    sums, counts = np.zeros((2, groups, matrix.shape[1]))
    for index, column in enumerate(matrix.T):
        present = ~np.isnan(column)
        sums[:, index] = np.bincount(group_of_row, np.where(present, column, 0), groups)
        counts[:, index] = np.bincount(group_of_row, present, groups)
    return sums, counts


def _shaped_like(values: Floats, results: Floats) -> Floats:
    return results[0] if values.ndim == 1 else results
