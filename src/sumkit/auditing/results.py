"""What an audit found: figures for the whole, each split and each group, and the rows behind them."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.auditing.examples import AuditExample
from sumkit.auditing.survey import Survey
from sumkit.auditing.truncation import WINDOW_METRICS
from sumkit.jit import Bools, Ints
from sumkit.measures.measure import Metric

PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class Part:
    """The figures of a set of rows. A measure that none of them has is None."""

    rows: int
    mean: dict[str, float | None]
    percentiles: dict[str, dict[str, float] | None]
    content_by_tenth: list[float] | None
    faults: dict[str, int]
    faulty_rows: int
    """How many rows have one fault or more."""
    window_sample: int
    """How many of the rows `over_window` and `truncation_loss` are taken from."""

    @classmethod
    def of(
        cls, survey: Survey, metrics: dict[str, Metric], flags: dict[str, Bools], rows: Ints, sample: Ints
    ) -> Part:
        mean: dict[str, float | None] = dict.fromkeys(metrics)
        percentiles: dict[str, dict[str, float] | None] = dict.fromkeys(metrics)
        for name in metrics:
            values = survey.values[name][sample if name in WINDOW_METRICS else rows]
            if len(values := values[~np.isnan(values)]):
                mean[name] = float(values.mean())
                levels = np.percentile(values, PERCENTILES).tolist()
                percentiles[name] = dict(zip(map(str, PERCENTILES), levels, strict=True))
        located = rows[~np.isnan(survey.values["position"][rows])]
        tenths = survey.values["tenths"][located].mean(0, float).round(4).tolist() if len(located) else None
        faults = {name: int(flagged[rows].sum()) for name, flagged in flags.items()}
        faulty = np.logical_or.reduce([flagged[rows] for flagged in flags.values()])
        return cls(len(rows), mean, percentiles, tenths, faults, int(faulty.sum()), len(sample))


@dataclass(frozen=True)
class Finding:
    title: str
    evidence: str
    basis: str
    """What the advice rests on: "Published: …" or "Rule of thumb: …"."""
    command: str | None = None
    scope: str | None = None
    """The split or group that it holds for, if it does not hold for the data as a whole."""
    examples: tuple[str, ...] = ()
    """The kinds of example that show it."""


@dataclass(frozen=True, repr=False, eq=False)
class AuditFigures:
    survey: Survey
    metrics: dict[str, Metric]
    flags: dict[str, Bools]
    others: dict[str, Ints]
    whole: Part
    splits: dict[str, Part]
    group_by: str | None
    groups: dict[str, Part]
    findings: list[Finding]
    examples: list[AuditExample]
    window: str
    language: str | None
    signature: str

    @property
    def mean(self) -> dict[str, float | None]:
        return self.whole.mean

    @property
    def faults(self) -> dict[str, int]:
        return self.whole.faults

    @property
    def skipped(self) -> list[str]:
        return self.survey.skipped

    @cached_property
    def flagged(self) -> dict[str, dict[str, list[str]]]:
        """Row ids by fault and split: `audit.flagged["duplicate"]["train"]`."""
        survey, found = self.survey, {name: dict[str, list[str]]() for name in self.flags}
        for name, flags in self.flags.items():
            for source, start, end in zip(survey.sources, survey.bounds, survey.bounds[1:], strict=False):
                if len(rows := np.flatnonzero(flags[start:end])):
                    found[name][source.name] = survey.ids_of(start + rows)
        return found

    def table(self, start: int, end: int) -> pa.Table:
        """Rows start:end with their measures, a flag for each fault, and the row that each repeats."""
        survey, rows = self.survey, slice(start, end)
        names, splits = pa.array([source.name for source in survey.sources]), survey.splits[rows]
        numbers = np.arange(start, start + len(splits)) - np.array(survey.bounds)[splits] + 1
        columns = {"split": names.take(splits), "row": numbers, "id": survey.ids[rows]}
        if self.group_by:
            columns["group"] = pa.array(survey.group_names).take(survey.groups[rows])
        columns |= {name: pa.array(survey.values[name][rows], from_pandas=True) for name in self.metrics}
        columns |= {name: flags[rows] for name, flags in self.flags.items()}
        exact, near, leak = (self.others[name][rows] for name in ("duplicate", "near_duplicate", "leak"))
        earlier = np.maximum(exact, near)
        columns["duplicate_of"] = survey.ids.take(pa.array(earlier, mask=earlier < 0))
        columns["leak_split"] = names.take(pa.array(survey.splits[leak], mask=leak < 0))
        columns["leak_id"] = survey.ids.take(pa.array(leak, mask=leak < 0))
        return pa.table(columns)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self.whole) | {
            "findings": list(map(asdict, self.findings)),
            "splits": {name: asdict(part) for name, part in self.splits.items()},
            "group_by": self.group_by,
            "groups": {name: asdict(part) for name, part in self.groups.items()},
            "window": self.window,
            "signature": self.signature,
            "skipped": self.survey.skipped,
            "flagged": self.flagged,
        }
