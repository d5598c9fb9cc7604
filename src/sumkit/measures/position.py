"""Where in a document its summary's content lies, judged by the stemmed word pairs that they share."""

from dataclasses import dataclass

import numpy as np

from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.batch import Batch, Column
from sumkit.measures.measure import Measure, Metric
from sumkit.measures.ngrams import count_names, name_longer, name_words
from sumkit.measures.scores import Scores
from sumkit.text.tokens import TokenCounter

TENTHS = 10


# The window's end is approached in steps of characters, each a little short of the estimate.
_LEAST_STEP, _UNDERSHOOT, _LONGEST_WORD = 30, 0.8, 40


@dataclass(frozen=True)
class Position(Measure):
    """Also gives `tenths`: the content's share in each tenth of the document."""

    metrics = (
        Metric(
            "position",
            "Position",
            "Where the word pairs shared with the summary lie: 0 is the document's start.",
        ),
    )

    def score(self, batch: Batch, documents: Column, summaries: Column) -> Scores:
        tenths, positions, _ = _locate_content(batch, documents, summaries, np.zeros(len(documents) - 1, int))
        return Scores({"position": positions, "tenths": tenths.astype(np.float16)}, "")


@dataclass(frozen=True)
class TokenLimit(Measure):
    """What a model's window cuts off. It counts subword tokens, which is slow."""

    tokens: int
    counter: TokenCounter

    metrics = (
        Metric(
            "over_window", "Over the window", "Whether the document has more tokens than the model reads."
        ),
        Metric(
            "truncation_loss",
            "Truncation loss",
            "The share of the word pairs shared with the summary that lie only past the window.",
        ),
    )

    def __str__(self) -> str:
        return f"{self.tokens:,} " + (
            "words" if self.counter.name == "words" else f"tokens of {self.counter.name}"
        )

    def cut(self, text: str) -> int:
        """How many characters the window holds: all if the text fits, else right to a word or so."""
        if self.counter.count_within(text, self.tokens) is not None:
            return len(text)
        position, left, rate = 0, self.tokens, 1.0
        while True:
            end = position + max(_LEAST_STEP, int(_UNDERSHOOT * left * rate))
            end = max(end, text.find(" ", end, end + _LONGEST_WORD))  # Pieces that part at a space add up.
            count = self.counter(text[position:end])
            if count >= left or end >= len(text):
                return min(position + (end - position) * left // max(count, 1), len(text) - 1)
            position, left, rate = end, left - count, (end - position) / max(count, 1)

    def score(self, batch: Batch, documents: Column, summaries: Column) -> Scores:
        texts = [text for (text,) in batch.cells(documents)]
        cuts = np.array(list(map(self.cut, texts)))
        over, losses = cuts < list(map(len, texts)), _locate_content(batch, documents, summaries, cuts)[2]
        return Scores({"over_window": over.astype(float), "truncation_loss": np.where(over, losses, 0)}, "")


def _locate_content(
    batch: Batch, documents: Column, summaries: Column, cuts: Ints
) -> tuple[Floats, Floats, Floats]:
    """For each row: the content's share in each tenth of the document, its mean position from 0 to 1, and
    the share that is lost if the document is cut after `cuts` characters. NaN if no pair is shared.

    Every distinct pair weighs the same, and its weight is spread evenly over the places where it occurs.
    """
    words, ends = batch.words(), batch.texts.offsets[documents[:-1]] + cuts
    return _locate(words.ids, words.ends, words.offsets, len(words.vocabulary), documents, summaries, ends)


@kernel
def _locate(
    ids: Ints, ends: Ints, bounds: Ints, vocabulary: int, documents: Ints, summaries: Ints, cuts: Ints
) -> tuple[Floats, Floats, Floats]:
    tenths, positions, losses = np.zeros((len(cuts), TENTHS)), np.zeros(len(cuts)), np.zeros(len(cuts))
    scratch = np.zeros(vocabulary, np.uint32)
    for row in range(len(cuts)):
        first = bounds[documents[row]]
        words = ids[bounds[summaries[row]] : bounds[summaries[row] + 1]]
        summary_names, document_names = name_words(words, ids[first : bounds[documents[row] + 1]], scratch)
        summary, document = name_longer(summary_names, document_names)
        counts, seen, shared = count_names(document, len(summary)), np.zeros(len(summary) + 1, np.bool_), 0
        for i in range(len(document)):
            name = document[i]
            if name:
                place = (i + 0.5) / len(document)
                tenths[row, int(place * TENTHS)] += 1 / counts[name]
                positions[row] += place / counts[name]
                if not seen[name]:
                    seen[name] = True
                    shared += 1
                    losses[row] += ends[first + i + 1] > cuts[row]
        positions[row] /= shared
        losses[row] /= shared
        for tenth in range(TENTHS):
            tenths[row, tenth] /= shared
    return tenths, positions, losses
