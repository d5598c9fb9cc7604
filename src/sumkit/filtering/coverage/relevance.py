"""How relevant each sentence is to a query, and how filters of format 1 judge that: by shared words alone."""

from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage.terms import Terms, terms_shared_with
from sumkit.filtering.document import GOVERNOR, Document
from sumkit.jit import Bools, Floats, kernel

_MOST_QUERY_TERMS = 64
# In words. An answer seldom repeats the question, but it tends to follow a sentence that does.
_REACH_AHEAD, _REACH_BACK = 300, 120
_HALF_SATURATED = 2.0
# A full match with a query multiplies a sentence's gain by e to these powers.
_SENTENCE_MATCH, _PASSAGE_MATCH = 2.1, 4.9


class Relevance(NamedTuple):
    boosts: Floats  # a factor on each unit's gain
    match: Floats  # of each unit itself with the query, from 0 to 1
    best: int  # the unit to take first, if any matches
    bearing: Bools  # the units that bear on the query

    @classmethod
    def none(cls, units: int) -> Relevance:
        return cls(np.ones(units), np.zeros(units), 0, np.zeros(units, np.bool_))


def relevance_by_words(document: Document, terms: Terms, commonness: Floats, query: str) -> Relevance:
    counts = np.bincount(terms.members, minlength=len(terms.hashes))
    wanted = np.flatnonzero(terms_shared_with(terms, query) & (counts > 0))
    weights = np.log1p((len(document) - counts[wanted] + 0.5) / (counts[wanted] + 0.5))
    weights *= 1.1 - commonness[terms.pairs[wanted]].min(axis=1)
    weights[wanted >= terms.word_count] /= 2
    best = np.argsort(-weights, kind="stable")[:_MOST_QUERY_TERMS]

    lengths = np.diff(document.word_offsets)
    fading = np.exp(-lengths / _REACH_AHEAD), np.exp(-lengths / _REACH_BACK)
    governors = document.requires[:, GOVERNOR]
    match, passage = np.zeros((2, len(document)))
    for term, weight in zip(wanted[best], weights[best], strict=True):
        # The spare last entry is what a unit without a heading or label reads.
        holds = np.bincount(terms.owners[terms.members == term], minlength=len(document) + 1).astype(
            np.float64
        )
        match += weight * np.maximum(holds[:-1], holds[governors] / 2)
        nearby = spread(holds[:-1], *fading)
        passage += weight * nearby / (nearby + _HALF_SATURATED)
    match *= document.is_content / (1 + lengths / 80)
    match, passage = match / (match.max(initial=0) or 1), passage / (passage.max(initial=0) or 1)
    boosts = np.exp(_SENTENCE_MATCH * match + _PASSAGE_MATCH * passage)
    return Relevance(boosts, match, int(match.argmax()), match + passage > 0.5)


@kernel
def spread(values: Floats, fading_ahead: Floats, fading_back: Floats) -> Floats:
    """Each value added to the units on both sides, fading with each unit that it passes."""
    sums = np.empty(len(values))
    carried = 0.0
    for unit in range(len(values)):
        sums[unit] = carried = carried * fading_ahead[unit] + values[unit]
    carried = 0.0
    for unit in range(len(values) - 1, -1, -1):
        sums[unit] += carried * fading_back[unit]
        carried = carried * fading_back[unit] + values[unit]
    return sums
