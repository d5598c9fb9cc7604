"""What the training text says about each term, kept by hash."""

from functools import cached_property

import numpy as np

from sumkit.jit import Floats, Ints, kernel

# The columns. Each is 0 for a term that the training text lacks.
COMMONNESS = 0  # the share of documents that hold the term, on a log scale from 0 to 1
LIFT = 1  # how much more often than expected it reached their summaries, as a log
CUE = 2  # how much closer to the summary than their neighbours the sentences with it were

_MIX = np.uint64(0x9E3779B97F4A7C15)
_BUCKET_BITS = 16


def keys_of(hashes: Ints) -> Ints:
    """Evenly spread keys, so that the top bits can index the table."""
    return hashes * _MIX


class TermStatistics:
    def __init__(self, keys: Ints, values: Floats) -> None:
        self.keys = keys  # sorted
        self.values = np.asarray(values, np.float32)

    @cached_property
    def _buckets(self) -> Ints:
        tops = (self.keys >> np.uint64(64 - _BUCKET_BITS)).astype(np.int64)
        return np.append(0, np.bincount(tops, minlength=2**_BUCKET_BITS).cumsum()).astype(np.int32)

    def look_up(self, hashes: Ints) -> Floats:
        return _look_up(keys_of(hashes), self.keys, self._buckets, self.values)


@kernel
def _look_up(wanted: Ints, keys: Ints, buckets: Ints, values: Floats) -> Floats:
    found = np.zeros((len(wanted), values.shape[1]), np.float32)
    for term in range(len(wanted)):
        bucket = np.int64(wanted[term] >> np.uint64(64 - _BUCKET_BITS))
        for row in range(buckets[bucket], buckets[bucket + 1]):
            if keys[row] == wanted[term]:
                for column in range(values.shape[1]):
                    found[term, column] = values[row, column]
    return found
