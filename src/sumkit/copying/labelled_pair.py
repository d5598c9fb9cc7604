"""One pair's copy labels, as a user inspects them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sumkit.copying.labels import label_scores
from sumkit.jit import Floats, Ints
from sumkit.jobs.ragged import Example


class PlacedFragment(NamedTuple):
    """A fragment, in the chosen sentence that it is copied from. The offsets slice the two strings."""

    summary_start: int
    summary_end: int
    document_start: int
    document_end: int
    sentence: int


@dataclass(frozen=True, eq=False, repr=False)
class LabelledPair:
    document: str
    summary: str
    form: str
    arrays: Example = field(repr=False)

    @property
    def sentences(self) -> list[int]:
        """The indices of the fewest source sentences that hold every fragment."""
        return self.arrays["chosen"].tolist()

    @property
    def sentence_spans(self) -> list[tuple[int, int]]:
        """The offsets of every sentence that the model sees."""
        return [(start, end) for start, end in self.arrays["sentence_spans"].reshape(-1, 2).tolist()]

    @property
    def fragments(self) -> list[PlacedFragment]:
        return list(map(PlacedFragment._make, self.arrays["fragments"].reshape(-1, 5).tolist()))

    @property
    def source_ids(self) -> Ints:
        return self.arrays["input_ids"]

    @property
    def target_ids(self) -> Ints:
        return self.arrays["labels"]

    def matrix(self) -> Floats:
        """M: for each target token, a distribution over the source tokens. Special tokens are included."""
        batch = {name: array[None] for name, array in self.arrays.items()}
        weights = np.exp(label_scores(batch, self.form, np.arange)[0].astype(np.float64))
        return weights / weights.sum(axis=1, keepdims=True)

    def __repr__(self) -> str:
        shape = f"{len(self.target_ids)} × {len(self.source_ids)} tokens"
        return f"{type(self).__name__}(sentences={self.sentences}, {len(self.fragments)} fragments, {shape})"
