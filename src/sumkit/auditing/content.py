"""Where in a document its summary's content lies, judged by the stemmed word pairs that they share."""

import numpy as np

from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.batch import Batch, Column
from sumkit.measures.ngrams import count_names, name_longer, name_words

TENTHS = 10


def locate_content(
    batch: Batch, documents: Column, summaries: Column, cuts: Ints | None = None
) -> tuple[Floats, Floats, Floats]:
    """For each row: the content's share in each tenth of the document, its mean position from 0 to 1, and
    the share that is lost if the document is cut after `cuts` characters. NaN if no pair is shared.

    Every distinct pair weighs the same, and its weight is spread evenly over the places where it occurs.
    """
    words = batch.words()
    ends = batch.texts.offsets[documents[1:]] if cuts is None else batch.texts.offsets[documents[:-1]] + cuts
    return _locate(words.ids, words.ends, words.offsets, len(words.vocabulary), documents, summaries, ends)


@kernel
def _locate(
    ids: Ints, ends: Ints, bounds: Ints, vocabulary: int, documents: Ints, summaries: Ints, cuts: Ints
) -> tuple[Floats, Floats, Floats]:
    tenths, positions, losses = np.zeros((len(cuts), TENTHS)), np.zeros(len(cuts)), np.zeros(len(cuts))
    scratch = np.zeros(vocabulary, np.uint32)
    for row in range(len(cuts)):
        first = bounds[documents[row]]
        own, other = (
            ids[bounds[summaries[row]] : bounds[summaries[row] + 1]],
            ids[first : bounds[documents[row] + 1]],
        )
        summary, document = name_words(own, other, scratch)
        summary, document = name_longer(summary, document)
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
