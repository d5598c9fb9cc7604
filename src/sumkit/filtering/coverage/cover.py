"""Lazy greedy ranking by the weight of terms newly covered per token."""

import numpy as np

from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document, missing_for
from sumkit.filtering.scorers import Ranking
from sumkit.jit import Bools, Floats, Ints, kernel

# A gain this close to the best stale one is taken. Otherwise near-equal lines are rescored each time.
_GOOD_ENOUGH = 0.98
_LONGEST_CHAIN = 64
# A "Yes." may come again, as the reply to another question.
_LARGEST_REPLY = 5
# A heading or label serves later sentences too. At full cost, it would keep the choice out of new sections.
_CONTEXT_SHARE = 0.4
# What was worth saying in several places ranks within this share of the document's tokens.
_LATEST_ECHO = 0.5


def rank_by_coverage(
    document: Document,
    terms: Terms,
    weights: Floats,
    boosts: Floats,
    first: Ints,
    discount: float,
    overhead: float,
) -> Ranking:
    """Rank units after the `first` ones. A unit is judged together with those it requires.

    A term's weight shrinks by `discount` each time it is covered, a unit's gain is multiplied by its boost,
    and `overhead` tokens are added to each cost, which holds back fragments. A repeat never comes.
    """
    order, scores = _rank(
        terms,
        document.requires,
        document.is_content,
        document.sizes,
        weights.astype(np.float64),
        boosts.astype(np.float64),
        first,
        discount,
        overhead,
    )
    if terms.echoes.max(initial=-1) >= 0:
        order = _with_echoes_together(order, scores, terms.echoes, document.sizes, first)
    return Ranking(order, scores / (scores.max(initial=0) or 1))


def _with_echoes_together(order: Ints, scores: Floats, echoes: Ints, sizes: Ints, first: Ints) -> Ints:
    """The same words from other speakers, or under other headings, follow the first. `scores` follow suit.

    They cover no new term, so they would be the first to go, and a vote of 4 to 1 would read as a tie.
    """
    places = np.flatnonzero(echoes[order] >= 0)
    if not len(places):
        return order
    groups, spent = echoes[order[places]], sizes[order].cumsum()
    room_before = _LATEST_ECHO * spent[-1] - sizes[order[places]].sum()
    leaders = np.full(len(echoes), max(spent.searchsorted(room_before) - 1, 0))
    # A pin, or the best match for a query, was asked for under its heading alone.
    leads = ~np.isin(order[places], first)
    np.minimum.at(leaders, groups[leads], places[leads])
    ranks = np.arange(len(order))
    ranks[places] = np.minimum(places, leaders[groups])
    scores[order[places]] = np.maximum(scores[order[places]], scores[order[ranks[places]]])
    return order[ranks.argsort(kind="stable")]


@kernel
def _sift_down(heap: Ints, size: int, keys: Floats, place: int) -> None:
    """Of equal keys, the earlier unit comes first."""
    unit = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and (keys[heap[child + 1]], heap[child]) > (keys[heap[child]], heap[child + 1]):
            child += 1
        if (keys[unit], heap[child]) > (keys[heap[child]], unit):
            break
        heap[place], place = heap[child], child
    heap[place] = unit


@kernel
def _gain(terms: Terms, weights: Floats, unit: int) -> float:
    gain = 0.0
    for i in range(terms.offsets[unit], terms.offsets[unit + 1]):
        gain += weights[terms.members[i]]
    return gain


@kernel
def _rank(
    terms: Terms,
    requires: Ints,
    is_content: Bools,
    sizes: Ints,
    weights: Floats,
    boosts: Floats,
    first: Ints,
    discount: float,
    overhead: float,
) -> tuple[Ints, Floats]:
    count = len(sizes)
    keys, scores = np.empty(count), np.zeros(count)
    heap, order, group = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    kept, said = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    size = ranked = forced = 0
    for unit in range(count):
        keys[unit] = boosts[unit] * _gain(terms, weights, unit) / (sizes[unit] + overhead)
        heap[size] = unit
        size += is_content[unit] and keys[unit] > 0
    for place in range(size // 2, -1, -1):
        _sift_down(heap, size, keys, place)

    while size or forced < len(first):
        is_forced = forced < len(first)
        unit = first[forced] if is_forced else heap[0]
        members = -1 if kept[unit] else missing_for(requires, kept, unit, group, _LONGEST_CHAIN)
        gain, cost = 0.0, overhead
        for member in group[: max(members, 0)]:
            cost += sizes[member] * (1 if is_content[member] else _CONTEXT_SHARE)
            if is_content[member]:
                gain += boosts[member] * _gain(terms, weights, member)
                if (
                    said[terms.twins[member]]
                    and not is_forced
                    and (member == unit or sizes[member] > _LARGEST_REPLY)
                ):
                    members = -1
        if is_forced:
            forced += 1
        elif members > 0 and gain / cost < _GOOD_ENOUGH * keys[unit]:
            keys[unit] = gain / cost
            _sift_down(heap, size, keys, np.int64(0))  # type: ignore[arg-type]
            continue
        else:
            size -= 1
            heap[0] = heap[size]
            _sift_down(heap, size, keys, np.int64(0))  # type: ignore[arg-type]
        if members > 0 and not is_content[unit]:  # a pinned heading
            order[ranked] = unit
            ranked += 1
        for member in group[: max(members, 0)]:
            kept[member], scores[member] = True, gain / cost
            if not is_content[member]:
                continue
            # Where the group proves too large, a smaller part of it may still fit.
            order[ranked] = member
            ranked += 1
            said[terms.twins[member]] = True
            for i in range(terms.offsets[member], terms.offsets[member + 1]):
                weights[terms.members[i]] *= discount
    return order[:ranked], scores
