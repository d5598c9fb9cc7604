"""Intervals, paired tests and slices. They read each row's measures, and never the texts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from sumkit.evaluation.measures import FAMILIES, MEASURES
from sumkit.jit import Floats, Ints
from sumkit.measures.scores import Columns
from sumkit.measures.significance import TEST_RESAMPLES, bootstrap_interval, holm, paired_test

ALPHA = 0.05
# Columns are resampled together, for speed, but only this many values are copied at once.
_VALUES_AT_ONCE = 8_000_000

Systems = Mapping[str, Columns]


class Estimate(NamedTuple):
    """A mean and its 95% interval. What cannot be estimated is NaN."""

    mean: float
    low: float
    high: float


class Difference(NamedTuple):
    """A system minus the baseline, over the rows where both have a value."""

    mean: float
    low: float
    high: float
    p: float
    p_holm: float

    @property
    def significant(self) -> bool:
        return self.p_holm <= ALPHA


@dataclass(frozen=True)
class Slice:
    """The rows whose value of some fact lies from `low` to `high`, both included."""

    low: float
    high: float
    rows: int
    estimates: dict[str, dict[str, Estimate]]


def estimate(systems: Systems, seed: int, rows: Ints | slice = slice(None)) -> dict[str, dict[str, Estimate]]:
    """Each system's estimate of each measure."""
    matrices = _matrices(values[rows] for own in systems.values() for values in own.values())
    found = (
        row for matrix in matrices for row in np.transpose(bootstrap_interval(matrix, seed=seed)).tolist()
    )
    return {name: {measure: Estimate(*next(found)) for measure in own} for name, own in systems.items()}


def resamples_for(systems: Systems) -> int:
    """Enough swaps that the smallest p-value still comes out at 0.01 after Holm's correction."""
    most_tests = (len(systems) - 1) * max(map(len, FAMILIES.values()))
    return max(TEST_RESAMPLES, 100 * most_tests)


def compare(systems: Systems, baseline: str, seed: int) -> dict[str, dict[str, Difference]]:
    """Every other system against the baseline, on each printed measure."""
    base = printed(systems)[baseline]
    pairs = [(name, measure) for name in systems if name != baseline for measure in base]
    results = np.empty((0, 4))
    for gaps in _matrices(systems[name][measure] - base[measure] for name, measure in pairs):
        p = paired_test(gaps, np.zeros_like(gaps), seed=seed, resamples=resamples_for(systems))
        results = np.vstack([results, np.transpose([*bootstrap_interval(gaps, seed=seed), p])])
    corrected = np.empty(len(pairs))
    for family in FAMILIES.values():
        members = np.isin([measure for _, measure in pairs], [measure.column for measure in family])
        corrected[members] = holm(results[members, 3])
    differences: dict[str, dict[str, Difference]] = {}
    for (name, measure), values in zip(pairs, np.column_stack([results, corrected]).tolist(), strict=True):
        differences.setdefault(name, {})[measure] = Difference(*values)
    return differences


def thirds(systems: Systems, fact: Floats, seed: int) -> list[Slice]:
    """Rows with a low, middle and high value. Equal values stay together, so there may be fewer parts."""
    present = np.flatnonzero(~np.isnan(fact))
    if not len(present):
        return []
    part = np.quantile(fact[present], [1 / 3, 2 / 3], method="inverted_cdf").searchsorted(fact[present])
    return [
        Slice(
            fact[rows].min().item(),
            fact[rows].max().item(),
            len(rows),
            estimate(printed(systems), seed, rows),
        )
        for rows in (present[part == index] for index in range(3))
        if len(rows)
    ]


def printed(systems: Systems) -> Systems:
    columns = [measure.column for measure in MEASURES]
    return {
        name: {column: own[column] for column in columns if column in own} for name, own in systems.items()
    }


def _matrices(columns: Iterable[Floats]) -> Iterator[Floats]:
    columns = iter(columns)
    for first in columns:
        yield np.array([first, *islice(columns, _VALUES_AT_ONCE // len(first))]).T
