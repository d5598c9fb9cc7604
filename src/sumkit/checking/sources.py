"""The few sentences of a document that hold a summary sentence's words and word pairs."""

from typing import NamedTuple

import numpy as np

from sumkit.jit import Bools, Floats, Ints, kernel

# A function word's weight, as a share of what its rarity in the document would give it.
_FUNCTION_WEIGHT = 0.2
# A pair's weight, as a share of its words' mean.
_PAIR_WEIGHT = 0.6
# Of two sentences that hold as much, the shorter wins, and so does a neighbour of one already chosen.
_LENGTH_COST, _NEIGHBOUR_BONUS, _NEAR = 0.002, 1.25, 2


class Postings(NamedTuple):
    """Word w occurs at entries `offsets[w]:offsets[w + 1]`."""

    offsets: Ints
    units: Ints
    positions: Ints  # among the document's words, or -1 for a speaker's name, which counts in every turn
    weights: Floats  # for each word: how few units hold it


@kernel
def build_postings(
    ids: Ints, units: Ints, positions: Ints, vocabulary: int
) -> tuple[Ints, Ints, Ints, Floats]:
    offsets = np.zeros(vocabulary + 1, np.int64)
    for word in ids:
        offsets[word + 1] += 1
    offsets = offsets.cumsum()
    free, holders = offsets[:-1].copy(), np.zeros(vocabulary)
    sorted_units, sorted_positions = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    total = 0
    for entry in range(len(ids)):
        word, slot = ids[entry], free[ids[entry]]
        holders[word] += slot == offsets[word] or sorted_units[slot - 1] != units[entry]
        sorted_units[slot], sorted_positions[slot] = units[entry], positions[entry]
        free[word], total = slot + 1, max(total, units[entry] + 1)
    return offsets, sorted_units, sorted_positions, np.log(1 + (total + 1) / np.maximum(holders, 1))


@kernel
def match_terms(
    sentence: Ints, is_function: Bools, document: Ints, postings: Postings, unit_count: int
) -> tuple[Bools, Floats]:
    """Which units hold each term, and each term's weight. The words come first, then the pairs.

    `sentence` has the document's word ids, and -1 for a word that it lacks.
    """
    size = len(sentence)
    holds, weights = np.zeros((max(2 * size - 1, 0), unit_count), np.bool_), np.zeros(max(2 * size - 1, 0))
    for i in range(size):
        word = sentence[i]
        weights[i] = postings.weights[word] if word >= 0 else np.log(2 + unit_count)
        weights[i] *= _FUNCTION_WEIGHT if is_function[i] else 1
        if i:
            weights[size + i - 1] = _PAIR_WEIGHT * (weights[i - 1] + weights[i]) / 2
        if word < 0:
            continue
        for entry in range(postings.offsets[word], postings.offsets[word + 1]):
            unit, position = postings.units[entry], postings.positions[entry]
            holds[i, unit] = True
            if i and position > 0 and document[position - 1] == sentence[i - 1]:
                holds[size + i - 1, unit] = True
    return holds, weights


@kernel
def choose_units(
    holds: Bools, weights: Floats, lengths: Ints, most: int, discount: float
) -> tuple[Ints, Floats]:
    """A greedy cover: units in order of choice, and the share of the weight that each one adds.

    `discount` is what is left of a term's weight once it is covered.
    """
    left, total = weights.copy(), weights.sum()
    chosen, shares = np.empty(most, np.int64), np.empty(most)
    factors = 1 / (1 + _LENGTH_COST * lengths)
    for count in range(most):
        gains = np.zeros(len(lengths))
        for term in range(len(left)):
            for unit in range(len(lengths)):
                gains[unit] += left[term] * holds[term, unit]
        values = gains * factors
        if len(values) == 0 or values.max() <= 0:
            return chosen[:count], shares[:count]
        best = values.argmax()
        chosen[count], shares[count], factors[best] = best, gains[best] / total, 0
        factors[max(best - _NEAR, 0) : best + _NEAR + 1] *= _NEIGHBOUR_BONUS
        for term in range(len(left)):
            left[term] *= discount if holds[term, best] else 1
    return chosen, shares


@kernel
def found_shares(holds: Bools, is_function: Bools) -> tuple[float, float]:
    """The shares of a sentence's content words, and of its word pairs, that are anywhere in the document."""
    size, words, content, pairs = len(is_function), 0, 0, 0
    only_function_words = is_function.all()
    for term in range(len(holds)):
        if term >= size:
            pairs += holds[term].any()
        elif only_function_words or not is_function[term]:
            words, content = words + holds[term].any(), content + 1
    return words / max(content, 1), pairs / (size - 1) if size > 1 else words / max(content, 1)


@kernel
def find_copies(sentence: Ints, document: Ints, postings: Postings) -> Ints:
    """Every position from which the document has the sentence's words, all of which it must know."""
    rarest = postings.weights[sentence].argmax()
    entries = postings.positions[postings.offsets[sentence[rarest]] : postings.offsets[sentence[rarest] + 1]]
    starts, count = entries - rarest, 0
    for start in starts.copy():
        same = 0
        while (
            start >= 0
            and same < len(sentence) <= len(document) - start
            and document[start + same] == sentence[same]
        ):
            same += 1
        if same == len(sentence):
            starts[count], count = start, count + 1
    return starts[:count]
