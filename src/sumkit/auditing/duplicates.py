"""Equal and nearly equal texts, found from a hash and a 128-byte sketch of each.

The sketch is one-permutation MinHash over triples of tokens (Li et al. 2012), with a byte kept of each
minimum. The share of equal bytes in two sketches estimates the Jaccard similarity of their triples.
"""

import numpy as np

from sumkit.jit import Bools, Ints, kernel
from sumkit.measures.batch import Batch, Column
from sumkit.text.hashing import hash_pair, intern

SKETCH_BYTES = 128
# Texts are compared if four bytes in a row agree. Each is compared with only so many such texts at a time.
_RECENT = 8
# A row is compared with at most so many of its cluster, which bounds the time for a huge one.
_MOST_COMPARED = 2000
_SLOT_SHIFT = np.uint64(57)  # A hash's top seven bits pick one of the 128 slots.
_UNFILLED = np.uint64(2**64 - 1)


def fingerprints(batch: Batch, column: Column) -> tuple[Ints, Ints]:
    """Each text's hash, which ignores case and spacing, and its sketch."""
    tokens = batch.tokens()
    return _fingerprints(tokens.ids, tokens.vocabulary.hashes, tokens.offsets[column])


def first_rows(labels: Ints, among: Bools | None = None) -> Ints:
    """For each row, the first row with its label. With `among`, the first such row of those, or -1."""
    ids, firsts = intern(labels.astype(np.uint64, copy=False))
    if among is not None:
        rows = np.flatnonzero(among)
        firsts = np.full(len(firsts), len(labels))
        np.minimum.at(firsts, ids[rows], rows)
        firsts[firsts == len(labels)] = -1
    return firsts[ids]


def cluster_rows(hashes: Ints, sketches: Ints, has_text: Bools, similarity: float) -> Ints:
    """For each row, the first row that a chain of equal or nearly equal texts links it to."""
    rows = np.arange(len(hashes))
    parents = np.where(has_text, first_rows(hashes), rows)
    distinct = np.flatnonzero(has_text & (parents == rows))
    if similarity < 1:
        for band in sketches.view(np.uint32).T:
            buckets = intern(band[distinct].astype(np.uint64))[0]
            _link_similar(parents, distinct, buckets, sketches, similarity * SKETCH_BYTES)
    return link_rows(parents, rows)


@kernel
def _mixed(first: np.uint64, second: np.uint64) -> np.uint64:
    """A hash of the pair in which every bit is well stirred, by a step of SplitMix64."""
    value = hash_pair(first, second)
    return (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


@kernel
def _fingerprints(ids: Ints, word_hashes: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    hashes = np.zeros(len(bounds) - 1, np.uint64)
    sketches, minima = np.zeros((len(hashes), SKETCH_BYTES), np.uint8), np.empty(SKETCH_BYTES, np.uint64)
    for text in range(len(hashes)):
        minima[:] = _UNFILLED
        whole = last = pair = np.uint64(0)
        for i in range(np.uint64(bounds[text]), np.uint64(bounds[text + 1])):
            word = word_hashes[np.uint32(ids[i])]
            triple = _mixed(pair, word)
            whole, pair, last = hash_pair(whole, word), hash_pair(last, word), word
            minima[triple >> _SLOT_SHIFT] = min(minima[triple >> _SLOT_SHIFT], triple)
        hashes[text] = whole
        for slot in range(SKETCH_BYTES if bounds[text] < bounds[text + 1] else 0):
            # A short text leaves slots unfilled. Each borrows from others, in an order fixed for all texts.
            minimum, probe = minima[slot], np.uint64(slot)
            while minimum == _UNFILLED:
                probe = _mixed(probe, np.uint64(slot + 1))
                minimum = minima[probe >> _SLOT_SHIFT]
            sketches[text, slot] = _mixed(minimum, np.uint64(slot) << np.uint64(24)) >> np.uint64(56)
    return hashes, sketches


@kernel
def _root(parents: Ints, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _join(parents: Ints, one: int, other: int) -> None:
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@kernel
def link_rows(parents: Ints, partners: Ints) -> Ints:
    """Merge each row's cluster with its partner's, in place, and point every row at its cluster's first."""
    for row in range(len(parents)):
        _join(parents, row, partners[row])
    for row in range(len(parents)):
        parents[row] = parents[parents[row]]
    return parents


@kernel
def equal_bytes(sketches: Ints, one: int, other: int) -> int:
    equal, left, right = np.uint8(0), sketches[one], sketches[other]
    for slot in range(len(left)):  # A one-byte sum lets a vector take 32 slots at a time.
        equal = np.uint8(equal + (left[slot] == right[slot]))
    return int(equal)


@kernel
def _link_similar(parents: Ints, rows: Ints, buckets: Ints, sketches: Ints, needed: float) -> None:
    latest, previous = np.full(len(rows), -1, np.int32), np.empty(len(rows), np.int32)
    for i in range(len(rows)):
        other = previous[i] = latest[buckets[i]]
        latest[buckets[i]] = i
        for _ in range(_RECENT):
            if other < 0:
                break
            if equal_bytes(sketches, rows[i], rows[other]) >= needed:
                _join(parents, rows[i], rows[other])
            other = previous[other]


class NearDuplicateIndex:
    """Finds the row that a near duplicate repeats. A cluster is a chain, whose ends may share nothing."""

    def __init__(self, clusters: Ints, sketches: Ints, similarity: float) -> None:
        rows = np.flatnonzero(np.bincount(clusters)[clusters] > 1)
        rows = rows[clusters[rows].argsort(kind="stable")]
        bounds = np.flatnonzero(np.diff(clusters[rows], prepend=-1, append=-1))
        self._arrays = rows, bounds, sketches[rows], similarity * SKETCH_BYTES

    def among(self, seekers: Bools, holders: Bools) -> Ints:
        """For each seeker, a holder that is like it, or -1. In a huge cluster, the chain decides."""
        return _match(*self._arrays, seekers, holders, False)

    def earlier(self, seekers: Bools, holders: Bools) -> Ints:
        """The same, for an earlier seeker that is a holder and is itself like none before it."""
        return _match(*self._arrays, seekers, holders, True)


@kernel
def _match(
    rows: Ints, bounds: Ints, sketches: Ints, needed: float, seekers: Bools, holders: Bools, in_turn: bool
) -> Ints:
    found, held = np.full(len(seekers), -1), np.empty(len(rows), np.int64)
    for cluster in range(len(bounds) - 1):
        count = 0
        for i in range(bounds[cluster], 0 if in_turn else bounds[cluster + 1]):
            held[count] = i
            count += holders[rows[i]]
        for i in range(bounds[cluster], bounds[cluster + 1]):
            row = rows[i]
            if not seekers[row]:
                continue
            for other in held[max(count - _MOST_COMPARED, 0) : count]:
                if equal_bytes(sketches, i, other) >= needed:
                    found[row] = rows[other]
                    break
            if found[row] < 0 and in_turn and holders[row]:
                held[count] = i
                count += 1
            elif found[row] < 0 and not in_turn and count > _MOST_COMPARED:
                found[row] = rows[held[0]]
    return found
