"""Which part each row goes to: by the rank of a measure, or at random in given ratios."""

import numpy as np

from sumkit.auditing.duplicates import first_rows, link_rows
from sumkit.auditing.survey import Survey
from sumkit.errors import InputError
from sumkit.jit import Floats, Ints, kernel


def by_rank(values: Floats, parts: int) -> Ints:
    """Parts equal to within a row, lowest values first. A missing value is lowest; ties keep their order."""
    if parts > len(values):
        raise InputError(f"{len(values):,} rows cannot make {parts:,} parts. Ask for fewer with `parts`.")
    assigned = np.empty(len(values), np.int64)
    assigned[np.nan_to_num(values, nan=-1).argsort(kind="stable")] = (
        np.arange(len(values)) * parts // len(values)
    )
    return assigned


def linked_rows(survey: Survey) -> Ints:
    """For each row, the first that must share its part, through repeated documents and groups."""
    if not len(survey.groups):
        return survey.clusters
    named = np.array([bool(name) for name in survey.group_names])[survey.groups]
    return link_rows(
        survey.clusters.copy(), np.where(named, first_rows(survey.groups), np.arange(len(survey)))
    )


def by_ratios(links: Ints, shares: Floats, seed: int) -> Ints:
    """Deal whole sets of linked rows into parts that come as close to `shares` as they allow."""
    _, units, sizes = np.unique(links, return_inverse=True, return_counts=True)
    if len(sizes) < len(shares):
        raise InputError(
            f"The rows make only {len(sizes)} sets that can be kept apart, too few for {len(shares)} splits. "
            "Rows stay together if they share a group or a document. Group by a finer column, or add data."
        )
    targets = np.maximum(np.diff(np.round(np.cumsum(shares) * len(links)), prepend=0), 1)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Sets too big for the smallest part go first, while there is room. Single rows even things out last.
    turns = np.where(sizes > targets.min(), -sizes, sizes == 1)
    return _deal(sizes, order[turns[order].argsort(kind="stable")], targets)[units]


@kernel
def _deal(sizes: Ints, order: Ints, targets: Floats) -> Ints:
    """Each set goes to the relatively emptiest part with room for it, or else where it overflows least."""
    parts, room, empty = np.empty(len(sizes), np.int64), targets.copy(), len(targets)
    for turn in range(len(order)):
        size, chosen, best = sizes[order[turn]], 0, -np.inf
        for part in range(len(targets)):
            need = room[part] / targets[part] if size <= room[part] else room[part] - size
            if need > best and (len(order) - turn > empty or room[part] == targets[part]):
                chosen, best = part, need
        empty -= room[chosen] == targets[chosen]
        room[chosen] -= size
        parts[order[turn]] = chosen
    return parts
