"""A batch of texts as flat arrays, and spans of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from sumkit.jit import Ints
from sumkit.text.characters import code_points, kinds_of


class Texts:
    """Strings joined into one array of code points. String i is `chars[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.strings = strings
        self.joined = "".join(strings)
        self.chars = code_points(self.joined)
        self.kinds = kinds_of(self.chars)
        self.offsets: Ints = np.fromiter(accumulate(map(len, strings), initial=0), np.int64, len(strings) + 1)

    def __len__(self) -> int:
        return len(self.strings)


@dataclass(frozen=True)
class Spans:
    """Ordered stretches of a batch. Text i owns spans `offsets[i]:offsets[i + 1]`."""

    starts: Ints
    ends: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def grouped_by(self, outer: Spans) -> Ints:
        """Offsets of these spans within `outer` ones that cover them: the words of each sentence, say."""
        return np.append(self.starts.searchsorted(outer.starts), len(self.starts))

    def local(self, texts: Texts, index: int) -> list[tuple[int, int]]:
        """The spans of one text, as positions in that string."""
        spans, origin = slice(self.offsets[index], self.offsets[index + 1]), texts.offsets[index]
        return list(
            zip((self.starts[spans] - origin).tolist(), (self.ends[spans] - origin).tolist(), strict=True)
        )
