"""Longest common subsequences, 64 reference words at a time, in memory linear in the texts.

A column of the usual table is one machine word, in which a zero bit marks a row where the length rises
(Hyyrö 2004, "Bit-Parallel LCS-length Computation Revisited"). Longer references are cut into blocks of 64
rows, and each block hands the carries of its additions to the next. Words are names, as in `ngrams`.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from sumkit.jit import Ints, kernel
from sumkit.measures.ngrams import count_names

_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_TOP = np.uint64(2**63)


@kernel
def _toggle(masks: Ints, reference: Ints, start: int, end: int) -> None:
    """Set, or clear again, the bit of each word in the block that begins at `start`."""
    for i in range(start, min(end, start + 64)):
        masks[reference[i]] ^= _ONE << np.uint64(i - start)


@kernel
def _step(column: np.uint64, matches: np.uint64, carry: np.uint64) -> tuple[np.uint64, np.uint64]:
    matched = column & matches
    total = column + matched + carry
    return total | (column ^ matched), (matched | (column & ~total)) >> np.uint64(63)


@kernel
def lcs_length(reference: Ints, prediction: Ints) -> int:
    masks, carries = np.zeros(len(reference) + 1, np.uint64), np.zeros(len(prediction), np.uint8)
    length = 0
    for start in range(0, len(reference), 64):
        _toggle(masks, reference, start, len(reference))
        column = _ALL
        for j in range(len(prediction)):
            column, carry = _step(column, masks[prediction[j]], np.uint64(carries[j]))
            carries[j] = carry
        _toggle(masks, reference, start, len(reference))
        rises = ~column
        while rises:
            rises &= rises - _ONE
            length += 1
    return length


@kernel
def _trace(masks: Ints, prediction: Ints, columns: Ints, start: int, end: int) -> tuple[np.uint64, int]:
    """Walk back through a block as rouge-score does: the rows that match, and the column where it leaves.

    It takes a match wherever there is one, and otherwise moves up unless that would shorten the subsequence.
    """
    rows, taken = _ALL, _ZERO
    while end > start:
        matches = masks[prediction[np.uint64(end - 1)]]
        stops = (matches | ~columns[np.uint64(end - 1)]) & rows
        if not stops:
            break
        row = _TOP >> np.uint64(leading_zeros(stops))  # type: ignore[call-arg]
        taken |= row & matches
        rows = (row - _ONE) | (row & ~matches)
        end -= 1
    return taken, end


@kernel
def _short_union(masks: Ints, prediction: Ints, cuts: Ints, columns: Ints, possible: np.uint64) -> np.uint64:
    """The words of a one-block sentence that lie on its subsequence with any predicted sentence."""
    union = _ZERO
    for sentence in range(len(cuts) - 1):
        if not possible & ~union:
            break
        column, seen = _ALL, _ZERO
        for j in range(np.uint64(cuts[sentence]), np.uint64(cuts[sentence + 1])):
            matches = masks[prediction[j]]
            column = columns[j] = _step(column, matches, _ZERO)[0]
            seen |= matches
        if seen & possible & ~union:
            union |= _trace(masks, prediction, columns, cuts[sentence], cuts[sentence + 1])[0]
    return union


@kernel
def _long_union(masks: Ints, sentence: Ints, prediction: Ints, cuts: Ints, columns: Ints) -> Ints:
    """The same for a longer sentence, a word of bits for each block.

    The walk back needs the blocks last to first. Keeping every block's carries would take quadratic memory,
    so they are kept at checkpoints that grow denser towards the block in hand, and recomputed between.
    """
    blocks = (len(sentence) + 63) // 64
    unions, ends = np.zeros(blocks, np.uint64), cuts[1:].copy()
    depth = min(blocks, 128) + 1
    carries, checkpoints = np.zeros((depth, len(prediction)), np.uint8), np.zeros(depth, np.int64)
    top = 0
    for wanted in range(blocks - 1, -1, -1):
        while checkpoints[top] > wanted:
            top -= 1
        source = top
        for block in range(checkpoints[top], wanted + 1):
            _toggle(masks, sentence, 64 * block, len(sentence))
            for other in range(len(ends)):
                column = _ALL
                for j in range(np.uint64(cuts[other]), np.uint64(ends[other])):
                    column, carry = _step(column, masks[prediction[j]], np.uint64(carries[source, j]))
                    columns[j], carries[top + 1, j] = column, carry
                if block == wanted:
                    taken, ends[other] = _trace(masks, prediction, columns, cuts[other], ends[other])
                    unions[block] |= taken
            _toggle(masks, sentence, 64 * block, len(sentence))
            source = top + 1
            if block < wanted and 8 * (block + 1 - checkpoints[top]) >= wanted - checkpoints[top]:
                top += 1
                checkpoints[top] = block + 1
    return unions


@kernel
def union_lcs_hits(reference: Ints, reference_cuts: Ints, prediction: Ints, cuts: Ints) -> int:
    """ROUGE-Lsum's matches. Sentence i of a text is its words from its cuts[i] to its cuts[i + 1]."""
    masks, columns = np.zeros(len(reference) + 1, np.uint64), np.empty(len(prediction), np.uint64)
    unmatched, hits = count_names(prediction, len(reference)), 0
    for sentence in range(len(reference_cuts) - 1):
        start, end = reference_cuts[sentence], reference_cuts[sentence + 1]
        if end - start > 64:
            unions = _long_union(masks, reference[start:end], prediction, cuts, columns)
            for i in range(end - start):
                if unions[i >> 6] >> np.uint64(i & 63) & _ONE and unmatched[reference[start + i]]:
                    unmatched[reference[start + i]] -= 1
                    hits += 1
            continue
        # A word that the prediction has no more of cannot add a hit, so the search need not find it.
        possible = _ZERO
        for i in range(start, end):
            possible |= np.uint64(unmatched[reference[i]] > 0) << np.uint64(i - start)
        _toggle(masks, reference, start, end)
        union = _short_union(masks, prediction, cuts, columns, possible)
        _toggle(masks, reference, start, end)
        for i in range(start, end):
            hit = np.int32(union >> np.uint64(i - start) & _ONE) & (unmatched[reference[i]] > 0)
            unmatched[reference[i]] -= hit
            hits += hit
    return hits
