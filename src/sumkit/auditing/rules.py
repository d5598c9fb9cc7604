"""Dropping rows by their faults and measures. Every row read goes to the kept file or the rejected one."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sumkit.auditing.faults import DROPPED_BY_DEFAULT, FAULTS, earlier_copies, earlier_near_copies, row_faults
from sumkit.auditing.survey import Survey, split_rank
from sumkit.datasets.writers import TableWriter
from sumkit.errors import InputError
from sumkit.jit import Bools, Ints
from sumkit.measures.catalogue import METRICS, find_metric
from sumkit.measures.measure import Metric

_FAULT_SETS = {"default": DROPPED_BY_DEFAULT, "all": tuple(FAULTS), "none": ()}


@dataclass(frozen=True)
class Rules:
    faults: frozenset[str]
    minimum: Mapping[str, float]
    maximum: Mapping[str, float]

    def check(self, metrics: dict[str, Metric]) -> None:
        for name, bound in (*self.minimum.items(), *self.maximum.items()):
            share = find_metric(name, metrics).share
            least = 0 if share or name in METRICS else -np.inf
            if not (isinstance(bound, int | float) and least <= bound <= (1 if share else np.inf)):
                scale = "a share from 0 to 1 (tables print it ×100)" if share else "a number from 0 up"
                raise InputError(f"The threshold for {name} is {bound!r}, but {name} is {scale}.")
        for name in self.minimum.keys() & self.maximum.keys():
            if self.minimum[name] > self.maximum[name]:
                raise InputError(f"The minimum of {name} is above its maximum, so no row could be kept.")

    @property
    def wanted(self) -> set[str]:
        return {*self.faults, *self.minimum, *self.maximum}


def named_faults(drop: str | Iterable[str]) -> frozenset[str]:
    """Faults, or "default", "all" or "none", in a list or parted by commas."""
    names = re.findall(r"[^,\s]+", (drop if isinstance(drop, str) else ",".join(drop)).replace("-", "_"))
    for name in names:
        if name not in FAULTS and name not in _FAULT_SETS:
            raise InputError(f"{name!r} is not a fault. Choose from: {', '.join([*FAULTS, *_FAULT_SETS])}.")
    return frozenset(fault for name in names for fault in _FAULT_SETS.get(name, [name]))


@dataclass(frozen=True)
class Verdicts:
    reasons: dict[str, Bools]
    rejected: Bools
    same_as: Ints
    """The row that a rejected one repeats, or -1."""


def judge(survey: Survey, rules: Rules, cleaned: int) -> Verdicts:
    """The first `cleaned` splits are being cleaned. The others only hold documents that they must not."""
    values, held_out = survey.values, survey.splits >= cleaned
    reasons = {name: flags for name, flags in row_faults(survey).items() if name in rules.faults}
    reasons |= {f"{name}<{bound:g}": values[name] < bound for name, bound in rules.minimum.items()}
    reasons |= {f"{name}>{bound:g}": values[name] > bound for name, bound in rules.maximum.items()}
    rejected = np.logical_or.reduce([np.zeros(len(survey), bool), *reasons.values()]) & ~held_out

    # Only a row that is kept can make another redundant: the last sound copy of a document is never lost.
    same_as = np.full(len(survey), -1)
    for fault in ("leak", "duplicate", "near_duplicate"):
        if fault in rules.faults:
            if fault == "leak":
                others = _better_placed(survey, ~rejected, cleaned)
            elif fault == "duplicate":
                others = earlier_copies(survey, ~rejected)
            else:
                others = earlier_near_copies(survey, ~rejected)
            reasons[fault] = (others >= 0) & (same_as < 0) & ~held_out
            same_as[reasons[fault]] = others[reasons[fault]]
            rejected |= reasons[fault]
    return Verdicts({name: flags & ~held_out for name, flags in reasons.items()}, rejected, same_as)


def _better_placed(survey: Survey, kept: Bools, cleaned: int) -> Ints:
    """For each row, a kept row with its document in a split that has the better claim to it, or -1."""

    def claim(split: int) -> tuple[bool, int, int]:
        # A document stays where it is held out most strictly, so benchmarks keep their rows.
        return split >= cleaned, split_rank(survey.sources[split].name), split

    owners, claimed = np.full(len(survey), -1), np.zeros(len(survey), np.bool_)
    for split in sorted(range(len(survey.sources)), key=claim, reverse=True):
        rows = survey.splits == split
        if split < cleaned:
            owners = np.maximum(owners, survey.near_duplicates.among(rows, claimed))
        claimed |= rows & kept & (owners < 0)
    return owners


def rejected_schema(schema: pa.Schema) -> pa.Schema:
    """The data's columns, then `reasons` and `same_as`, renamed if the data has such columns."""
    for name in ("reasons", "same_as"):
        while name in schema.names:
            name += "_"
        schema = schema.append(pa.field(name, pa.string()))
    return schema


def write_split(
    survey: Survey, verdicts: Verdicts, split: int, kept: TableWriter, rejected: TableWriter
) -> None:
    dataset, start = survey.sources[split].dataset, survey.bounds[split]
    schema = rejected_schema(dataset.schema)
    for batch in dataset.batches():
        dropped = verdicts.rejected[start : start + batch.num_rows]
        kept.write(batch.filter(~dropped))
        if len(rows := start + np.flatnonzero(dropped)):
            reasons = [
                ", ".join(name for name, flags in verdicts.reasons.items() if flags[row]) for row in rows
            ]
            same_as = [_row_name(survey, row, split) for row in verdicts.same_as[rows].tolist()]
            rejected.write(pa.record_batch([*batch.filter(dropped).columns, reasons, same_as], schema=schema))
        start += batch.num_rows
    if rejected.rows > kept.rows:
        logging.getLogger("sumkit").warning(
            f"Most rows of {dataset.name} were rejected. Check the reasons; are the columns swapped?"
        )


def _row_name(survey: Survey, row: int, split: int) -> str | None:
    if row < 0:
        return None
    elsewhere = f"{survey.sources[survey.splits[row]].name}: " if survey.splits[row] != split else ""
    return elsewhere + survey.ids[row].as_py()
