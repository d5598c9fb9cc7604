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
    """A hash of the pair in which every bit is well stirred."""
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
            minima[triple >> np.uint64(57)] = min(minima[triple >> np.uint64(57)], triple)
        hashes[text] = whole
        for slot in range(SKETCH_BYTES if bounds[text] < bounds[text + 1] else 0):
            # A short text leaves slots unfilled. Each borrows from others, in an order fixed for all texts.
            minimum, probe = minima[slot], np.uint64(slot)
            while minimum == _UNFILLED:
                probe = _mixed(probe, np.uint64(slot + 1))
                minimum = minima[probe >> np.uint64(57)]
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
