"""Examples whose fields are arrays of any length, held end to end."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Example = Mapping[str, NDArray[Any]]
# For each field, its values end to end and each example's length. A journal can keep this.
PackedExamples = dict[str, tuple[NDArray[Any], NDArray[Any]]]


def pack(examples: Sequence[Mapping[str, Any]]) -> PackedExamples:
    """Fields that are lists hold token ids or other small integers."""
    packed = {}
    for name in examples[0] if examples else ():
        arrays = [
            np.array(values, np.int32) if isinstance(values, list) else values
            for values in (example[name] for example in examples)
        ]
        packed[name] = np.concatenate(arrays), np.array(list(map(len, arrays)), np.int64)
    return packed


class Ragged:
    """Batches from `pack` as one sequence of examples."""

    def __init__(self, batches: Iterable[PackedExamples]) -> None:
        parts = [dict(batch) for batch in batches if batch]
        self._values, self._offsets = {}, {}
        for name in list(parts[0]) if parts else ():
            values, lengths = zip(*(part.pop(name) for part in parts), strict=True)
            self._values[name] = np.concatenate(values)
            self._offsets[name] = np.append(0, np.concatenate(lengths).cumsum())

    def __len__(self) -> int:
        return len(next(iter(self._offsets.values()), [0])) - 1

    def __getitem__(self, index: int) -> Example:
        return {
            name: values[self._offsets[name][index] : self._offsets[name][index + 1]]
            for name, values in self._values.items()
        }

    def lengths(self, name: str) -> NDArray[Any]:
        return np.diff(self._offsets[name])

    def arrays(self) -> list[NDArray[Any]]:
        return [*self._values.values(), *self._offsets.values()]
