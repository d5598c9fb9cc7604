"""Which row a near duplicate repeats. A cluster is a chain, whose two ends may have nothing in common."""

import numpy as np

from sumkit.auditing.duplicates import SKETCH_BYTES, equal_bytes
from sumkit.jit import Bools, Ints, kernel

# A row is compared with at most so many of its cluster, which bounds the time for a huge one.
_MOST_COMPARED = 2000


class Likeness:
    """Keeps the sketches of only those rows that share a cluster."""

    def __init__(self, clusters: Ints, sketches: Ints, similarity: float) -> None:
        rows = np.flatnonzero(np.bincount(clusters)[clusters] > 1)
        self._rows = rows[clusters[rows].argsort(kind="stable")]
        self._bounds = np.flatnonzero(np.diff(clusters[self._rows], prepend=-1, append=-1))
        self._sketches, self._needed = sketches[self._rows], similarity * SKETCH_BYTES

    def among(self, seekers: Bools, holders: Bools) -> Ints:
        """For each seeker, a holder that is like it, or -1. In a huge cluster, the chain decides."""
        return self._match(seekers, holders, in_turn=False)

    def earlier(self, seekers: Bools, holders: Bools) -> Ints:
        """The same, for an earlier seeker that is a holder and is itself like none before it."""
        return self._match(seekers, holders, in_turn=True)

    def _match(self, seekers: Bools, holders: Bools, in_turn: bool) -> Ints:
        return _match(self._rows, self._bounds, self._sketches, self._needed, seekers, holders, in_turn)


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
