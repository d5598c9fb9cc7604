"""A text's length in words."""

from dataclasses import dataclass

import numpy as np

from sumkit.jit import Floats
from sumkit.measures.batch import Batch, Column
from sumkit.measures.measure import QUALITY, Measure, Metric
from sumkit.measures.scores import Scores
from sumkit.text import WordRule

TEXT_LENGTHS = {
    f"{text}_words": Metric(f"{text}_words", f"{text.title()} words", f"The {text}'s length.", False, 0)
    for text in ("document", "summary", "reference")
}


@dataclass(frozen=True)
class Length(Measure):
    words: WordRule = "unicode"

    inputs = ("summaries",)
    metrics = (
        Metric("words", "Words", "The summary's length, which by itself moves ROUGE.", False, 1, QUALITY),
    )

    def count(self, batch: Batch, column: Column) -> Floats:
        """Of several references, the first is counted."""
        return np.diff(batch.words(self.words, stem=False).offsets)[column[:-1]].astype(np.float64)

    def score(self, batch: Batch, summaries: Column) -> Scores:
        return Scores({"words": self.count(batch, summaries)}, "")
