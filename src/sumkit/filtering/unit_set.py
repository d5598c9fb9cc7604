"""The units chosen so far, with each unit's nearest chosen neighbours."""

import numpy as np

# A flag for each run of this many units lets a search skip the empty ones.
_BUCKET = 1024


class UnitSet:
    """A set of units that finds a unit's nearest members quickly, however many there are."""

    def __init__(self, size: int, units: list[int]) -> None:
        self._flags, self._buckets = bytearray(size), bytearray(size // _BUCKET + 1)
        self.mask = np.frombuffer(self._flags, np.bool_)
        self.count = 0
        for unit in units:
            self.add(unit)

    def add(self, unit: int) -> None:
        self._flags[unit] = self._buckets[unit // _BUCKET] = True
        self.count += 1

    def remove(self, unit: int) -> None:
        self._flags[unit] = False
        first = unit - unit % _BUCKET
        self._buckets[unit // _BUCKET] = self._flags.find(True, first, first + _BUCKET) >= 0
        self.count -= 1

    def around(self, unit: int) -> tuple[int, int]:
        """The nearest members before and after `unit`, with -1 for none."""
        flags, bucket = self._flags, unit // _BUCKET
        before = flags.rfind(True, bucket * _BUCKET, unit)
        if before < 0 and (other := self._buckets.rfind(True, 0, bucket)) >= 0:
            before = flags.rfind(True, 0, (other + 1) * _BUCKET)
        after = flags.find(True, unit, (bucket + 1) * _BUCKET)
        if after < 0 and (other := self._buckets.find(True, bucket + 1)) >= 0:
            after = flags.find(True, other * _BUCKET)
        return before, after
