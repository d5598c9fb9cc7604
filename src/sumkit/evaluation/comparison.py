"""Intervals, paired tests and slices. They read each row's measures, and never the texts."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from sumkit.jit import Floats, Ints
from sumkit.measures.catalogue import PRINTED
from sumkit.measures.correlation import Agreement, agreement
from sumkit.measures.measure import Metric
from sumkit.measures.scores import ScoreColumns, Scores
from sumkit.measures.significance import TEST_RESAMPLES, Estimate, bootstrap_interval, holm, paired_test

ALPHA = 0.05
# Columns are resampled together, for speed, but only this many values are copied at once.
_VALUES_AT_ONCE = 8_000_000

Systems = Mapping[str, ScoreColumns]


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


@dataclass(frozen=True, repr=False, eq=False)
class Scoreboard:
    """Each row's measures, and the statistics that follow from them on first use."""

    systems: dict[str, Scores]
    metrics: list[Metric]
    """Those that are printed and tested."""
    facts: ScoreColumns
    """What the rows are like whatever the system: reference_words, document_words, reference_coverage."""
    baseline: str
    rivals: list[str]
    """The systems but for the oracle, which reads the reference and so is a ceiling."""
    seed: int
    signature: str
    ratings: list[str]
    """The measures that the others are held against."""
    correlation: str

    @property
    def mean(self) -> dict[str, dict[str, float | None]]:
        """For each system, the plain mean of each measure."""
        return {name: scores.mean for name, scores in self.systems.items()}

    @cached_property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        """For each system, each measure's mean and 95% interval."""
        return estimate(self._columns, self.seed)

    @cached_property
    def differences(self) -> dict[str, dict[str, Difference]]:
        """For each system but the baseline, the paired test of each printed measure."""
        return compare(self._columns, self.baseline, self.seed, self.metrics)

    @cached_property
    def slices(self) -> dict[str, list[Slice]]:
        """Thirds by document_words and reference_coverage or, without documents, by reference_words."""
        facts = [fact for fact in self.facts if fact != "reference_words"] or list(self.facts)
        columns = printed(self._columns, self.metrics)
        return {fact: thirds(columns, self.facts[fact], self.seed) for fact in facts}

    @cached_property
    def agreement(self) -> dict[str, dict[str, Agreement]]:
        """For each column of ratings, how well each printed measure agrees with it."""

        def matrix(column: str) -> Floats:
            return np.column_stack([columns[column] for columns in self._columns.values()])

        others = [metric.column for metric in self.metrics if metric.column not in self.ratings]
        return {
            rating: {
                column: agreement(matrix(column), matrix(rating), self.correlation, self.seed)
                for column in others
            }
            for rating in self.ratings
        }

    @property
    def _columns(self) -> dict[str, ScoreColumns]:
        return {name: scores.columns for name, scores in self.systems.items()}


def estimate(
    systems: Systems, seed: int, rows: Ints | slice = slice(None), expanded: bool = True
) -> dict[str, dict[str, Estimate]]:
    """Each system's estimate of each measure."""
    matrices = _matrices(values[rows] for columns in systems.values() for values in columns.values())
    intervals = (bootstrap_interval(matrix, seed=seed, expanded=expanded) for matrix in matrices)
    found = chain.from_iterable(map(np.transpose, intervals))
    return {name: {key: Estimate(*next(found).tolist()) for key in systems[name]} for name in systems}


def resamples_for(systems: Sized, metrics: Sequence[Metric]) -> int:
    """Enough swaps that the smallest p-value still comes out at 0.01 after Holm's correction."""
    largest_family = max(map(len, [*by_table(PRINTED).values(), *by_table(metrics).values()]))
    return max(TEST_RESAMPLES, 100 * (len(systems) - 1) * largest_family)


def compare(
    systems: Systems, baseline: str, seed: int, metrics: Sequence[Metric] = PRINTED, expanded: bool = True
) -> dict[str, dict[str, Difference]]:
    """Every other system against the baseline, on each of `metrics` that was measured."""
    base = printed(systems, metrics)[baseline]
    pairs = [(name, measure) for name in systems if name != baseline for measure in base]
    results = np.empty((0, 4))
    for gaps in _matrices(systems[name][measure] - base[measure] for name, measure in pairs):
        p = paired_test(gaps, np.zeros_like(gaps), seed=seed, resamples=resamples_for(systems, metrics))
        interval = bootstrap_interval(gaps, seed=seed, expanded=expanded)
        results = np.vstack([results, np.transpose([*interval, p])])
    corrected = np.empty(len(pairs))
    for family in by_table(metrics).values():
        members = np.isin([measure for _, measure in pairs], [metric.column for metric in family])
        corrected[members] = holm(results[members, 3])
    differences: dict[str, dict[str, Difference]] = {}
    for (name, measure), values in zip(pairs, np.column_stack([results, corrected]).tolist(), strict=True):
        differences.setdefault(name, {})[measure] = Difference(*values)
    return differences


def p_text(p: float, p_holm: float) -> str:
    """The corrected value, rounded up. The test cannot tell apart those below one in its number of swaps."""
    sign = "≤" if p <= 1 / TEST_RESAMPLES or p_holm < 0.001 else "="
    return "" if math.isnan(p) else f"p {sign} {math.ceil(round(p_holm * 1000, 6)) / 1000:.3f}"


def thirds(systems: Systems, fact: Floats, seed: int) -> list[Slice]:
    """Rows with a low, middle and high value. Equal values stay together, so there may be fewer parts."""
    present = np.flatnonzero(~np.isnan(fact))
    if not len(present):
        return []
    part = np.quantile(fact[present], [1 / 3, 2 / 3], method="inverted_cdf").searchsorted(fact[present])
    parts = (present[part == index] for index in range(3))
    return [
        Slice(float(fact[rows].min()), float(fact[rows].max()), len(rows), estimate(systems, seed, rows))
        for rows in parts
        if len(rows)
    ]


def printed(systems: Systems, metrics: Sequence[Metric] = PRINTED) -> Systems:
    keys = [metric.column for metric in metrics]
    return {name: {key: columns[key] for key in keys if key in columns} for name, columns in systems.items()}


def by_table(metrics: Iterable[Metric]) -> dict[str, list[Metric]]:
    """The metrics of each printed table."""
    tables: dict[str, list[Metric]] = {}
    for metric in metrics:
        if metric.table:
            tables.setdefault(metric.table, []).append(metric)
    return tables


def _matrices(columns: Iterable[Floats]) -> Iterator[Floats]:
    columns = iter(columns)
    for first in columns:
        yield np.array([first, *islice(columns, _VALUES_AT_ONCE // len(first))]).T
