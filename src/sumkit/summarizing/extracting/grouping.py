"""Cutting the evidence into groups of about equal size, where the subject changes."""

from itertools import accumulate, pairwise

from sumkit.filtering.document import BEFORE
from sumkit.summarizing.extracting.evidence import Evidence

# What a cut is worth, as a share of a group's size by which it may miss the even place.
_NEW_SECTION, _GAP, _PARTS_A_PAIR = 0.35, 0.15, -1.0


def split_evenly(evidence: Evidence, units: list[int], count: int) -> list[list[int]]:
    """At most `count` runs of `units`, none of them empty."""
    ends = list(accumulate(evidence.words[unit] for unit in units))
    size, cuts = max(ends[-1], 1) / count if units else 0, [0]
    worth = [_worth(evidence, *pair) for pair in pairwise(units)]
    for part in range(1, count):
        places = range(cuts[-1] + 1, len(units))
        if places:
            cuts.append(min(places, key=lambda place: abs(ends[place - 1] / size - part) - worth[place - 1]))
    return [units[start:end] for start, end in zip(cuts, [*cuts[1:], len(units)], strict=True) if start < end]


def _worth(evidence: Evidence, left: int, right: int) -> float:
    document = evidence.document
    if document.requires[right, BEFORE] == left:
        return _PARTS_A_PAIR
    if document.heading_of(left) != document.heading_of(right):
        return _NEW_SECTION
    return _GAP * (right > left + 1)
