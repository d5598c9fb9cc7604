"""The n-grams that two texts share, as small integers.

An n-gram's *name* is 1 + the position where it first occurs in `text`, or 0 if it never does.
Names are exact, and index short arrays. Word names give bigram names, those give trigram names, and so on.
"""

import numpy as np

from sumkit.jit import Ints, kernel

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@kernel
def name_words(text: Ints, other: Ints, scratch: Ints) -> tuple[Ints, Ints]:
    """The names of both texts' words. `scratch` holds a uint32 zero for each word id, and is left so."""
    text_names, other_names = np.empty(len(text), np.uint32), np.empty(len(other), np.uint32)
    for i in range(len(text) - 1, -1, -1):
        scratch[np.uint32(text[i])] = i + 1
    for i in range(len(text)):
        text_names[i] = scratch[np.uint32(text[i])]
    for i in range(len(other)):
        other_names[i] = scratch[np.uint32(other[i])]
    for i in range(len(text)):
        scratch[np.uint32(text[i])] = 0
    return text_names, other_names


@kernel
def name_longer(text: Ints, other: Ints) -> tuple[Ints, Ints]:
    """From the names of n-grams, those of (n + 1)-grams: each is a pair of overlapping n-grams."""
    text_names = np.empty(max(len(text) - 1, 0), np.uint32)
    other_names = np.zeros(max(len(other) - 1, 0), np.uint32)
    size = 64
    while size < 8 * len(text):
        size *= 2
    table, mask = np.zeros(size, np.uint32), np.uint64(size - 1)
    for i in range(len(text_names)):
        slot = _slot(table, mask, text, text[i], text[i + 1])
        if not table[slot]:
            table[slot] = i + 1
        text_names[i] = table[slot]

    # Listing the candidates first avoids a branch that a processor cannot predict.
    candidates, count = np.empty(len(other), np.uint32), np.uint64(0)
    for i in range(len(other_names)):
        candidates[count] = i
        count += np.uint64((other[i] != 0) & (other[i + 1] != 0))
    for k in range(count):
        at = candidates[k]
        other_names[at] = table[_slot(table, mask, text, other[at], other[at + 1])]
    return text_names, other_names


@kernel
def _slot(table: Ints, mask: np.uint64, text: Ints, first: int, second: int) -> np.uint64:
    key = np.uint64(first) * _GOLDEN_RATIO + np.uint64(second)
    slot = (key * _GOLDEN_RATIO >> np.uint64(32)) & mask
    while table[slot] and (text[table[slot] - 1] != first or text[table[slot]] != second):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def count_names(names: Ints, size: int) -> Ints:
    """How often each name from 0 to `size` occurs."""
    counts = np.zeros(size + 1, np.int32)
    for i in range(len(names)):
        counts[names[i]] += 1
    return counts


@kernel
def clipped_overlap(text: Ints, other: Ints) -> int:
    """ROUGE's count of matches: each n-gram counts as often as the text with fewer of it has it."""
    unmatched, hits = count_names(text, len(text)), 0
    for i in range(len(other)):
        hits += unmatched[other[i]] > 0
        unmatched[other[i]] -= 1
    return hits


@kernel
def chain_names(names: Ints, size: int) -> tuple[Ints, Ints]:
    """Each name's first position, and each position's next of the same name. -1 stands for none."""
    first, following = np.full(size + 1, -1, np.int32), np.empty(len(names), np.int32)
    for i in range(len(names) - 1, -1, -1):
        following[i] = first[names[i]]
        first[names[i]] = i
    return first, following
