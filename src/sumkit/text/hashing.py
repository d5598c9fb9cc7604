"""Stable 64-bit hashes of words, and dense ids for them. Stored filters depend on these exact values."""

import numpy as np

from sumkit.jit import Ints, kernel

_FNV_BASIS = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@kernel
def hash_span(chars: Ints, start: int, end: int) -> np.uint64:
    value = _FNV_BASIS
    for i in range(start, end):
        value = (value ^ np.uint64(chars[np.uint64(i)])) * _FNV_PRIME
    return value


@kernel
def hash_spans(chars: Ints, starts: Ints, ends: Ints) -> Ints:
    hashes = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        hashes[i] = hash_span(chars, starts[i], ends[i])
    return hashes


@kernel
def hash_pair(first: np.uint64, second: np.uint64) -> np.uint64:
    """The hash of a sequence, from those of its two parts. Order matters."""
    mixed = first * _GOLDEN_RATIO
    return ((mixed ^ (mixed >> np.uint64(32))) + second) * _FNV_PRIME


@kernel
def _slot(keys: Ints, ids: Ints, key: np.uint64) -> np.uint64:
    mask = np.uint64(len(keys) - 1)
    slot = ((key * _GOLDEN_RATIO) >> np.uint64(32)) & mask
    while ids[slot] and keys[slot] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def intern(hashes: Ints) -> tuple[Ints, Ints]:
    """Number the distinct uint64 values by first appearance: each one's id, and each id's first index."""
    ids = np.empty(len(hashes), np.int32)
    firsts = np.empty(len(hashes), np.int64)
    count = done = 0
    size = 256
    # The table grows with the distinct values, so that it stays in the processor's cache.
    while done < len(hashes):
        keys, table = np.empty(size, np.uint64), np.zeros(size, np.int32)
        for known in range(count):
            slot = _slot(keys, table, hashes[firsts[known]])
            keys[slot], table[slot] = hashes[firsts[known]], known + 1
        while done < len(hashes) and 3 * count < size:
            slot = _slot(keys, table, hashes[done])
            if not table[slot]:
                keys[slot], table[slot], firsts[count] = hashes[done], count + 1, done
                count += 1
            ids[done] = table[slot] - 1
            done += 1
        size *= 4
    return ids, firsts[:count]
